#include "handover/parties.h"

#include "kube/flux.h"

OwnedObjects local_holdings(Arena *arena, const OwnerIndex *index, const char *key) {
    OwnedObjects local = {0};
    const OwnedObjects *all = map_get(&index->by_key, key);
    for (size_t i = 0; all && i < all->len; i++)
        if (flux_applies_here(all->items[i].owner))
            vec_push(arena, &local, all->items[i]);
    return local;
}

static void parties_add(Arena *arena, Strings *parties, const Owner *owner) {
    for (; owner; owner = owner->parent)
        strings_add(arena, parties, owner->name);
}

void parties_add_holders(Arena *arena, Strings *parties, const OwnerIndex *index, const char *key) {
    OwnedObjects holdings = local_holdings(arena, index, key);
    vec_each (holding, &holdings)
        parties_add(arena, parties, holding.owner);
}

void parties_add_change(Arena *arena, Strings *parties, const Change *change) {
    parties_add(arena, parties, change->from);
    parties_add(arena, parties, change->to);
    parties_add(arena, parties, change->third_owner);
}
