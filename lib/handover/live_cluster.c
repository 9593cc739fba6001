#include "handover/live_cluster.h"

#include "base/path.h"
#include "reconcilers/flux/flux.h"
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
                          .cluster = fleet_cluster(fleet, cluster)};
    return seen->kube && live_owners_read(arena, seen->kube, &seen->live, err) ? seen : NULL;
}

const Owner *live_cluster_wanted(const LiveCluster *seen, const char *name) {
    return flux_owner_named(seen->arena, seen->cluster, name);
}

const LiveOwner *live_cluster_owner(const LiveCluster *seen, const char *name) {
    const Owner *wanted = live_cluster_wanted(seen, name);
    return wanted ? live_owner_for(&seen->live, wanted) : map_get(&seen->live, name);
}

RevisionMatch live_cluster_revision(const LiveCluster *seen, const LiveOwner *owner) {
    const char *commit = revision_commit(owner->revision);
    if (!*owner->revision)
        return REVISION_OTHER;
    if (str_eq(commit, seen->commit))
        return REVISION_CURRENT;
    Error unknown = error_in(seen->arena);
    bool ours = commit && revision_follows(seen->arena, owner->revision, seen->ref) &&
                repo_commit(seen->arena, seen->repo, commit, &unknown);
    return ours ? REVISION_OTHER : REVISION_OPAQUE;
}

const char *live_cluster_lag(const LiveCluster *seen, const char *name) {
    Arena *arena = seen->arena;
    const LiveOwner *live = live_cluster_owner(seen, name);
    const Owner *wanted = live_cluster_wanted(seen, name);
    if (!live)
        return wanted ? str_format(arena, "%s does not exist yet", name) : NULL;
    if (live->deleting)
        return str_format(arena, "%s is still being deleted", name);
    if (wanted && wanted->inventory->state == INVENTORY_WHOLE && !str_eq(wanted->path, live->path))
        return str_format(arena, "%s still has the path %s", name, path_display(live->path));
    if (live->applied && live_cluster_revision(seen, live) != REVISION_OTHER)
        return NULL;
    if (live->suspended)
        return str_format(arena, "%s is suspended", name);
    if (live->failure)
        return str_format(arena, "%s fails: %s", name, live->failure);
    return str_format(arena, "%s has not applied %.12s yet", name, seen->commit);
}
