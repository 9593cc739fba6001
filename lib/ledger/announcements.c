#include "ledger/announcements.h"

#include "ledger/sql.h"

static const char *const channel_names[] = {[CHANNEL_ALERT] = "alert", [CHANNEL_STATUS] = "status"};

bool announcement_was_made(Ledger *ledger, AnnouncementChannel channel, const char *topic, int64_t subject) {
    return sql_value(ledger, "SELECT 1 FROM announcement WHERE channel = ? AND topic = ? AND subject = ?",
                     "ssi", channel_names[channel], topic, subject) != 0;
}

void announcement_add(Ledger *ledger, AnnouncementChannel channel, const char *topic, int64_t subject) {
    sql_run(ledger, "INSERT INTO announcement (channel, topic, subject, time) VALUES (?, ?, ?, ?)", "ssii",
            channel_names[channel], topic, subject, clock_now());
}

#define UNTOLD                                                                                               \
    " AND id > (SELECT coalesce(max(subject), 0) FROM announcement WHERE channel = 'alert' AND topic = ?) "  \
    "AND time > ? ORDER BY id"

static const struct {
    const char *topic, *sql;
} push_events[] = {
    [PUSH_EVENT_REFUSED] = {"refused",
                            "SELECT id, time, ref, new_id, pusher, NULL FROM push WHERE NOT accepted" UNTOLD},
    [PUSH_EVENT_ALLOWED] =
        {"allowed", "SELECT id, time, ref, new_id, pusher, (SELECT group_concat(allowance || ' by ' || "
                    "coalesce(granted_by, 'an unknown pusher') || coalesce(': ' || reason, ''), '; ') "
                    "FROM allowances WHERE push = push.id AND uses > 0) AS used FROM push WHERE accepted "
                    "AND standing = 'enforced' AND origin <> 'import' AND used NOT NULL" UNTOLD},
    [PUSH_EVENT_RELEASED] = {"released",
                             "SELECT id, time, ref, git_id, released_by, NULL FROM mirror_release "
                             "WHERE released_by NOT NULL" UNTOLD},
    [PUSH_EVENT_LATE] = {"late", "SELECT * FROM (SELECT min(v.id) AS id, v.time, ref, new_id, pusher, "
                                 "coalesce(error, missing) AS found FROM late_verdict v "
                                 "JOIN push p ON p.id = v.push GROUP BY v.push) WHERE found NOT NULL" UNTOLD},
};

PushEvents push_events_untold(Arena *arena, Ledger *ledger, PushEventKind kind, Millis backlog) {
    const char *topic = push_events[kind].topic;
    Millis now = clock_now();
    Millis first_told = sql_value(ledger, "SELECT min(time) FROM announcement WHERE channel = 'alert'", "");
    Millis since = (first_told && first_told < now ? first_told : now) - backlog;
    PushEvents events = {0};
    for (Rows *row = sql_query(ledger, push_events[kind].sql, "si", topic, since); sql_next(row);)
        vec_push(arena, &events,
                 (PushEvent){topic, sql_int(row, 0), sql_int(row, 1), sql_text(arena, row, 2),
                             sql_text(arena, row, 3), sql_text(arena, row, 4), sql_text(arena, row, 5)});
    return events;
}

const char *forge_post_last(Arena *arena, Ledger *ledger, const char *topic) {
    const char *digest = NULL;
    for (Rows *row = sql_query(ledger, "SELECT digest FROM forge_post WHERE topic = ?", "s", topic);
         sql_next(row);)
        digest = sql_text(arena, row, 0);
    return digest;
}

void forge_post_add(Ledger *ledger, const char *topic, const char *digest) {
    sql_run(ledger, "INSERT OR REPLACE INTO forge_post (topic, digest) VALUES (?, ?)", "ss", topic, digest);
}
