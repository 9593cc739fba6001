#include "flux/render.h"

#include "flux/discover.h"
#include "flux/plain.h"
#include "flux/scopes.h"

const Fleet *flux_render(Renderer *renderer, const RenderRequest *request) {
    FluxFleet *state = clusters_begin(renderer, request);
    Fleet *fleet = &state->fleet;
    map_put(renderer->arena, &renderer->fleets, map_address_key(renderer->arena, fleet), state);
    discover_clusters(state, &request->roots);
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
    if (!map_has(&later->crossings, key)) {
        sources = arena_copy(arena, old, sizeof *old);
        sources->setting = &later->setting;
        sources->site = arena_copy(arena, old->site, sizeof *old->site);
        site_begin_pass(sources->site);
        map_put(arena, &later->crossings, key, sources);
    }
    return map_get(&later->crossings, key);
}

static FluxFleet *state_of(Renderer *renderer, const Fleet *fleet) {
    FluxFleet *state = map_get(&renderer->fleets, map_address_key(renderer->arena, fleet));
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
    const Variables *variables =
        owner->kind == OWNER_FLUX ? ((const FluxOwner *)owner)->recipe.variables : NULL;
    return variables ? &variables->secrets : &none;
}
