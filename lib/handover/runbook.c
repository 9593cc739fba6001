#include "handover/live_cluster.h"
#include "handover/runbook_steps.h"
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
    ledger_begin(ledger);
    runbook->row = ledger_add_runbook(ledger,
                                      &(RunbookRow){.cluster = runbook->cluster,
                                                    .id = runbook->id,
                                                    .uid = runbook->uid,
                                                    .from = runbook->from,
                                                    .to = runbook->to},
                                      user);
    vec_each (owner, &runbook->held)
        recorded = recorded && runbook_record_step(runbook, "suspend", owner, err);
    recorded = recorded && runbook_record_step(runbook, "relabel", runbook->to, err);
    return ledger_commit(ledger, err) && recorded;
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

/* Compares the cluster with the commit that an owner's source holds, which is what that owner
 * will build when it resumes. seen->cluster stays NULL if that is no commit of this repository. */
static bool read_at_source(const Runbook *runbook, const char *owner, LiveCluster *seen, Error *err) {
    *seen = (LiveCluster){.arena = runbook->arena, .kube = runbook->kube, .repo = runbook->workspace->repo};
    if (!live_owners_read(seen->arena, seen->kube, &seen->live, err))
        return false;
    const LiveOwner *live = map_get(&seen->live, owner);
    const Node *source = NULL;
    if (live && !kube_get(seen->kube, live->source, &source, err))
        return false;
    const char *revision = node_str(source, "status.artifact.revision");
    seen->ref = str_copy_n(seen->arena, revision, strcspn(revision, "@"));
    seen->commit = revision_commit(revision);
    Error unknown = error_in(seen->arena);
    const Fleet *fleet = seen->commit ? workspace_fleet(runbook->workspace, seen->commit, &unknown) : NULL;
    seen->cluster = fleet ? fleet_cluster(fleet, runbook->cluster) : NULL;
    return true;
}

static bool gives_it_to(const Runbook *runbook, const Cluster *cluster, const char *name) {
    const Owner *owner = flux_owner_named(runbook->arena, cluster, name);
    return owner && inventory_find(owner->inventory, runbook->id);
}

static bool shows_move(const Runbook *runbook, const Cluster *cluster) {
    return gives_it_to(runbook, cluster, runbook->to) && !gives_it_to(runbook, cluster, runbook->from);
}

static const char *awaited_commit(const Runbook *runbook, const LiveCluster *seen, const char *owner) {
    const LiveOwner *live = map_get(&seen->live, owner);
    if (live && !shows_move(runbook, seen->cluster))
        return str_format(runbook->arena, "the source of %s has no commit yet that moves it", owner);
    return live && live->busy ? str_format(runbook->arena, "%s is still in the middle of a run", owner)
                              : NULL;
}

/* With its old spec, the old owner could take the object back and then prune it. */
static const char *awaited_spec(const Runbook *runbook, const LiveCluster *seen) {
    const Owner *owner = live_cluster_wanted(seen, runbook->from);
    return owner && owner->parent ? live_cluster_lag(seen, owner->parent->name) : NULL;
}

static bool try_finish(Runbook *runbook, const char **waits_for, Error *err) {
    LiveCluster old, new;
    if (!read_at_source(runbook, runbook->from, &old, err) ||
        !read_at_source(runbook, runbook->to, &new, err))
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

/* The wait may be long, so each attempt has memory and a connection of its own. */
bool runbook_try_finish(Runbook *runbook, const char **waits_for, Error *err) {
    Runbook probe = *runbook;
    probe.arena = arena_new(runbook->arena, "runbook");
    probe.kube = kube_open(probe.arena, config_kubeconfig(runbook->workspace->config, runbook->cluster), err);
    bool probed = probe.kube && try_finish(&probe, waits_for, err);
    *waits_for = probed ? str_copy(runbook->arena, *waits_for) : NULL;
    runbook->releasing = probe.releasing;
    arena_free(probe.arena);
    workspace_forget(runbook->workspace);
    return probed;
}

bool runbook_may_abort(const Runbook *runbook, const char *revision, Error *err) {
    LiveCluster old;
    const Fleet *fleet = workspace_fleet(runbook->workspace, revision, err);
    if (!fleet || !read_at_source(runbook, runbook->from, &old, err))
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
