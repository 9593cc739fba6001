#include "query/tenant.h"

/* Returns a copy of the owner with the objects that `without` lacks; NULL if it has none of its own. */
static Owner *own_part(Arena *arena, const Owner *owner, const Owner *without, bool is_defined_by_tenant) {
    Map others = {0};
    for (size_t i = 0; without && i < without->inventory->objects.len; i++)
        map_put(arena, &others, without->inventory->objects.items[i]->key, NULL);
    Inventory *inventory = arena_copy(arena, owner->inventory, sizeof *inventory);
    inventory->objects = (Objects){0};
    vec_each (object, &owner->inventory->objects)
        if (!map_has(&others, object->key))
            vec_push(arena, &inventory->objects, object);
    if (!inventory->objects.len && !is_defined_by_tenant)
        return NULL;
    Owner *copy = arena_copy(arena, owner, sizeof *owner);
    copy->inventory = inventory;
    return copy;
}

static const Cluster *own_cluster(Arena *arena, const Cluster *cluster, const Fleet *without) {
    Cluster *own = NEW(arena, Cluster);
    *own = (Cluster){.id = cluster->id,
                     .name = cluster->name,
                     .fleet = cluster->fleet,
                     .root = cluster->root,
                     .evidence = "a cluster of a fleet that reads this repository"};
    vec_each (owner, &cluster->owners) {
        const Owner *parent = owner->parent ? cluster_find_owner(own, owner->parent->key) : NULL;
        bool is_defined = parent && inventory_find(parent->inventory, owner->definition->id);
        Owner *copy = own_part(arena, owner, fleet_owner(without, owner), is_defined);
        if (!copy)
            continue;
        copy->cluster = own;
        copy->parent = is_defined ? parent : NULL;
        copy->depth = is_defined ? parent->depth + 1 : 0;
        cluster_add_owner(arena, own, copy);
    }
    return own;
}

const Fleet *fleet_of_tenant(Workspace *workspace, const Fleet *fleet) {
    if (!fleet->parts.len)
        return fleet;
    Arena *arena = workspace->arena;
    const Fleet *without = workspace_render(workspace, &(RenderRequest){0});
    Fleet *own = NEW(arena, Fleet);
    *own = (Fleet){.snapshot = fleet->snapshot, .layout_failure = fleet->layout_failure};
    vec_each (cluster, &fleet->clusters) {
        const Cluster *part = cluster->fleet ? own_cluster(arena, cluster, without) : cluster;
        if (part->owners.len)
            vec_push(arena, &own->clusters, part);
    }
    return own;
}
