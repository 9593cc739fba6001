#include "plan/claims.h"

static void add_claim(Arena *arena, ClaimIndex *index, Claim claim) {
    Claims *claims = map_get(&index->by_key, claim.object->key);
    if (!claims) {
        claims = NEW(arena, Claims);
        map_put(arena, &index->by_key, claim.object->key, claims);
    }
    vec_push(arena, claims, claim);
}

ClaimIndex claims_index(Arena *arena, const Cluster *cluster, const Map *only) {
    ClaimIndex index = {0};
    if (!cluster)
        return index;
    vec_each(owner, &cluster->owners)
        vec_each(object, &owner->inventory->objects)
            if (!only || map_has(only, object->key))
                add_claim(arena, &index, (Claim){owner, object});
    return index;
}

Claims claims_find(Arena *arena, const ClaimIndex *index, const Owner *near, const char *key) {
    Claims found = {0};
    const Claims *all = map_get(&index->by_key, key);
    if (!all)
        return found;
    vec_each(claim, all)
        if (owners_share_target(claim.owner, near))
            vec_push(arena, &found, claim);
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
