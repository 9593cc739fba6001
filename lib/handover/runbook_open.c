/* Turning what the admin typed into a runbook, and refusing all that would go wrong halfway. */
#include "handover/live_cluster.h"
#include "handover/runbook_steps.h"
#include "reconcilers/flux/flux.h"

typedef struct {
    const Cluster *cluster;
    Identity id;
} RunbookObject;

static const char *nearest(Arena *arena, const char *typo, Strings candidates) {
    vec_push(arena, &candidates, NULL);
    const char *word = str_nearest(typo, candidates.items);
    return word ? str_format(arena, "; did you mean %s?", word) : "";
}

/* Of RunbookObject, by how each is shown. `others` gets the objects that it might be a misspelling of. */
static Map find_in_git(Arena *arena, const Fleet *fleet, const ObjectName *name, const char *only,
                       Strings *others) {
    Map matches = {0};
    vec_each (cluster, &fleet->clusters) {
        if (only && !str_eq(cluster->name, only))
            continue;
        vec_each (owner, &cluster->owners) {
            if (!flux_applies_here(owner))
                continue;
            vec_each (object, &owner->inventory->objects) {
                const char *shown = identity_format(arena, object->id);
                RunbookObject match = {cluster, object->id};
                if (object_name_matches(name, object->id))
                    map_add(arena, &matches, str_format(arena, "%s in %s", shown, cluster->name),
                            arena_copy(arena, &match, sizeof match));
                else
                    vec_push(arena, others, shown);
            }
        }
    }
    return matches;
}

static const RunbookObject *choose_object(Runbook *runbook, RunbookRequest request, const ObjectName *name,
                                          Error *err) {
    Arena *arena = runbook->arena;
    const Fleet *fleet = workspace_fleet(runbook->workspace, request.revision, err);
    if (!fleet)
        return NULL;
    Strings others = {0}, found = {0};
    Map matches = find_in_git(arena, fleet, name, request.cluster, &others);
    if (matches.len == 1)
        return matches.items[0].value;
    vec_each (entry, &matches)
        vec_push(arena, &found, entry.key);
    if (matches.len)
        error_set(err, ERROR_INVALID, NOWHERE, "%s could be %s: give its namespace or --cluster",
                  request.object, str_join(arena, &found, ", "));
    else if (request.cluster && !fleet_cluster(fleet, request.cluster))
        error_set(err, ERROR_INVALID, NOWHERE, "there is no cluster %s", request.cluster);
    else
        error_set(err, ERROR_INVALID, NOWHERE, "no Kustomization in git has %s%s", request.object,
                  nearest(arena, request.object, others));
    return NULL;
}

static bool names_owner(const char *text, const char *owner) {
    return str_eq(text, owner) || str_eq(text, strchr(owner, '/') + 1);
}

/* A bare name will do where only one namespace has it. */
static bool choose_new_owner(Runbook *runbook, const Map *live, const char *text, Error *err) {
    Strings names = {0}, matches = {0};
    vec_each (entry, live) {
        vec_push(runbook->arena, &names, entry.key);
        if (names_owner(text, entry.key))
            vec_push(runbook->arena, &matches, entry.key);
    }
    if (matches.len > 1)
        return fail_at(err, NOWHERE, "%s could be %s", text, str_join(runbook->arena, &matches, ", "));
    if (!matches.len)
        return fail_at(err, NOWHERE, "cluster %s has no Kustomization %s%s", runbook->cluster, text,
                       nearest(runbook->arena, text, names));
    runbook->to = matches.items[0];
    return true;
}

static bool read_object(Runbook *runbook, Error *err) {
    const char *shown = identity_format(runbook->arena, runbook->id);
    const Node *object;
    if (!kube_get(runbook->kube, runbook->id, &object, err))
        return false;
    if (!object)
        return fail_at(err, NOWHERE, "%s does not exist in cluster %s, so it needs no hand-over", shown,
                       runbook->cluster);
    runbook->uid = node_str(object, "metadata.uid");
    runbook->from = live_object_owner(runbook->arena, object);
    if (!runbook->from)
        return fail_at(err, NOWHERE, "the labels of %s name no Kustomization, so none would prune it", shown);
    return !str_eq(runbook->from, runbook->to) ||
           fail_at(err, NOWHERE, "%s belongs to %s already", shown, runbook->to);
}

