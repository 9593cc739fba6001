#include "reconcilers/argocd/join.h"

static void join_objects(Arena *arena, Inventory *joined, Map *positions, const Inventory *part) {
    vec_each (object, &part->objects) {
        size_t *position = MAP_ENSURE(arena, positions, object->key, size_t);
        if (*position == 0 || joined->objects.len == 0) {
            vec_push(arena, &joined->objects, object);
            *position = joined->objects.len;
        }
        joined->objects.items[*position - 1] = object;
    }
}

Inventory *inventories_join(Arena *arena, const Inventories *parts) {
    Inventory *joined = NEW(arena, Inventory);
    ReadSet *reads = NEW(arena, ReadSet);
    Map positions = {0};
    size_t in_state[INVENTORY_FAILED + 1] = {0};
    *joined = (Inventory){.failure = error_in(arena), .reads = reads};
    vec_each (part, parts) {
        if (in_state[part->state]++ == 0 && part->state == INVENTORY_FAILED)
            joined->failure = part->failure;
        join_objects(arena, joined, &positions, part);
        vec_append(arena, &joined->remarks, &part->remarks);
        vec_append(arena, &joined->inclusions, &part->inclusions);
        if (part->reads)
            vec_append(arena, &reads->all, &part->reads->all);
        joined->digest = digest_join(joined->digest, part->digest, "");
    }
    if (in_state[INVENTORY_FAILED]) {
        joined->state = INVENTORY_FAILED;
        joined->objects = (Objects){0};
    } else if (in_state[INVENTORY_WHOLE] < parts->len) {
        joined->state = in_state[INVENTORY_FOREIGN] == parts->len ? INVENTORY_FOREIGN : INVENTORY_PARTIAL;
    }
    return joined;
}
