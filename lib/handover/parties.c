#include "handover/parties.h"

Claims holders_index(Arena *arena, const Cluster *cluster) {
    Claims claims = {0};
    if (!cluster)
        return claims;
    vec_each (owner, &cluster->owners) {
        if (owner->kind != OWNER_FLUX || !str_eq(owner->target, cluster->name))
            continue;
        vec_each (object, &owner->inventory->objects) {
            Owners *owners = map_get(&claims.owners, object->key);
            if (!owners) {
                owners = NEW(arena, Owners);
                map_put(arena, &claims.owners, object->key, owners);
            }
            vec_push(arena, owners, owner);
        }
    }
    return claims;
}

const Owners *claims_on(const Claims *claims, const char *key) {
    static const Owners nobody;
    const Owners *owners = map_get(&claims->owners, key);
    return owners ? owners : &nobody;
}

void parties_add(Arena *arena, Strings *parties, const Owner *owner) {
    for (; owner; owner = owner->parent)
        strings_add(arena, parties, owner->name);
}

void parties_add_claimants(Arena *arena, Strings *parties, const Claims *claims, const char *key) {
    vec_each (owner, claims_on(claims, key))
        parties_add(arena, parties, owner);
}
