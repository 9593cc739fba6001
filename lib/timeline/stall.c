#include "timeline/stall.h"

bool owner_is_dormant(const Owner *owner) {
    return owner->suspended || owner->inventory->state == INVENTORY_FAILED;
}

static const char *own_stall(Arena *arena, const Owner *owner) {
    if (owner->suspended)
        return str_format(arena, "%s is suspended", owner->name);
    if (owner->source_suspended)
        return str_format(arena, "%s is suspended", owner->source_suspended);
    if (owner->source_state == SOURCE_STRANDED)
        return str_format(arena, "%s selects a ref that does not exist", owner->source);
    if (owner->inventory->state == INVENTORY_FAILED)
        return str_format(arena, "%s does not build", owner->name);
    return NULL;
}

/* A suspended owner stays ready at its old revision, which is compared only within a source. */
static bool may_hold_up(const Owner *waiting, const Owner *awaited) {
    return !(awaited->suspended || awaited->source_suspended) || str_eq(waiting->source, awaited->source);
}

const char *stall_of(Arena *arena, const Owner *owner) {
    Owners pending = {0};
    Map seen = {0};
    vec_push(arena, &pending, owner);
    vec_each (waiting, &pending) {
        const char *stall = own_stall(arena, waiting);
        if (stall)
            return stall;
        vec_each (dependency, &waiting->depends_on) {
            const Owner *awaited = cluster_find_owner(owner->cluster, dependency.key);
            if (awaited && dependency.checks_revision && may_hold_up(waiting, awaited) &&
                map_add(arena, &seen, awaited->key, NULL))
                vec_push(arena, &pending, awaited);
        }
    }
    return NULL;
}
