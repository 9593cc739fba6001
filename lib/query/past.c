#include "query/past.h"

#include "git/ref_kind.h"
#include "git/tree.h"
#include "ledger/pushes.h"
#include "workspace/tenancy.h"

/* Returns the last commit on the branch's first-parent line that was made by then, or NULL. */
static const char *commit_dated(Workspace *workspace, const char *branch, Millis time) {
    Error ignored = error_in(workspace->arena);
    for (const char *id = repo_ref(workspace->arena, workspace->repo, branch); id;) {
        const Commit *commit = repo_commit(workspace->arena, workspace->repo, id, &ignored);
        if (commit && commit->time <= time)
            return id;
        id = commit && commit->parents.len ? commit->parents.items[0] : NULL;
    }
    return NULL;
}

static PastTip tip_at(Workspace *workspace, const char *ref, Millis time) {
    PastTip tip =
        workspace->ledger ? ledger_tip_at(workspace->arena, workspace->ledger, ref, time) : (PastTip){0};
    if (!tip.is_known && ref_is_branch(ref))
        tip = (PastTip){.is_known = true, .id = commit_dated(workspace, ref, time)};
    return tip;
}

static bool is_readable(Workspace *workspace, const char *id) {
    return repo_resolve(workspace->arena, workspace->repo, id, &(Error){.arena = workspace->arena});
}

/* Adds the other refs that reach a cluster, and says whether git still has all of their commits. */
static bool add_other_refs(Workspace *workspace, Millis time, PastFleet *past, Refs *moved, Error *err) {
    Landings tips = {0};
    if (workspace->ledger && !ledger_tips(workspace->arena, workspace->ledger, &tips, err))
        return false;
    vec_each_ref (now, &tips) {
        if (!enforcement_deploys(now->enforcement) || str_eq(now->ref, past->branch))
            continue;
        PastTip then = tip_at(workspace, now->ref, time);
        past->is_recorded |= then.id && !is_readable(workspace, then.id);
        if (then.is_known)
            vec_push(workspace->arena, moved, (Ref){now->ref, then.id});
    }
    return !workspace->ledger || ledger_ok(workspace->ledger, err);
}

bool fleet_at(Workspace *workspace, Millis time, PastFleet *past, Error *err) {
    Arena *arena = workspace->arena;
    if (!workspace->repo)
        return fail(err, "%s is no git repository, so it has no past", workspace->dir);
    *past = (PastFleet){0};
    Strings branches = workspace_main_branches(workspace);
    for (size_t i = 0; !past->commit && i < branches.len; i++) {
        PastTip tip = tip_at(workspace, branches.items[i], time);
        *past = (PastFleet){.branch = branches.items[i], .commit = tip.id, .push = tip.push};
    }
    RenderRequest request = {.roots = workspace->roots};
    if (!add_other_refs(workspace, time, past, &request.moved, err))
        return false;
    if (!past->commit)
        return fail_at(err, NOWHERE, "no deploy branch had a commit at %s; give a later time",
                       time_format(arena, time));
    past->is_recorded |= !is_readable(workspace, past->commit);
    if (past->is_recorded) {
        PastOwnerships owned;
        if (!ledger_owners_at(arena, workspace->ledger, time, &owned, err))
            return false;
        past->fleet = fleet_of_record(arena, &owned);
        return true;
    }
    if (!tenancy_open(workspace, err) ||
        !(request.tree = snapshot_of_commit(workspace->store, workspace->repo, past->commit, err)))
        return false;
    /* With other deploy branches, each cluster has to read its own. */
    vec_each_ref (other, &request.moved)
        request.ref = ref_is_branch(other->name) ? past->branch : request.ref;
    past->fleet = workspace_render(workspace, &request);
    return true;
}
