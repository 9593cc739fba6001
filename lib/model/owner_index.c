#include "model/owner_index.h"

void owner_index_add(Arena *arena, OwnerIndex *index, const char *key, OwnedObject owned) {
    OwnedObjects *copies = MAP_ENSURE(arena, &index->by_key, key, OwnedObjects);
    vec_push(arena, copies, owned);
}

OwnerIndex owner_index_of(Arena *arena, const Cluster *cluster, const Map *only) {
    OwnerIndex index = {0};
    if (!cluster)
        return index;
    ObjectFilter wanted = {0};
    for (size_t i = 0; only && i < only->len; i++)
        object_filter_add_key(&wanted, only->items[i].key);
    vec_each (owner, &cluster->owners) {
        const Objects *objects =
            only ? inventory_candidates(owner->inventory, &wanted) : &owner->inventory->objects;
        vec_each (object, objects)
            if (!only || map_has(only, object->key))
                owner_index_add(arena, &index, object->key, (OwnedObject){owner, object});
    }
    return index;
}

OwnedObjects owner_index_find(Arena *arena, const OwnerIndex *index, const Owner *near, const char *key) {
    OwnedObjects found = {0};
    const OwnedObjects *all = map_get(&index->by_key, key);
    if (!all)
        return found;
    vec_each (owned, all)
        if (owners_share_target(owned.owner, near))
            vec_push(arena, &found, owned);
    return found;
}
