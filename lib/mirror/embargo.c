#include "mirror/embargo.h"

#include "mirror/release.h"
#include "mirror/timeline.h"

static bool accepted_since(const Workspace *workspace, const Landings *tips, const char *id) {
    if (sql_value(workspace->ledger,
                  "SELECT 1 FROM push p JOIN landing l ON l.push = p.id "
                  "WHERE p.new_id = ? AND p.standing IN ('enforced', 'audited')",
                  "s", id))
        return true;
    vec_each_ref (tip, tips)
        if (landing_deploys(tip) && history_includes(workspace->repo, tip->id, id))
            return true;
    return false;
}

/* Git discards the objects of a refused push, so few of these commits are here at all. A push that
 * was refused only because another ref of it was has no error of its own. */
bool embargo_add_rejected(Arena *arena, const Workspace *workspace, Embargo *embargo, Error *err) {
    Landings tips;
    if (!ledger_tips(arena, workspace->ledger, &tips, err))
        return false;
    Embargo present = {0};
    const char *sql = "SELECT new_id, min(ref) FROM push p WHERE NOT accepted AND standing = 'enforced' "
                      "AND new_id NOT NULL AND EXISTS (SELECT 1 FROM finding WHERE push = p.id "
                      "AND severity = 'error' AND allowed_by IS NULL) GROUP BY new_id";
    for (Rows *row = sql_query(workspace->ledger, sql, ""); sql_next(row);) {
        Embargoed commit = {sql_text(arena, row, 0), sql_text(arena, row, 1), .rejected = true};
        if (history_includes(workspace->repo, commit.id, commit.id))
            vec_push(arena, &present, commit);
    }
    vec_each (commit, &present)
        if (!accepted_since(workspace, &tips, commit.id))
            vec_push(arena, embargo, commit);
    return sql_ok(workspace->ledger, err);
}

bool embargo_holds(Arena *arena, const Workspace *workspace, const Embargo *embargo, const Landing *tip,
                   Step *step) {
    vec_each_ref (commit, embargo) {
        if (!history_includes(workspace->repo, tip->id, commit->id) ||
            history_includes(workspace->repo, step->remote_id, commit->id) ||
            (!commit->rejected && landing_released(workspace->ledger, step->mirror, tip)))
            continue;
        step->kind = STEP_HELD;
        step->reason = str_format(arena, "it contains %s, which %s %s", short_id(arena, commit->id),
                                  commit->rejected ? "was rejected for" : "is held back on", commit->ref);
        step->advice = commit->rejected
                           ? "it goes out once that commit is accepted, or is no longer part of it"
                           : "it goes out with that commit";
        return true;
    }
    return false;
}
