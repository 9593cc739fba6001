#include "render/render.h"

#include "base/buf.h"
#include "render/revise.h"
#include "render/scopes.h"

static FleetRender *known_render(Renderer *renderer, const Fleet *fleet) {
    return pointer_map_get(&renderer->fleets, fleet);
}

static FleetRender *walk_fleet(Renderer *renderer, const RenderRequest *request) {
    FleetRender *render = render_begin(renderer, request);
    renderer->trace = &render->trace;
    each_reconciler (reconciler)
        if (reconciler->find_roots)
            reconciler->find_roots(render);
    renderer->trace = NULL;
    revise_prepare(render);
    return render;
}

const Fleet *render_fleet(Renderer *renderer, const RenderRequest *request) {
    /* Without a cache nothing is cut short, which gives tests the result to compare with. */
    const FleetRender *earlier =
        store_cache(renderer->store) ? known_render(renderer, request->previous) : NULL;
    FleetRender *render = earlier ? revise_fleet(earlier, request) : NULL;
    if (!render)
        render = walk_fleet(renderer, request);
    /* Only the owners of a walked cluster can read a tenant. */
    each_reconciler (reconciler)
        if (reconciler->add_owners && !request->tenant)
            reconciler->add_owners(render);
    Fleet *fleet = &render->fleet;
    vec_each (cluster, &render->clusters)
        vec_push(renderer->arena, &fleet->clusters, cluster.value);
    vec_each (ref, request->tenant ? &render->followed_of_tenant : &render->followed)
        vec_push(renderer->arena, &fleet->followed_refs, ref.key);
    fleet_sort(fleet);
    pointer_map_put(renderer->arena, &renderer->fleets, fleet, render);
    return fleet;
}

/* The walk in which the owner finds its source, as the later fleet defines it. If that has dropped the
 * source, its old definition goes on fetching the new commits until it is pruned. */
static ClusterWalk *later_walk(Renderer *renderer, const Owner *owner, const Fleet *later) {
    FleetRender *render = known_render(renderer, later);
    if (!render)
        render = render_begin(renderer, &(RenderRequest){.tree = later->snapshot});
    const ClusterWalk *before = cluster_walk(owner->cluster);
    ClusterWalk *after = cluster_walk(map_get(&render->clusters, owner->cluster->name));
    if (after && walk_knows(after, owner_controller_cluster(owner), owner->source))
        return after;
    if (!pointer_map_get(&render->carried, before))
        pointer_map_put(renderer->arena, &render->carried, before, walk_carry_over(before, render));
    return pointer_map_get(&render->carried, before);
}

const Inventory *render_old_spec(Renderer *renderer, const Owner *owner, const Fleet *later) {
    const Inventory *inventory = owner->reconciler->render_again(later_walk(renderer, owner, later), owner);
    return scopes_correct(cluster_walk(owner->cluster), inventory);
}

/* It is remembered, so that the owners of one source share its artifact. */
static ClusterWalk *with_old_sources(Renderer *renderer, const ClusterWalk *walk, const char *cluster,
                                     const Objects *old) {
    Arena *arena = renderer->arena;
    Buf key = buf_new(arena);
    buf_printf(&key, "%p %s", (const void *)walk, cluster);
    vec_each (source, old)
        buf_printf(&key, " %p", (const void *)source);
    Map *known = renderer_memo(renderer, "walks with old sources");
    if (map_has(known, key.data))
        return map_get(known, key.data);
    ClusterWalk *copy = walk_carry_over(walk, walk->fleet);
    vec_each (source, old) {
        if (walk_is_root_source(copy, cluster, index_key_of(arena, source->id)))
            copy->root.source = source;
        index_override(walk_index(copy, cluster), source);
    }
    map_put(arena, known, key.data, copy);
    return copy;
}

const Owner *render_old_sources(Renderer *renderer, const Owner *owner, const Objects *old,
                                const Fleet *later) {
    ClusterWalk *walk =
        with_old_sources(renderer, later_walk(renderer, owner, later), owner_controller_cluster(owner), old);
    Owner *copy = arena_copy(renderer->arena, owner, sizeof *owner);
    copy->inventory =
        scopes_correct(cluster_walk(owner->cluster), owner->reconciler->render_again(walk, owner));
    owner->reconciler->read_source(walk, copy);
    return copy;
}

const Owner *render_transient(Renderer *renderer, const Owner *parent, const Object *definition,
                              const Fleet *later) {
    const ClusterWalk *walk = cluster_walk(parent->cluster);
    Owner *owner = owner_read(renderer->arena, parent->cluster, parent, definition);
    if (!map_has(&walk->indexes, parent->target)) {
        owner->inventory = inventory_foreign(renderer->arena, definition->at, parent->target,
                                             "nothing is known of its cluster");
        return owner;
    }
    walk_render(later_walk(renderer, owner, later), owner);
    owner->inventory = scopes_correct(walk, owner->inventory);
    return owner;
}
