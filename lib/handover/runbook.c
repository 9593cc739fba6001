#include "handover/runbook_steps.h"
#include "handover/survey.h"
#include "reconcilers/flux/flux.h"

static bool suspend_all(const Runbook *runbook, Error *err) {
    vec_each (owner, &runbook->held) {
        if (!runbook_set_suspended(runbook, owner, true, false, err))
            return false;
    }
    return true;
}

static bool record_intent(Runbook *runbook, const char *user, Error *err) {
    Ledger *ledger = runbook->workspace->ledger;
    bool recorded = true;
    sql_begin(ledger);
    runbook_record(runbook, user);
    vec_each (owner, &runbook->held)
        recorded = recorded && runbook_record_step(runbook, "suspend", owner, err);
    recorded = recorded && runbook_record_step(runbook, "relabel", runbook->to, err);
    return sql_commit(ledger, err) && recorded;
}

bool runbook_begin(Runbook *runbook, const char *user, Error *err) {
    if (runbook->releasing)
        return true;
    return (runbook->row || record_intent(runbook, user, err)) && suspend_all(runbook, err) &&
           runbook_set_labels(runbook, runbook->to, false, err);
}

/* The last runbook that needs an owner suspended is the one to resume it. */
static bool resume(const Runbook *runbook, const char *owner, Error *err) {
    if (!strings_contain(&runbook->held, owner))
        return true;
    return runbook_record_step(runbook, "resume", owner, err) &&
           (runbook_shares(runbook, owner) || runbook_set_suspended(runbook, owner, false, false, err));
}

/* Surveys the cluster against the commit that an owner's source holds, which is what that owner
 * will build when it resumes. survey->cluster stays NULL if that is no commit of ours. */
static bool survey_source(const Runbook *runbook, const char *owner, Survey *survey, Error *err) {
    *survey = (Survey){.arena = runbook->arena, .kube = runbook->kube, .repo = runbook->workspace->repo};
    if (!live_owners_read(survey->arena, survey->kube, &survey->live, err))
        return false;
    const LiveOwner *live = map_get(&survey->live, owner);
    const Node *source = NULL;
    if (live && !kube_get(survey->kube, live->source, &source, err))
        return false;
    const char *revision = node_str(source, "status.artifact.revision");
    survey->ref = str_copy_n(survey->arena, revision, strcspn(revision, "@"));
    survey->commit = revision_commit(revision);
    Error unknown = error_in(survey->arena);
    const Fleet *fleet =
        survey->commit ? workspace_fleet(runbook->workspace, survey->commit, &unknown) : NULL;
    survey->cluster = fleet ? fleet_cluster(fleet, runbook->cluster) : NULL;
    return true;
}

static bool gives_it_to(const Runbook *runbook, const Cluster *cluster, const char *name) {
    const Owner *owner = flux_owner_named(runbook->arena, cluster, name);
    return owner && inventory_find(owner->inventory, runbook->id);
}

static bool shows_move(const Runbook *runbook, const Cluster *cluster) {
    return gives_it_to(runbook, cluster, runbook->to) && !gives_it_to(runbook, cluster, runbook->from);
}

static const char *awaited_commit(const Runbook *runbook, const Survey *survey, const char *owner) {
    const LiveOwner *live = map_get(&survey->live, owner);
    if (live && !shows_move(runbook, survey->cluster))
        return str_format(runbook->arena, "the source of %s has no commit yet that moves it", owner);
    return live && live->busy ? str_format(runbook->arena, "%s is still in the middle of a run", owner)
                              : NULL;
}

/* With its old spec, the old owner could take the object back and then prune it. */
static const char *awaited_spec(const Runbook *runbook, const Survey *survey) {
    const Owner *owner = survey_wanted(survey, runbook->from);
    return owner && owner->parent ? survey_lag(survey, owner->parent->name) : NULL;
}

static bool try_finish(Runbook *runbook, const char **waits_for, Error *err) {
    Survey old, new;
    if (!survey_source(runbook, runbook->from, &old, err) || !survey_source(runbook, runbook->to, &new, err))
        return false;
    *waits_for = awaited_commit(runbook, &old, runbook->from);
    if (!*waits_for && !runbook->releasing)
        *waits_for = awaited_commit(runbook, &new, runbook->to);
    if (*waits_for)
        return true;
    /* Once more, as a run that was under way at the suspension may have undone it. */
    if (!runbook_set_labels(runbook, runbook->to, false, err) || !resume(runbook, runbook->to, err))
        return false;
    runbook->releasing = true;
    *waits_for = awaited_spec(runbook, &old);
    return *waits_for ||
           (resume(runbook, runbook->from, err) && runbook_record_step(runbook, "done", NULL, err));
}

/* The wait may be long, so each look has memory and a connection of its own. */
bool runbook_try_finish(Runbook *runbook, const char **waits_for, Error *err) {
    Runbook look = *runbook;
    look.arena = arena_new(runbook->arena, "runbook");
    look.kube = kube_open(look.arena, config_kubeconfig(runbook->workspace->config, runbook->cluster), err);
    bool looked = look.kube && try_finish(&look, waits_for, err);
    *waits_for = looked ? str_copy(runbook->arena, *waits_for) : NULL;
    runbook->releasing = look.releasing;
    arena_free(look.arena);
    workspace_forget(runbook->workspace);
    return looked;
}

bool runbook_may_abort(const Runbook *runbook, const char *revision, Error *err) {
    Survey old;
    const Fleet *fleet = workspace_fleet(runbook->workspace, revision, err);
    if (!fleet || !survey_source(runbook, runbook->from, &old, err))
        return false;
    if (shows_move(runbook, fleet_cluster(fleet, runbook->cluster)) || shows_move(runbook, old.cluster))
        return fail_at(
            err, NOWHERE,
            "the move is pushed, so %s would prune what it got back: finish with --to %s, or revert "
            "the commit first",
            runbook->from, runbook->to);
    return true;
}

bool runbook_abort(Runbook *runbook, Error *err) {
    return runbook_record_step(runbook, "restore", runbook->from, err) &&
           runbook_set_labels(runbook, runbook->from, false, err) && resume(runbook, runbook->from, err) &&
           resume(runbook, runbook->to, err) && runbook_record_step(runbook, "aborted", NULL, err);
}
