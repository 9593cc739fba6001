#include "handover/live_cluster.h"

#include "base/path.h"
#include "reconcilers/flux/flux.h"
#include "reconcilers/helm/release.h"
#include "timeline/range.h"

const Fleet *handover_fleet(Arena *arena, Workspace *workspace, const char *ref, const char *commit,
                            Error *err) {
    Strings main_branches = workspace_main_branches(workspace);
    if (!strings_contain(&main_branches, ref)) {
        /* Its roots may be on another branch, which the judge knows how to find. */
        const Plan *plan = judge_plan(arena, workspace, ref, commit, commit, err);
        return plan ? plan->after : NULL;
    }
    RenderRequest request = {
        .tree = workspace_snapshot(workspace, commit, err), .ref = ref, .roots = workspace->roots};
    return request.tree ? workspace_render(workspace, &request) : NULL;
}

LiveCluster *live_cluster_read(Arena *arena, Workspace *workspace, const char *cluster, const Fleet *fleet,
                               const char *ref, const char *commit, Error *err) {
    const char *kubeconfig = config_kubeconfig(workspace->config, cluster);
    if (!kubeconfig) {
        error_set(err, ERROR_SYSTEM, NOWHERE, "the config gives it no kubeconfig");
        return NULL;
    }
    LiveCluster *seen = NEW(arena, LiveCluster);
    *seen = (LiveCluster){.arena = arena,
                          .kube = kube_open(arena, kubeconfig, err),
                          .repo = workspace->repo,
                          .ref = ref,
                          .commit = commit,
                          .cluster = fleet_cluster(fleet, cluster),
                          .releases = NEW(arena, Map)};
    return seen->kube && live_owners_read(arena, seen->kube, &seen->live, err) ? seen : NULL;
}

bool is_kustomization_name(const char *name) {
    return strchr(name, '/') == strrchr(name, '/');
}

bool is_release_name(const char *name) {
    return !is_kustomization_name(name) && str_starts(name, "HelmRelease/");
}

static Identity release_identity(Arena *arena, const char *name) {
    Strings parts = str_split(arena, name, '/');
    return (Identity){helm_reconciler.group, helm_reconciler.kind, parts.items[1], parts.items[2]};
}

bool live_cluster_read_releases(const LiveCluster *seen, const Strings *names, Error *err) {
    vec_each (name, names) {
        const Node *object;
        if (!is_release_name(name) || map_has(seen->releases, name))
            continue;
        if (!kube_get(seen->kube, release_identity(seen->arena, name), &object, err))
            return false;
        map_put(seen->arena, seen->releases, name, object ? live_release_of(seen->arena, object) : NULL);
    }
    return true;
}

const Owner *live_cluster_wanted(const LiveCluster *seen, const char *name) {
    if (!is_release_name(name))
        return flux_owner_named(seen->arena, seen->cluster, name);
    Identity id = release_identity(seen->arena, name);
    return cluster_find_owner(seen->cluster, owner_key(seen->arena, &helm_reconciler, id.namespace, id.name));
}

const LiveOwner *live_cluster_owner(const LiveCluster *seen, const char *name) {
    if (is_release_name(name))
        return map_get(seen->releases, name);
    const Owner *wanted = live_cluster_wanted(seen, name);
    return wanted ? live_owner_for(&seen->live, wanted) : map_get(&seen->live, name);
}

RevisionMatch live_cluster_match(const LiveCluster *seen, const char *revision) {
    const char *commit = revision_commit(revision);
    if (str_eq(commit, seen->commit))
        return REVISION_CURRENT;
    Error unknown = error_in(seen->arena);
    bool ours = commit && revision_follows(seen->arena, revision, seen->ref) &&
                repo_commit(seen->arena, seen->repo, commit, &unknown);
    return ours ? REVISION_OTHER : REVISION_OPAQUE;
}

RevisionMatch live_cluster_revision(const LiveCluster *seen, const LiveOwner *owner) {
    if (is_release_name(owner->name))
        return REVISION_OPAQUE;
    return *owner->revision ? live_cluster_match(seen, owner->revision) : REVISION_OTHER;
}

const char *live_cluster_lag(const LiveCluster *seen, const char *name) {
    Arena *arena = seen->arena;
    const LiveOwner *live = live_cluster_owner(seen, name);
    const Owner *wanted = live_cluster_wanted(seen, name);
    if (!live)
        return wanted ? str_format(arena, "%s does not exist yet", name) : NULL;
    if (live->deleting)
        return str_format(arena, "%s is still being deleted", name);
    if (wanted && owner_is_flux(wanted) && wanted->inventory->state == INVENTORY_WHOLE &&
        !str_eq(wanted->path, live->path))
        return str_format(arena, "%s still has the path %s", name, path_display(live->path));
    if (live->applied && live_cluster_revision(seen, live) != REVISION_OTHER)
        return NULL;
    if (live->suspended)
        return str_format(arena, "%s is suspended", name);
    if (live->failure)
        return str_format(arena, "%s fails: %s", name, live->failure);
    return str_format(arena, "%s has not applied %.12s yet", name, seen->commit);
}
