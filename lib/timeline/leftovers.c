#include "timeline/leftovers.h"

#include "checks/stateful.h"
#include "config/policy.h"
#include "workspace/tenancy.h"

enum { MOST_STATES = 100 };

typedef struct {
    Arena *arena;
    Workspace *workspace;
    const Owner *owner;
    Map met;     /* the keys of the objects that a later state had */
    bool pruned; /* in some later state, so that only a mark can have kept an object */
} LeftoverSearch;

static bool may_be_left(const LeftoverSearch *search, const Object *object) {
    return !map_has(&search->met, object->key) && !(object->marks & MARK_UNTRACKED) &&
           (!search->pruned || (object->marks & MARK_PROTECTED) == MARK_NO_PRUNE);
}

/* Rendering one owner over the files of a state costs far less than that state's fleet. */
static bool is_worth_a_fleet(const LeftoverSearch *search, DeployedState *state) {
    if (!search->pruned)
        return true;
    if (search->owner->cluster->fleet)
        return false;
    Fleet *files = NEW(search->arena, Fleet);
    files->snapshot = ref_context_tree(&state->ref_context, state_commit(state));
    const Inventory *then = render_old_spec(search->workspace->renderer, search->owner, files);
    vec_each (object, &then->objects)
        if (may_be_left(search, object))
            return true;
    return false;
}

static bool went_to_another(const LeftoverSearch *search, DeployedState *next, const Object *object) {
    const Cluster *cluster = fleet_same_cluster(state_fleet(next), search->owner->cluster);
    for (size_t i = 0; cluster && i < cluster->owners.len; i++)
        if (owners_share_target(cluster->owners.items[i], search->owner) &&
            inventory_find(cluster->owners.items[i]->inventory, object->id))
            return true;
    return false;
}

const Inventory *leftovers_of(DeployHistory *history, size_t age, const Owner *owner) {
    DeployedState *next = history_state(history, age);
    Arena *arena = next->ref_context.arena;
    LeftoverSearch search = {arena, next->ref_context.workspace, owner, .pruned = owner_is_pruning(owner)};
    Inventory *left = NEW(arena, Inventory);
    if (owner->inventory->state > INVENTORY_PARTIAL)
        return left;
    vec_each (object, &owner->inventory->objects)
        map_put(arena, &search.met, object->key, NULL);
    for (size_t back = 1; back <= MOST_STATES; back++) {
        DeployedState *state = history_state(history, age + back);
        if (!state)
            break;
        if (is_worth_a_fleet(&search, state)) {
            const Owner *then = state_owner(state, owner);
            if (!then || !owners_share_target(then, owner))
                break;
            vec_each (object, &then->inventory->objects) {
                if (may_be_left(&search, object) &&
                    (reconciler_of_owner(object->id) ||
                     is_stateful(config_policy(tenancy_config(search.workspace), owner->cluster),
                                 state_fleet(state), object->id)) &&
                    !went_to_another(&search, next, object))
                    vec_push(arena, &left->objects, object);
                map_put(arena, &search.met, object->key, NULL);
            }
            search.pruned |= owner_is_pruning(then);
        }
        next = state;
    }
    return left;
}
