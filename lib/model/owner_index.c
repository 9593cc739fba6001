#include "model/owner_index.h"

void owner_index_add(Arena *arena, OwnerIndex *index, const char *key, OwnedObject holding) {
    OwnedObjects *holdings = MAP_ENSURE(arena, &index->by_key, key, OwnedObjects);
    vec_push(arena, holdings, holding);
}

OwnerIndex owner_index_of(Arena *arena, const Cluster *cluster, const Map *only) {
    OwnerIndex index = {0};
    if (!cluster)
        return index;
    vec_each (owner, &cluster->owners)
        vec_each (object, &owner->inventory->objects)
            if (!only || map_has(only, object->key))
                owner_index_add(arena, &index, object->key, (OwnedObject){owner, object});
    return index;
}

OwnedObjects owner_index_find(Arena *arena, const OwnerIndex *index, const Owner *near, const char *key) {
    OwnedObjects found = {0};
    const OwnedObjects *all = map_get(&index->by_key, key);
    if (!all)
        return found;
    vec_each (holding, all)
        if (owners_share_target(holding.owner, near))
            vec_push(arena, &found, holding);
    return found;
}

static const char *relative_target(const Owner *owner) {
    const char *rest = str_after(owner->target, owner->cluster->name);
    return rest ? rest : owner->target;
}

bool owners_share_target(const Owner *a, const Owner *b) {
    return str_eq(a->target, b->target) || str_eq(relative_target(a), relative_target(b));
}

bool owner_is_local(const Owner *owner) {
    return str_eq(owner->target, owner->cluster->name);
}
