#include "ledger/mirror_steps.h"

#include "ledger/sql.h"

const char *const step_names[] = {"", "found", "sending", "mirrored", "held", "diverged", "refused", NULL};

#define STEP_COLUMNS                                                                                         \
    "SELECT id, time, boot, booted_at, mirror, ref, place, step, git_id, remote_id, push, landed_at, "       \
    "deploys, only_edits, reason, advice, until "
#define STEP_ROWS STEP_COLUMNS "FROM mirror_step WHERE mirror = ?1 AND ref = ?2 "
#define SHOWS "step IN ('found', 'mirrored') "

enum { COLUMN_TIME = 1, COLUMN_AFTER_STEP = 17 };

static MirrorStep read_step(Arena *arena, Rows *row) {
    Moment at = sql_moment(row, COLUMN_TIME);
    Millis until = sql_int(row, 16);
    return (MirrorStep){
        .row = sql_int(row, 0),
        .time = at.time,
        .mirror = sql_text(arena, row, 4),
        .ref = sql_text(arena, row, 5),
        .place = sql_text(arena, row, 6),
        .kind = (MirrorStepKind)str_index(sql_text(arena, row, 7), step_names),
        .id = sql_text(arena, row, 8),
        .remote_id = sql_text(arena, row, 9),
        .push = sql_int(row, 10),
        .landed_at = sql_int(row, 11),
        .deploys = sql_int(row, 12) != 0,
        .only_edits = sql_int(row, 13) != 0,
        .reason = sql_text(arena, row, 14),
        .advice = sql_text(arena, row, 15),
        .until = until ? until - at.time + moment_time(at, clock_moment()) : 0,
    };
}

void step_add(Ledger *ledger, MirrorStep *step) {
    Moment now = clock_moment();
    step->time = now.time;
    step->row =
        sql_run(ledger,
                "INSERT INTO mirror_step (time, boot, booted_at, mirror, ref, place, step, git_id, "
                "remote_id, push, landed_at, deploys, only_edits, reason, advice, until) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                "iiissssssiiiissi", now.time, now.boot, now.booted_at, step->mirror, step->ref, step->place,
                step_names[step->kind], step->id, step->remote_id, step->push, step->landed_at,
                (int64_t)step->deploys, (int64_t)step->only_edits, step->reason, step->advice, step->until);
}

/* It goes from ref to ref through the index, so the length of their histories costs nothing. */
Map steps_last(Arena *arena, Ledger *ledger, const char *mirror) {
    const char *sql = "WITH RECURSIVE refs(name) AS (SELECT '' UNION ALL SELECT "
                      "(SELECT min(ref) FROM mirror_step WHERE mirror = ?1 AND ref > name) "
                      "FROM refs WHERE name NOT NULL) " STEP_COLUMNS "FROM mirror_step WHERE id IN "
                      "(SELECT (SELECT max(id) FROM mirror_step WHERE mirror = ?1 AND ref = name) FROM refs)";
    Map last = {0};
    for (Rows *row = sql_query(ledger, sql, "s", mirror); sql_next(row);) {
        MirrorStep step = read_step(arena, row);
        map_put(arena, &last, step.ref, arena_copy(arena, &step, sizeof step));
    }
    return last;
}

MirrorSteps steps_after(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, int64_t after) {
    MirrorSteps steps = {0};
    for (Rows *row = sql_query(ledger, STEP_ROWS "AND id > ?3 ORDER BY id", "ssi", mirror, ref, after);
         sql_next(row);)
        vec_push(arena, &steps, read_step(arena, row));
    return steps;
}

MirrorStep step_last_shown(Arena *arena, Ledger *ledger, const char *mirror, const char *ref) {
    Rows *row = sql_query(ledger, STEP_ROWS "AND " SHOWS "ORDER BY id DESC", "ss", mirror, ref);
    MirrorStep step = sql_next(row) ? read_step(arena, row) : (MirrorStep){0};
    sql_close(row);
    return step;
}

