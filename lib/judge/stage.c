#include "judge/stage.h"

#include "base/attempt.h"
#include "git/tree.h"
#include "judge/last_run.h"

void stage_for_any_root(Stage *stage) {
    stage->ref = NULL;
    stage->fleets = (Map){0};
}

const Snapshot *stage_tree(const Stage *stage, const char *id) {
    Error err = error_in(stage->arena);
    const Snapshot *tree = snapshot_of_commit(stage->workspace->store, stage->workspace->repo, id, &err);
    if (!tree)
        abandon(ERROR_SYSTEM, "%s", err.message);
    return tree;
}

const Fleet *stage_successor(Stage *stage, const Fleet *previous, const char *id, const Snapshot *tree) {
    RenderRequest request = {.ref = stage->ref, .roots = stage->workspace->roots, .previous = previous};
    Arena *arena = store_arena(stage->workspace->store); /* the fleet may keep the request */
    vec_append(arena, &request.moved, &stage->moved);
    if (stage->home.name) {
        vec_push(arena, &request.moved, (Ref){str_copy(arena, stage->ref), str_copy(arena, id)});
        request.ref = stage->home.name;
        request.tree = stage_tree(stage, stage->home.id);
    } else {
        request.tree = tree ? tree : stage_tree(stage, id);
    }
    /* A repository with nothing in it has no clusters, wherever the config expects them. */
    if (!stage->home.name && !id && !tree)
        return arena_copy(arena, &(Fleet){.snapshot = request.tree}, sizeof(Fleet));
    return workspace_render(stage->workspace, &request);
}

const Fleet *stage_fleet(Stage *stage, const char *id) {
    const Fleet *fleet = map_get(&stage->fleets, str_or(id, ""));
    if (!fleet) {
        fleet = stage_successor(stage, NULL, id, NULL);
        map_put(stage->arena, &stage->fleets, str_or(id, ""), fleet);
    }
    return fleet;
}

const char *stage_parent(const Stage *stage, const char *id) {
    Error ignored = error_in(stage->arena);
    const Repo *repo = stage->workspace->repo;
    const Commit *commit = id ? repo_commit(stage->arena, repo, id, &ignored) : NULL;
    /* In a shallow clone the parent is named but absent. */
    return commit && commit->parents.len
               ? repo_resolve(stage->arena, repo, commit->parents.items[0], &ignored)
               : NULL;
}

typedef struct {
    Stage *stage;
    const char *id;
    const Fleet *after;
} Planning;

static const Inventory *crossed(void *context, const Owner *owner) {
    const Planning *planning = context;
    if (owner->kind == OWNER_KPT) { /* it has no spec in the cluster that could lag behind its files */
        const Cluster *cluster = fleet_cluster(planning->after, owner->cluster->name);
        const Owner *later = cluster_owner(cluster, owner->name);
        return later ? later->inventory : owner->inventory;
    }
    return flux_render_crossed(planning->stage->workspace->renderer, owner, planning->after);
}

static const Inventory *held(void *context, const Owner *owner) {
    static const Inventory never_applied = {.state = INVENTORY_WHOLE};
    const Planning *planning = context;
    LastRun last = last_run_of(planning->stage, planning->id, owner);
    return last.owner ? last.owner->inventory : last.never ? &never_applied : NULL;
}

static bool descends_from(const Owner *owner, const Owner *ancestor) {
    while (owner->parent && owner->parent != ancestor)
        owner = owner->parent;
    return owner->parent != NULL;
}

static Remnants remnants(void *context, const Owner *owner) {
    const Planning *planning = context;
    Stage *stage = planning->stage;
    Remnants found = {0};
    const Owner *then = last_run_of(stage, planning->id, owner).owner;
    for (size_t i = 0; then && i < then->cluster->owners.len; i++) {
        const Owner *other = then->cluster->owners.items[i];
        if (descends_from(other, then))
            vec_push(stage->arena, &found,
                     (Remnant){other, flux_render_crossed(stage->workspace->renderer, other,
                                                          stage_fleet(stage, planning->id))});
    }
    return found;
}

const Plan *stage_plan(Stage *stage, const char *id, const Fleet *after) {
    Planning *planning = arena_copy(stage->arena, &(Planning){stage, id, after}, sizeof(Planning));
    PlanInput input = {.before = stage_fleet(stage, id),
                       .after = after,
                       .crossed = crossed,
                       .held = held,
                       .remnants = remnants,
                       .context = planning};
    Plan *plan = arena_copy(stage->arena, plan_make(stage->arena, &input), sizeof *plan);
    plan->upstreams = upstream_changes(stage->arena, input.before->snapshot, after->snapshot);
    return plan;
}
