/* Seeing protection live, so that a barrier need not wait out policy.settle. Readiness is never
 * asked for: a failing health check must not hold back its own repair. */
#include "builder/builder.h"
#include "handover/handover.h"
#include "handover/involved.h"
#include "handover/live_cluster.h"
#include "reconcilers/helm/release.h"

typedef struct {
    const LiveCluster *seen;
    OwnerIndex holdings;
} IndexedCluster;

/* Flux reads the mark from the live object, whichever commit each owner is at. It must be in every
 * copy in git too, or the next apply would take it away. */
static bool mark_is_live(const IndexedCluster *indexed, const Change *change) {
    const LiveCluster *seen = indexed->seen;
    OwnedObjects holdings =
        local_copies(seen->arena, &indexed->holdings, identity_key(seen->arena, change->id));
    if (!change->pins.len || change->cause || !holdings.len || is_release_name(change->from->name))
        return false;
    vec_each (holding, &holdings)
        if (is_release_name(holding.owner->name) || !(holding.object->marks & MARK_PROTECTED))
            return false;
    Error ignored = error_in(seen->arena);
    const Node *live;
    return kube_get(seen->kube, change->id, &live, &ignored) && live && (flux_marks(live) & MARK_PROTECTED);
}

/* A release shows no commit, and new values from a ConfigMap do not even change its generation. But if Helm
 * has written the mark and is at rest, both an upgrade and an uninstall will heed it. */
static bool release_has_protected(const LiveCluster *seen, const LiveOwner *release, Identity id) {
    Error ignored = error_in(seen->arena);
    const Node *live;
    return release->applied && kube_get(seen->kube, id, &live, &ignored) && live &&
           live_object_kept_by_helm(live) && str_eq(live_object_release(seen->arena, live), release->name);
}

/* An owner that cannot apply the commit is still harmless once it has begun on it without pruning:
 * its parent, which is checked too, shows that this spec is the live one. */
static bool has_caught_up(const LiveCluster *seen, const char *name, const Change *change) {
    if (!is_kustomization_name(name) && !is_release_name(name))
        return false;
    const LiveOwner *live = live_cluster_owner(seen, name);
    const Owner *wanted = live_cluster_wanted(seen, name);
    if (!live)
        return !wanted;
    if (wanted && wanted->parent && wanted->suspended && live->suspended)
        return true;
    if (is_release_name(name))
        return str_eq(name, change->from->name) ? release_has_protected(seen, live, change->id)
                                                : live->applied;
    if (live_cluster_revision(seen, live) != REVISION_CURRENT)
        return false;
    return !live_cluster_lag(seen, name) || (wanted && wanted->parent && !wanted->prune && live->spec_seen);
}

static bool owners_have_caught_up(const IndexedCluster *indexed, const Change *change) {
    const LiveCluster *seen = indexed->seen;
    Strings involved = {0};
    involved_add_change(seen->arena, &involved, change);
    involved_add_holders(seen->arena, &involved, &indexed->holdings, identity_key(seen->arena, change->id));
    if (is_helm_release(change->id))
        strings_add(seen->arena, &involved,
                    owner_name(seen->arena, &helm_reconciler, change->id.namespace, change->id.name));
    Error ignored = error_in(seen->arena);
    if (!live_cluster_read_releases(seen, &involved, &ignored))
        return false;
    vec_each (name, &involved)
        if (!has_caught_up(seen, name, change))
            return false;
    return true;
}

static const IndexedCluster *open_cluster(Arena *arena, Workspace *workspace, const char *cluster,
                                          const char *ref, const char *commit) {
    Error ignored = error_in(arena);
    const Fleet *fleet = handover_fleet(arena, workspace, ref, commit, &ignored);
    const LiveCluster *seen =
        fleet ? live_cluster_read(arena, workspace, cluster, fleet, ref, commit, &ignored) : NULL;
    if (!seen || !seen->cluster || !live_confirm_cluster(&seen->live, seen->cluster, &ignored))
        return NULL;
    IndexedCluster indexed = {seen, owner_index_of(arena, seen->cluster, NULL)};
    return arena_copy(arena, &indexed, sizeof indexed);
}

static bool all_live(Arena *arena, Workspace *workspace, const char *ref, const char *commit,
                     const Changes *regressions) {
    Map clusters = {0};
    vec_each_ref (change, regressions) {
        if (!map_has(&clusters, change->cluster))
            map_put(arena, &clusters, change->cluster,
                    open_cluster(arena, workspace, change->cluster, ref, commit));
        const IndexedCluster *indexed = map_get(&clusters, change->cluster);
        if (!indexed || !(owners_have_caught_up(indexed, change) || mark_is_live(indexed, change)))
            return false;
    }
    return true;
}

bool handover_protection_live(Workspace *workspace, const char *ref, const char *commit,
                              const Changes *regressions) {
    Arena *arena = arena_new(workspace->arena, "protection");
    Error ignored = error_in(arena);
    const char *resolved = repo_resolve(arena, workspace->repo, commit, &ignored);
    bool live = resolved && all_live(arena, workspace, ref, resolved, regressions);
    arena_free(arena);
    return live;
}
