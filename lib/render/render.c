#include "render/render.h"

#include "reconcilers/flux/discover.h"
#include "reconcilers/plain/plain.h"
#include "render/revise.h"
#include "render/scopes.h"

static FluxFleet *known_state(Renderer *renderer, const Fleet *fleet) {
    return map_get(&renderer->fleets, map_address_key(renderer->arena, fleet));
}

static FluxFleet *walk_fleet(Renderer *renderer, const RenderRequest *request) {
    FluxFleet *state = clusters_begin(renderer, request);
    renderer->trace = &state->trace;
    discover_clusters(state);
    renderer->trace = NULL;
    revise_prepare(state);
    return state;
}

const Fleet *flux_render(Renderer *renderer, const RenderRequest *request) {
    /* Without a cache nothing is cut short, which gives tests the result to compare with. */
    const FluxFleet *earlier = store_cache(renderer->store) ? known_state(renderer, request->previous) : NULL;
    FluxFleet *state = earlier ? revise_fleet(earlier, request) : NULL;
    if (!state)
        state = walk_fleet(renderer, request);
    Fleet *fleet = &state->fleet;
    fleet->inherits = state->setting.inherits;
    map_put(renderer->arena, &renderer->fleets, map_address_key(renderer->arena, fleet), state);
    vec_each (walk, &state->walks)
        vec_push(renderer->arena, &fleet->clusters, &walk->cluster);
    vec_each (ref, request->tenant ? &state->setting.followed_of_tenant : &state->setting.followed)
        vec_push(renderer->arena, &fleet->followed_refs, ref.key);
    fleet_sort(fleet);
    return fleet;
}

/* The source as the later fleet defines it. If that has dropped it, its old definition goes on
 * fetching the new commits until it is pruned. */
static Sources *later_sources(FluxFleet *later, const FluxOwner *owner) {
    Arena *arena = later->setting.revisions.renderer->arena;
    const FluxCluster *before = (const FluxCluster *)owner->owner.cluster;
    const FluxCluster *after = map_get(&later->names, before->cluster.name);
    Sources *sources = after ? map_get(&after->sites, owner->site) : NULL;
    if (sources && sources_know(sources, owner->owner.source))
        return sources;
    const Sources *old = map_get(&before->sites, owner->site);
    const char *key = map_address_key(arena, old);
    if (!map_has(&later->crossings, key))
        map_put(arena, &later->crossings, key, sources_carry_over(old, &later->setting));
    return map_get(&later->crossings, key);
}

static FluxFleet *state_of(Renderer *renderer, const Fleet *fleet) {
    FluxFleet *state = known_state(renderer, fleet);
    return state ? state : clusters_begin(renderer, &(RenderRequest){.tree = fleet->snapshot});
}

const Owner *flux_render_passing(Renderer *renderer, const Owner *parent, const Object *definition,
                                 const Fleet *later) {
    const FluxCluster *walk = (const FluxCluster *)parent->cluster;
    FluxOwner *owner = owner_new(renderer->arena, parent->cluster, (const FluxOwner *)parent, definition);
    if (!map_has(&walk->sites, owner->site)) {
        owner->owner.inventory = inventory_foreign(renderer->arena, definition->at, owner->site,
                                                   "nothing is known of its cluster");
        return &owner->owner;
    }
    owner_render(owner, later_sources(state_of(renderer, later), owner), &walk->vars);
    owner->owner.inventory = scopes_correct(walk, owner->owner.inventory);
    return &owner->owner;
}

const Inventory *flux_render_crossed(Renderer *renderer, const Owner *owner, const Fleet *later) {
    if (owner->kind != OWNER_FLUX)
        return plain_inventory(renderer, later->snapshot, owner->path);
    const FluxOwner *known = (const FluxOwner *)owner;
    const Inventory *inventory = owner_inventory(known, later_sources(state_of(renderer, later), known));
    return scopes_correct((const FluxCluster *)owner->cluster, inventory);
}

const Strings *flux_secret_values(const Owner *owner) {
    static const Strings none = {0};
    return owner->kind == OWNER_FLUX ? &((const FluxOwner *)owner)->recipe.secrets : &none;
}
