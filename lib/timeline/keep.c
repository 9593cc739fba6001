#include "timeline/keep.h"

#include "config/mirrors.h"
#include "git/ancestry.h"
#include "git/kept.h"
#include "ledger/mirror_steps.h"
#include "ledger/pushes.h"

/* The values of one ref that a cluster may be running. */
typedef struct {
    Strings on_mirrors; /* now; these count for as long as a mirror is behind */
    Strings recent;     /* the live one, and those that were replaced less than policy.settle ago */
    bool complete;      /* false if the ledger could not be read */
} RunningValues;

static RunningValues running_values(Arena *arena, const Workspace *workspace, const char *ref, Error *err) {
    RunningValues values = {0};
    Ledger *ledger = workspace->ledger;
    Millis since = clock_now() - workspace->config->policy.settle;
    Landings landings = {0};
    values.complete = ledger_landings(arena, ledger, ref, since, &landings, err);
    vec_each_ref (landing, &landings) {
        if (landing->id)
            strings_add(arena, &values.recent, landing->id);
        if (landing->base && landing->steady_at > since)
            strings_add(arena, &values.recent, landing->base);
    }
    vec_each (mirror, &workspace->config->mirrors) {
        MirrorStep shown = step_last_shown(arena, ledger, mirror->name, ref);
        if (shown.id)
            strings_add(arena, &values.on_mirrors, shown.id);
        MirrorSteps later = steps_after(arena, ledger, mirror->name, ref, shown.row);
        vec_each_ref (step, &later)
            if (step->kind == STEP_SENDING && step->id)
                strings_add(arena, &values.on_mirrors, step->id);
        MirrorUpdates updates = steps_updating_since(arena, ledger, mirror->name, since);
        vec_each_ref (update, &updates)
            if (update->replaced && str_eq(update->step.ref, ref))
                strings_add(arena, &values.recent, update->replaced);
    }
    values.complete = values.complete && ledger_ok(ledger, err);
    return values;
}

/* A deleted release tag usually leaves its commit on a main branch. */
static bool stays_in_git(Arena *arena, Workspace *workspace, const RefUpdate *update, const char *id) {
    const Repo *repo = workspace->repo;
    const char *commit = repo_resolve(arena, repo, id, &(Error){.arena = arena});
    if (!str_eq(commit, id))
        return !commit; /* an annotated tag's own object always goes */
    if (repo_includes(repo, update->new_id, id))
        return true;
    Strings branches = ref_is_tag(update->ref) ? workspace_main_branches(workspace) : (Strings){0};
    vec_each (branch, &branches)
        if (repo_includes(repo, repo_ref(arena, repo, branch), id))
            return true;
    return false;
}

/* What a mirror holds gets a pack of its own, so that an outage keeps no other commit. */
static bool keep_values(Arena *arena, Workspace *workspace, const RefUpdate *update,
                        const RunningValues *values, Error *err) {
    vec_each (id, &values->on_mirrors) {
        Ref commit = {update->ref, id};
        if (!stays_in_git(arena, workspace, update, id) &&
            !kept_add(workspace->repo, &(Refs){&commit, 1, 1}, err))
            return false;
    }
    Refs recent = {0};
    vec_each (id, &values->recent)
        if (!strings_contain(&values->on_mirrors, id) && !stays_in_git(arena, workspace, update, id))
            vec_push(arena, &recent, (Ref){update->ref, id});
    return kept_add(workspace->repo, &recent, err);
}

bool keep_dropped_commits(Workspace *workspace, const RefUpdate *update, Error *err) {
    if (!update->old_id ||
        (!ref_is_tag(update->ref) && repo_includes(workspace->repo, update->new_id, update->old_id)))
        return true;
    Arena *arena = arena_new(workspace->arena, "keeping commits");
    RunningValues values = running_values(arena, workspace, update->ref, err);
    strings_add(arena, &values.recent, update->old_id);
    bool kept = values.complete && keep_values(arena, workspace, update, &values, err);
    arena_free(arena);
    return kept;
}

static bool may_be_running(void *context, Ref commit) {
    const Workspace *workspace = context;
    Arena *arena = arena_new(workspace->arena, "pruning commits");
    RunningValues values = running_values(arena, workspace, commit.name, &(Error){.arena = arena});
    bool running = strings_contain(&values.on_mirrors, commit.id) ||
                   strings_contain(&values.recent, commit.id) || !values.complete;
    arena_free(arena);
    return running;
}

void keep_only_unsettled(Workspace *workspace) {
    kept_prune(workspace->repo, may_be_running, workspace);
}
