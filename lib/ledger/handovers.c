#include "ledger/handovers.h"

#include "ledger/sql.h"
#include "ledger/targets.h"

const char *const rollout_state_names[] = {"pending", "applied", "failed", "unreachable", NULL};

static const char *const step_names[] = {"pinning", "pinned", "unpinning", "unpinned", "gone"};

void ledger_add_rollout(Ledger *ledger, const char *mirror, const char *ref, const Rollout *rollout) {
    sql_run(ledger,
            "INSERT INTO rollout (mirror, ref, cluster, commit_id, state, message, time)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            "ssssssi", mirror, ref, rollout->cluster, rollout->commit, rollout_state_names[rollout->state],
            rollout->message, clock_now());
}

bool handover_rollouts(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, const char *commit,
                       Rollouts *rollouts, Error *err) {
    *rollouts = (Rollouts){0};
    for (Rows *row = sql_query(ledger,
                               "SELECT cluster, commit_id, state, message, time, max(id) FROM rollout"
                               " WHERE mirror = ? AND ref = ? AND commit_id = coalesce(?, commit_id)"
                               " GROUP BY cluster ORDER BY cluster",
                               "sss", mirror, ref, commit);
         sql_next(row);) {
        Rollout rollout = {sql_text(arena, row, 0), sql_text(arena, row, 1),
                           (RolloutState)str_index(sql_text(arena, row, 2), rollout_state_names),
                           sql_text(arena, row, 3), sql_int(row, 4)};
        vec_push(arena, rollouts, rollout);
    }
    return ledger_ok(ledger, err);
}

void pin_record(Ledger *ledger, Pin *pin) {
    pin->row = sql_run(
        ledger,
        "INSERT INTO pin (mirror, ref, cluster, api_group, kind, namespace, name, uid, section, time, target)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0))",
        "sssssssssii", pin->mirror, pin->ref, pin->cluster, pin->id.group, pin->id.kind, pin->id.namespace,
        pin->id.name, pin->uid, pin->section, clock_now(), target_named(ledger, pin->cluster));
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

void pin_record_owners(Ledger *ledger, const Pin *pin, const Strings *owners) {
    vec_each (owner, owners)
        sql_run(ledger, "INSERT OR IGNORE INTO pin_party (pin, owner) VALUES (?, ?)", "is", pin->row, owner);
}

static Strings first_column(Arena *arena, Rows *row) {
    Strings values = {0};
    while (sql_next(row))
        vec_push(arena, &values, sql_text(arena, row, 0));
    return values;
}

Strings pin_owners(Arena *arena, Ledger *ledger, const Pin *pin) {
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
    return ledger_ok(ledger, err);
}

#define IS_OPEN                                                                                              \
    " NOT EXISTS (SELECT 1 FROM runbook_step e WHERE e.runbook = r.id AND e.step IN ('done', 'aborted'))"

static void read_steps(Arena *arena, Ledger *ledger, RunbookRow *runbook) {
    const char *sql = "SELECT step, owner FROM runbook_step WHERE runbook = ? ORDER BY id";
    for (Rows *row = sql_query(ledger, sql, "i", runbook->row); sql_next(row);) {
        const char *step = sql_text(arena, row, 0);
        if (str_eq(step, "suspend"))
            strings_add(arena, &runbook->suspended, sql_text(arena, row, 1));
        runbook->resuming |= str_eq(step, "resume");
        runbook->restoring |= str_eq(step, "restore");
    }
}

RunbookRows ledger_open_runbooks(Arena *arena, Ledger *ledger) {
    const char *sql = "SELECT id, cluster, api_group, kind, namespace, name, uid, from_owner, to_owner"
                      " FROM runbook r WHERE" IS_OPEN;
    RunbookRows runbooks = {0};
    for (Rows *row = sql_query(ledger, sql, ""); sql_next(row);) {
        RunbookRow runbook = {
            .row = sql_int(row, 0),
            .cluster = sql_text(arena, row, 1),
            .id = {sql_text(arena, row, 2), sql_text(arena, row, 3), sql_text(arena, row, 4),
                   sql_text(arena, row, 5)},
            .uid = sql_text(arena, row, 6),
            .from = sql_text(arena, row, 7),
            .to = sql_text(arena, row, 8),
        };
        read_steps(arena, ledger, &runbook);
        vec_push(arena, &runbooks, runbook);
    }
    return runbooks;
}

int64_t ledger_add_runbook(Ledger *ledger, const RunbookRow *runbook, const char *user) {
    Identity id = runbook->id;
    return sql_run(
        ledger,
        "INSERT INTO runbook (cluster, api_group, kind, namespace, name, uid, from_owner, to_owner, user,"
        " time, target) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0))",
        "sssssssssii", runbook->cluster, id.group, id.kind, id.namespace, id.name, runbook->uid,
        runbook->from, runbook->to, user, clock_now(), target_named(ledger, runbook->cluster));
}

void ledger_add_runbook_step(Ledger *ledger, int64_t runbook, const char *step, const char *owner) {
    sql_run(ledger,
            "INSERT INTO runbook_step (runbook, step, owner, time) SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS"
            " (SELECT 1 FROM runbook_step WHERE runbook = ?1 AND step = ?2 AND owner IS ?3)",
            "issi", runbook, step, owner, clock_now());
}

bool ledger_runbook_shares(Ledger *ledger, int64_t runbook, const char *cluster, const char *owner) {
    return sql_value(ledger,
                     "SELECT 1 FROM runbook r JOIN runbook_step s ON s.runbook = r.id"
                     " WHERE r.id <> ? AND r.cluster = ? AND s.owner = ? AND" IS_OPEN
                     " GROUP BY r.id HAVING max(s.step = 'suspend') AND NOT max(s.step = 'resume')",
                     "iss", runbook, cluster, owner) != 0;
}
