#include "mirror/blocked.h"

#include "mirror/release.h"
#include "mirror/timeline.h"

static bool accepted_since(const Workspace *workspace, const Landings *tips, const char *id) {
    vec_each_ref (tip, tips)
        if (landing_deploys(tip) && history_includes(workspace->repo, tip->id, id))
            return true;
    return false;
}

/* Git discards the objects of a refused push, so few of these commits are here at all. */
static bool add_rejected(Arena *arena, const Workspace *workspace, BlockedCommits *blocked, Error *err) {
    Landings tips;
    if (!ledger_tips(arena, workspace->ledger, &tips, err))
        return false;
    const char *sql = "SELECT new_id, min(ref) FROM push WHERE NOT accepted AND standing = 'enforced' "
                      "AND new_id NOT NULL GROUP BY new_id";
    for (Rows *row = sql_query(workspace->ledger, sql, ""); sql_next(row);) {
        BlockedCommit commit = {sql_text(arena, row, 0), sql_text(arena, row, 1), .rejected = true};
        if (history_has(workspace->repo, commit.id) && !accepted_since(workspace, &tips, commit.id))
            vec_push(arena, &blocked->commits, commit);
    }
    blocked->has_rejected = true;
    return sql_ok(workspace->ledger, err);
}

bool blocked_apply(Arena *arena, const Workspace *workspace, BlockedCommits *blocked, const Landing *tip,
                   Step *step, Error *err) {
    if (!blocked->has_rejected && !add_rejected(arena, workspace, blocked, err))
        return false;
    vec_each_ref (commit, &blocked->commits) {
        if (!history_includes(workspace->repo, tip->id, commit->id) ||
            history_includes(workspace->repo, step->remote_id, commit->id) ||
            (!commit->rejected && landing_released(workspace->ledger, tip)))
            continue;
        step->kind = STEP_HELD;
        step->reason = str_format(arena, "it contains %s, which %s %s", short_id(arena, commit->id),
                                  commit->rejected ? "was rejected for" : "is held back on", commit->ref);
        step->advice = commit->rejected
                           ? "it goes out once that commit is accepted, or is no longer part of it"
                           : "it goes out with that commit";
        break;
    }
    return true;
}