static bool plan_suspension(Runbook *runbook, const Cluster *cluster, const Map *live, const char *name,
                            Error *err) {
    const LiveOwner *running = map_get(live, name);
    const Owner *owner = flux_owner_named(runbook->arena, cluster, name);
    if (!running || (running->suspended && !runbook_shares(runbook, name)))
        return true;
    const Node *stated =
        owner && owner->definition ? node_at(object_manifest(owner->definition), "spec.suspend") : NULL;
    if (stated && owner->parent)
        return fail_at(err, node_location(stated),
                       "git sets spec.suspend of %s, so %s would undo a suspension", name,
                       owner->parent->name);
    if (*running->revision && !revision_commit(running->revision))
        return fail_at(err, NOWHERE, "the source of %s names no commit, so its arrival cannot be seen", name);
    const Node *source;
    vec_push(runbook->arena, &runbook->held, name);
    return kube_get(runbook->kube, running->source, &source, err) &&
           runbook_set_suspended(runbook, name, true, true, err);
}

static bool reach_cluster(Runbook *runbook, Error *err) {
    const char *kubeconfig = config_kubeconfig(runbook->workspace->config, runbook->cluster);
    if (!kubeconfig)
        return fail(err, "cluster %s has no kubeconfig: set one under `clusters` in the config",
                    runbook->cluster);
    runbook->kube = kube_open(runbook->arena, kubeconfig, err);
    return runbook->kube != NULL;
}

static bool prepare(Runbook *runbook, RunbookRequest request, const ObjectName *name, Error *err) {
    const RunbookObject *match = choose_object(runbook, request, name, err);
    if (!match)
        return false;
    runbook->cluster = match->cluster->name;
    runbook->id = match->id;
    Map live = {0};
    return reach_cluster(runbook, err) && live_owners_read(runbook->arena, runbook->kube, &live, err) &&
           live_confirm_cluster(&live, match->cluster, err) &&
           choose_new_owner(runbook, &live, request.to, err) && read_object(runbook, err) &&
           plan_suspension(runbook, match->cluster, &live, runbook->from, err) &&
           plan_suspension(runbook, match->cluster, &live, runbook->to, err) &&
           runbook_set_labels(runbook, runbook->to, true, err);
}

/* Leaves runbook->row 0 if there is none. */
static bool find_in_progress(Runbook *runbook, RunbookRequest request, const ObjectName *name, Error *err) {
    RunbookRows all = ledger_open_runbooks(runbook->arena, runbook->workspace->ledger);
    vec_each (other, &all) {
        if (!object_name_matches(name, other.id) ||
            (request.cluster && !str_eq(request.cluster, other.cluster)))
            continue;
        if (runbook->row)
            return fail_at(err, NOWHERE, "several hand-overs match %s: give its namespace or --cluster",
                           request.object);
        *runbook = (Runbook){.arena = runbook->arena,
                             .workspace = runbook->workspace,
                             .row = other.row,
                             .cluster = other.cluster,
                             .id = other.id,
                             .uid = other.uid,
                             .from = other.from,
                             .to = other.to,
                             .held = other.suspended,
                             .releasing = other.resuming,
                             .aborting = other.restoring};
    }
    if (runbook->row && request.to && !names_owner(request.to, runbook->to))
        return fail_at(err, NOWHERE, "%s is being handed to %s: finish that, or --abort it", request.object,
                       runbook->to);
    if (runbook->aborting && request.to)
        return fail_at(err, NOWHERE, "an --abort of %s was interrupted: run that again first",
                       request.object);
    if (!runbook->row && !request.to)
        return fail_at(err, NOWHERE, "no hand-over of %s is in progress", request.object);
    return ledger_ok(runbook->workspace->ledger, err);
}

Runbook *runbook_open(Arena *arena, Workspace *workspace, RunbookRequest request, Error *err) {
    Runbook *runbook = NEW(arena, Runbook);
    *runbook = (Runbook){.arena = arena, .workspace = workspace};
    ObjectName name;
    if (!object_name_parse(arena, request.object, &name, err) ||
        !find_in_progress(runbook, request, &name, err))
        return NULL;
    bool ready = runbook->row ? reach_cluster(runbook, err) : prepare(runbook, request, &name, err);
    return ready ? runbook : NULL;
}
