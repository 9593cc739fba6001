#include "plan/holdings.h"

void holdings_add(Arena *arena, HoldingIndex *index, const char *key, Holding holding) {
    Holdings *holdings = MAP_ENSURE(arena, &index->by_key, key, Holdings);
    vec_push(arena, holdings, holding);
}

HoldingIndex holdings_index(Arena *arena, const Cluster *cluster, const Map *only) {
    HoldingIndex index = {0};
    if (!cluster)
        return index;
    vec_each (owner, &cluster->owners)
        vec_each (object, &owner->inventory->objects)
            if (!only || map_has(only, object->key))
                holdings_add(arena, &index, object->key, (Holding){owner, object});
    return index;
}

Holdings holdings_find(Arena *arena, const HoldingIndex *index, const Owner *near, const char *key) {
    Holdings found = {0};
    const Holdings *all = map_get(&index->by_key, key);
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
