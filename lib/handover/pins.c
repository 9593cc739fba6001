#include "handover/pins.h"

#include <errno.h>
#include <sys/file.h>

#include "workspace/state_file.h"

static const char *const step_names[] = {"pinning", "pinned", "unpinning", "unpinned", "gone"};

bool pins_lock(Arena *arena, const Workspace *workspace, Error *err) {
    int fd = state_file_open(arena, workspace->state_dir, "pins.lock", err);
    if (fd < 0)
        return false;
    while (flock(fd, LOCK_EX) != 0)
        if (errno != EINTR)
            return fail(err, "cannot lock %s/pins.lock: %s", workspace->state_dir, strerror(errno));
    return true;
}

void pin_record(Ledger *ledger, Pin *pin) {
    pin->row =
        sql_run(ledger,
                "INSERT INTO pin (mirror, ref, cluster, api_group, kind, namespace, name, uid, section, time)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                "sssssssssi", pin->mirror, pin->ref, pin->cluster, pin->id.group, pin->id.kind,
                pin->id.namespace, pin->id.name, pin->uid, pin->section, clock_now());
}

void pin_record_step(Ledger *ledger, const Pin *pin, PinStep step, const char *commit, const char *detail) {
    sql_run(ledger, "INSERT INTO pin_step (pin, step, commit_id, detail, time) VALUES (?, ?, ?, ?, ?)",
            "isssi", pin->row, step_names[step], commit, detail, clock_now());
}

void pin_record_waiting(Ledger *ledger, const Pin *pin, const char *commit, const char *reason) {
    sql_run(ledger,
            "INSERT INTO pin_step (pin, step, commit_id, detail, time) SELECT ?1, 'waiting', ?2, ?3, ?4"
            " WHERE NOT EXISTS (SELECT 1 FROM pin_step WHERE pin = ?1 AND detail = ?3 AND id >"
            " (SELECT max(id) FROM pin_step WHERE pin = ?1 AND (step <> 'waiting' OR commit_id <> ?2)))",
            "issi", pin->row, commit, reason, clock_now());
}

void pin_record_parties(Ledger *ledger, const Pin *pin, const Strings *parties) {
    vec_each (owner, parties)
        sql_run(ledger, "INSERT OR IGNORE INTO pin_party (pin, owner) VALUES (?, ?)", "is", pin->row, owner);
}

static Strings first_column(Arena *arena, Rows *row) {
    Strings values = {0};
    while (sql_next(row))
        vec_push(arena, &values, sql_text(arena, row, 0));
    return values;
}

Strings pin_parties(Arena *arena, Ledger *ledger, const Pin *pin) {
    return first_column(
        arena, sql_query(ledger, "SELECT owner FROM pin_party WHERE pin = ? ORDER BY owner", "i", pin->row));
}

Strings pin_commits(Arena *arena, Ledger *ledger, const Pin *pin) {
    return first_column(
        arena, sql_query(ledger, "SELECT DISTINCT commit_id FROM pin_step WHERE pin = ? AND step = 'pinning'",
                         "i", pin->row));
}

Millis pin_waiting_since(Ledger *ledger, const Pin *pin, const char *commit) {
    return sql_value(ledger,
                     "SELECT min(time) FROM pin_step WHERE pin = ?1 AND step = 'waiting' AND id >"
                     " (SELECT coalesce(max(id), 0) FROM pin_step WHERE pin = ?1 AND commit_id <> ?2)",
                     "is", pin->row, commit);
}

bool handover_open_pins(Arena *arena, Ledger *ledger, const char *mirror, Pins *pins, Error *err) {
    *pins = (Pins){0};
    for (Rows *row = sql_query(
             ledger,
             "SELECT id, mirror, ref, cluster, api_group, kind, namespace, name, uid, section, time,"
             " (SELECT detail FROM pin_step s WHERE s.pin = p.id ORDER BY s.id DESC LIMIT 1)"
             " FROM pin p WHERE mirror = coalesce(?, mirror) AND NOT EXISTS"
             " (SELECT 1 FROM pin_step s WHERE s.pin = p.id AND step IN ('unpinned', 'gone')) ORDER BY id",
             "s", mirror);
         sql_next(row);) {
        Pin pin = {
            .row = sql_int(row, 0),
            .mirror = sql_text(arena, row, 1),
            .ref = sql_text(arena, row, 2),
            .cluster = sql_text(arena, row, 3),
            .id = {sql_text(arena, row, 4), sql_text(arena, row, 5), sql_text(arena, row, 6),
                   sql_text(arena, row, 7)},
            .uid = sql_text(arena, row, 8),
            .section = sql_text(arena, row, 9),
            .since = sql_int(row, 10),
            .waits_for = sql_text(arena, row, 11),
        };
        vec_push(arena, pins, pin);
    }
    return sql_ok(ledger, err);
}