MirrorStep step_bringing(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, int64_t push) {
    MirrorStep earliest = {0};
    Rows *row = sql_query(ledger, STEP_ROWS "AND step = 'mirrored' ORDER BY id DESC", "ss", mirror, ref);
    while (sql_next(row)) {
        MirrorStep step = read_step(arena, row);
        if (step.push < push)
            break;
        earliest = step;
    }
    sql_close(row);
    return earliest;
}

bool steps_show_any(Ledger *ledger, const char *mirror) {
    return sql_value(ledger, "SELECT 1 FROM mirror_step WHERE mirror = ? AND " SHOWS, "s", mirror) != 0;
}

Millis mirror_first_tried_at(Ledger *ledger, const char *mirror) {
    return sql_value(
        ledger,
        "SELECT min(time) FROM (SELECT time FROM mirror_step WHERE id = "
        "(SELECT min(id) FROM mirror_step WHERE mirror = ?1) UNION ALL SELECT time FROM job_result "
        "WHERE id = (SELECT min(id) FROM job_result WHERE job = 'mirror' AND mirror = ?1))",
        "s", mirror);
}

int64_t steps_last_tag_push(Ledger *ledger, const char *mirror) {
    return sql_value(ledger,
                     "SELECT max(push) FROM mirror_step WHERE mirror = ? AND ref GLOB 'refs/tags/*' "
                     "AND deploys AND " SHOWS,
                     "s", mirror);
}

/* The unary plus keeps SQLite to the order of the rows, so that it reads only the recent ones. */
MirrorUpdates steps_updating_since(Arena *arena, Ledger *ledger, const char *mirror, Millis since) {
    const char *sql = STEP_COLUMNS ", (SELECT git_id FROM mirror_step WHERE mirror = ?1 AND ref = s.ref "
                                   "AND id < s.id AND " SHOWS "ORDER BY id DESC), "
                                   "(SELECT iif(step = 'diverged', remote_id, NULL) FROM mirror_step "
                                   "WHERE mirror = ?1 AND ref = s.ref AND id < s.id "
                                   "AND (step = 'diverged' OR " SHOWS ") ORDER BY id DESC) "
                                   "FROM mirror_step s WHERE +mirror = ?1 AND " SHOWS "ORDER BY id DESC";
    MirrorUpdates updates = {0};
    ClockRewind rewind = clock_rewind_from(clock_moment());
    Rows *row = sql_query(ledger, sql, "s", mirror);
    while (sql_next(row)) {
        MirrorUpdate update = {read_step(arena, row), sql_text(arena, row, COLUMN_AFTER_STEP),
                               sql_text(arena, row, COLUMN_AFTER_STEP + 1),
                               clock_rewind(&rewind, sql_moment(row, COLUMN_TIME))};
        if (update.steady_at <= since)
            break;
        if (!str_eq(update.replaced, update.step.id) || update.diverged_to)
            vec_push(arena, &updates, update);
    }
    sql_close(row);
    return updates;
}

void notification_add(Ledger *ledger, const char *mirror, const char *receiver, int64_t step) {
    sql_run(ledger, "INSERT INTO notification (time, mirror, receiver, step) VALUES (?, ?, ?, ?)", "issi",
            clock_now(), mirror, receiver, step);
}

Notification notification_last(Ledger *ledger, const char *mirror, const char *receiver) {
    const char *sql =
        "SELECT step, time FROM notification WHERE mirror = ? AND receiver = ? ORDER BY step DESC";
    Rows *row = sql_query(ledger, sql, "ss", mirror, receiver);
    Notification last = sql_next(row) ? (Notification){sql_int(row, 0), sql_int(row, 1)} : (Notification){0};
    sql_close(row);
    return last;
}

Millis notification_time(Ledger *ledger, const char *mirror, const char *receiver, int64_t step) {
    return sql_value(
        ledger, "SELECT time FROM notification WHERE mirror = ? AND receiver = ? AND step >= ? ORDER BY step",
        "ssi", mirror, receiver, step);
}
