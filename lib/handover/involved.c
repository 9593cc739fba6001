#include "handover/involved.h"

#include "handover/live_cluster.h"

OwnedObjects local_copies(Arena *arena, const OwnerIndex *index, const char *key) {
    OwnedObjects local = {0};
    const OwnedObjects *all = map_get(&index->by_key, key);
    for (size_t i = 0; all && i < all->len; i++)
        if (all->items[i].owner->reconciler->hands_over && owner_is_local(all->items[i].owner))
            vec_push(arena, &local, all->items[i]);
    return local;
}

static void involved_add(Arena *arena, Strings *involved, const Owner *owner) {
    for (; owner; owner = owner->parent)
        strings_add(arena, involved, owner->name);
}

void involved_add_holders(Arena *arena, Strings *involved, const OwnerIndex *index, const char *key) {
    OwnedObjects holdings = local_copies(arena, index, key);
    vec_each (holding, &holdings) {
        involved_add(arena, involved, holding.owner);
        if (!is_release_name(holding.owner->name))
            continue;
        vec_each (input, &holding.owner->inputs) {
            OwnedObjects values = local_copies(arena, index, input);
            vec_each (owned, &values)
                involved_add(arena, involved, owned.owner);
        }
    }
}

void involved_add_change(Arena *arena, Strings *involved, const Change *change) {
    involved_add(arena, involved, change->from);
    involved_add(arena, involved, change->to);
    involved_add(arena, involved, change->third_owner);
}
