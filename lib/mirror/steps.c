#include "mirror/steps.h"

const char *const step_names[] = {"", "found", "sending", "mirrored", "held", "diverged", "refused", NULL};

#define ALL_STEP_ROWS                                                                                        \
    "SELECT id, time, mirror, ref, step, git_id, remote_id, landed_at, deploys, reason, advice, "            \
    "until, place FROM mirror_step WHERE "
#define STEP_ROWS ALL_STEP_ROWS "mirror = ?1 AND "
#define SHOWN_ROWS STEP_ROWS "step IN ('found', 'mirrored') AND "

static Step read_step(Arena *arena, Rows *row) {
    return (Step){
        .row = sql_int(row, 0),
        .time = sql_int(row, 1),
        .mirror = sql_text(arena, row, 2),
        .ref = sql_text(arena, row, 3),
        .kind = (StepKind)str_index(sql_text(arena, row, 4), step_names),
        .id = sql_text(arena, row, 5),
        .remote_id = sql_text(arena, row, 6),
        .landed_at = sql_int(row, 7),
        .deploys = sql_int(row, 8) != 0,
        .reason = sql_text(arena, row, 9),
        .advice = sql_text(arena, row, 10),
        .until = sql_int(row, 11),
        .place = sql_text(arena, row, 12),
    };
}

void step_add(Ledger *ledger, Step *step) {
    step->time = clock_now();
    step->row = sql_run(ledger, "INSERT INTO mirror_step VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        "issssssiissi", step->time, step->mirror, step->place, step->ref,
                        step_names[step->kind], step->id, step->remote_id, step->landed_at,
                        (int64_t)step->deploys, step->reason, step->advice, step->until);
}

/* It goes from ref to ref through the index, so the length of their histories costs nothing. */
Map steps_last(Arena *arena, Ledger *ledger, const char *mirror) {
    const char *sql =
        "WITH RECURSIVE refs(name) AS (SELECT '' UNION ALL SELECT "
        "(SELECT min(ref) FROM mirror_step WHERE mirror = ?1 AND ref > name) "
        "FROM refs WHERE name NOT NULL) " ALL_STEP_ROWS
        "id IN (SELECT (SELECT max(id) FROM mirror_step WHERE mirror = ?1 AND ref = name) FROM refs)";
    Map last = {0};
    for (Rows *row = sql_query(ledger, sql, "s", mirror); sql_next(row);) {
        Step step = read_step(arena, row);
        map_put(arena, &last, step.ref, arena_copy(arena, &step, sizeof step));
    }
    return last;
}

Step step_last_shown(Arena *arena, Ledger *ledger, const char *mirror, const char *ref) {
    Steps last = steps_shown(arena, ledger, mirror, ref, INT64_MAX);
    return last.len > 0 ? last.items[0] : (Step){0};
}

Step step_bringing(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, Millis landed_at) {
    Step earliest = {0};
    Rows *row =
        sql_query(ledger, STEP_ROWS "ref = ?2 AND step = 'mirrored' ORDER BY id DESC", "ss", mirror, ref);
    while (sql_next(row)) {
        Step step = read_step(arena, row);
        if (step.landed_at < landed_at)
            break;
        earliest = step;
    }
    sql_close(row);
    return earliest;
}

/* The rows come newest first. */
static Steps read_back_to(Arena *arena, Rows *row, Millis since) {
    Steps newest_first = {0}, steps = {0};
    for (bool recent = true; recent && sql_next(row);) {
        Step step = read_step(arena, row);
        vec_push(arena, &newest_first, step);
        recent = step.time > since;
    }
    sql_close(row);
    while (newest_first.len > 0)
        vec_push(arena, &steps, newest_first.items[--newest_first.len]);
    return steps;
}

Steps steps_shown(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, Millis since) {
    const char *sql = SHOWN_ROWS "ref = ?2 ORDER BY id DESC";
    return read_back_to(arena, sql_query(ledger, sql, "ss", mirror, ref), since);
}

Steps steps_showing_tags(Arena *arena, Ledger *ledger, const char *mirror, const char *tag, Millis since) {
    const char *sql = SHOWN_ROWS "ref GLOB 'refs/tags/*' AND (deploys OR ref = ?2) AND NOT EXISTS "
                                 "(SELECT 1 FROM mirror_step gone WHERE gone.mirror = ?1 "
                                 "AND gone.ref = mirror_step.ref AND gone.id >= mirror_step.id "
                                 "AND gone.step = 'mirrored' AND gone.git_id IS NULL) ORDER BY id DESC";
    return read_back_to(arena, sql_query(ledger, sql, "ss", mirror, tag), since);
}

static Steps read_steps(Arena *arena, Rows *row) {
    Steps steps = {0};
    while (sql_next(row))
        vec_push(arena, &steps, read_step(arena, row));
    return steps;
}

Steps steps_deleting_tags(Arena *arena, Ledger *ledger, const char *mirror, Millis since) {
    const char *sql = STEP_ROWS "ref GLOB 'refs/tags/*' AND deploys AND step = 'mirrored' "
                                "AND git_id IS NULL AND time > ?2 ORDER BY id";
    return read_steps(arena, sql_query(ledger, sql, "si", mirror, since));
}

Steps steps_after(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, int64_t after) {
    const char *sql = STEP_ROWS "ref = ?2 AND id > ?3 ORDER BY id";
    return read_steps(arena, sql_query(ledger, sql, "ssi", mirror, ref, after));
}

const char *short_id(Arena *arena, const char *id) {
    return id ? str_format(arena, "%.10s", id) : "nothing";
}
