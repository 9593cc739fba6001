#include "render/still_stuck.h"

#include "render/clusters.h"
#include "render/scopes.h"

typedef struct {
    Arena *arena;
    const ClusterWalk *walk; /* of the owner's own fleet */
    FleetRender *other;      /* has the other commit's files, and no clusters */
    PointerMap inventories;  /* what each owner so far makes of those */
} StuckSearch;

static bool same_file(const StuckSearch *search, const char *path) {
    const Entry *ours = snapshot_find(search->walk->fleet->fleet.snapshot, path),
                *theirs = snapshot_find(search->other->fleet.snapshot, path);
    return ours && theirs ? digest_eq(entry_id(ours), entry_id(theirs)) : ours == theirs;
}

static bool same_object(const Object *a, const Object *b) {
    return a && b ? digest_eq(a->digest, b->digest) : a == b;
}

/* Most roots have the spec that their evidence gives them. But an overlay's file does not hold the root that
 * it builds, and a root may patch itself. */
static bool root_stays(const StuckSearch *search, const Owner *root) {
    const char *evidence = root->cluster->evidence_at.file, *file = root->definition->at.file;
    return evidence && (str_empty(file) || str_eq(file, evidence)) && !search->walk->root.is_patched &&
           same_file(search, evidence) && same_file(search, LAYOUT_FILE) &&
           cluster_has_root_in(search->arena, root->cluster, search->other->fleet.snapshot);
}

/* Returns a walk whose indexes hold what the render has looked up. */
static const ClusterWalk *render_there(StuckSearch *search, const Owner *owner) {
    ClusterWalk *walk = walk_carry_over(search->walk, search->other);
    Owner *copy = owner_read(search->arena, owner->cluster, owner->parent, owner->definition);
    walk_render(walk, copy);
    pointer_map_put(search->arena, &search->inventories, owner, scopes_correct(walk, copy->inventory));
    return walk;
}

static bool is_applied_alike(StuckSearch *search, const Owner *owner, Identity id);

static bool is_defined_alike(StuckSearch *search, const Owner *owner) {
    if (owner->parent)
        return is_applied_alike(search, owner->parent, owner->definition->id);
    const Object *source = search->walk->root.source;
    return root_stays(search, owner) && is_applied_alike(search, owner, owner->definition->id) &&
           (!source || is_applied_alike(search, owner, source->id));
}

/* An object that was looked up in vain may come from any owner at the other commit. */
static bool is_found_alike(StuckSearch *search, const char *target, const Object *object) {
    if (object)
        vec_each (owner, &search->walk->cluster.owners)
            if (str_eq(owner->target, target) && inventory_find(owner->inventory, object->id))
                return owner_is_controller(owner) && is_applied_alike(search, owner, object->id);
    return false;
}

/* Returns the owner's inventory at the other commit, or NULL if the owner may not be the same there. */
static const Inventory *inventory_there(StuckSearch *search, const Owner *owner) {
    if (pointer_map_get(&search->inventories, owner))
        return pointer_map_get(&search->inventories, owner);
    const ClusterWalk *walk = render_there(search, owner);
    vec_each (named, &walk->indexes) {
        const ObjectIndex *index = named.value;
        vec_each (question, &index->asked)
            if (!walk_is_root_source(walk, named.key, question.key) &&
                !is_found_alike(search, named.key, map_get(&index->known, question.key)))
                return NULL;
    }
    return is_defined_alike(search, owner) ? pointer_map_get(&search->inventories, owner) : NULL;
}

/* Whether the owner applies the same object of that id at both commits, or none at either. */
static bool is_applied_alike(StuckSearch *search, const Owner *owner, Identity id) {
    const Inventory *there = inventory_there(search, owner);
    return there && same_object(inventory_find(owner->inventory, id), inventory_find(there, id));
}

/* Below a root that fails, nothing is rendered that it could look up. */
static const Inventory *root_inventory_there(StuckSearch *search, const Owner *root) {
    render_there(search, root);
    return root_stays(search, root) ? pointer_map_get(&search->inventories, root) : NULL;
}

bool owner_is_still_stuck(Renderer *renderer, const Owner *owner, const RenderRequest *request) {
    StuckSearch search = {.arena = renderer->arena, .walk = cluster_walk(owner->cluster)};
    if (!search.walk || owner->cluster->fleet || !owner_is_controller(owner))
        return false;
    search.other = render_begin(renderer, request);
    if (owner->suspended)
        return is_defined_alike(&search, owner);
    const Inventory *there = (owner->parent ? inventory_there : root_inventory_there)(&search, owner);
    return there && there->state == INVENTORY_FAILED;
}
