#include "mirror/release.h"

#include "ledger/sql.h"

/* As git writes a deletion: the column takes no NULL. */
static const char *id_or_zeros(const char *id) {
    return str_or(id, "0000000000000000000000000000000000000000");
}

static void add_release(Ledger *ledger, const char *ref, const char *commit, const char *who,
                        const char *mirror) {
    sql_run(ledger, "INSERT INTO mirror_release VALUES (NULL, ?, ?, ?, ?, ?)", "issss", clock_now(), ref,
            id_or_zeros(commit), who, mirror);
}

bool mirror_release(Workspace *workspace, const char *ref, const char *commit, const char *who, Error *err) {
    bool may = config_may_allow(workspace->config, RULE_UNSETTLED, who);
    who = str_or(who, "an unknown pusher");
    if (!may)
        return fail_at(err, NOWHERE, "%s may not release a hold: policy.allow.unsettled says who may", who);
    Ledger *ledger = workspace_ledger(workspace, LEDGER_WRITE, err);
    if (!ledger)
        return false;
    add_release(ledger, ref, commit, who, NULL);
    return sql_ok(ledger, err);
}

void release_as_settled(Ledger *ledger, const char *mirror, const char *ref, const char *commit) {
    add_release(ledger, ref, commit, NULL, mirror);
}

bool landing_released(Ledger *ledger, const Landing *landing) {
    return sql_value(ledger,
                     "SELECT 1 FROM mirror_release WHERE ref = ? AND git_id = ? AND released_by NOT NULL",
                     "ss", landing->ref, id_or_zeros(landing->id)) != 0;
}

Strings commits_released(Arena *arena, Ledger *ledger, const char *ref, Millis since) {
    Strings commits = {0};
    const char *sql =
        "SELECT git_id FROM mirror_release WHERE ref = ? AND time >= ? AND released_by NOT NULL";
    for (Rows *row = sql_query(ledger, sql, "si", ref, since); sql_next(row);)
        vec_push(arena, &commits, sql_text(arena, row, 0));
    return commits;
}

bool landing_passes_barriers(Ledger *ledger, const char *mirror, const Landing *landing) {
    return sql_value(ledger,
                     "SELECT EXISTS (SELECT 1 FROM mirror_release WHERE ref = ?1 AND git_id = ?2 "
                     "AND coalesce(mirror, ?3) = ?3) OR EXISTS (SELECT 1 FROM finding WHERE push = ?4 "
                     "AND rule = 'unsettled' AND allowed_by NOT NULL)",
                     "sssi", landing->ref, landing->id, mirror, landing->push) != 0;
}
