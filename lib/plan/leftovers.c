/* Objects that left an owner in earlier pushes without being pruned, and that it still counts as its own.
 *
 * For example, one push drops a claim from an Application that does not prune. A year later another
 * turns pruning on, and the claim is deleted, though neither commit of that push mentions it. */
#include "plan/outcome.h"

/* The mark that would keep a leftover from this push; 0 if the push deletes none. */
static unsigned mark_needed(const OwnerTransition *transition) {
    if (!transition->after)
        return transition_is_deleted(transition) && transition->before->cascades ? MARK_NO_CASCADE : 0;
    bool starts = owner_is_pruning(transition->after) && !owner_is_pruning(transition->before) &&
                  transition->before->inventory->state <= INVENTORY_PARTIAL;
    return starts && owners_share_target(transition->before, transition->after) ? MARK_NO_PRUNE : 0;
}

void plan_leftovers(Planner *planner, OwnerTransition *transition) {
    const Owner *owner = transition->before;
    unsigned mark = owner->reconciler->keeps_leftovers ? mark_needed(transition) : 0;
    const PlanAnswer *answer =
        mark ? planning_ask(planner->planning, (PlanQuestion){.kind = QUESTION_LEFTOVERS, .owner = owner})
             : NULL;
    if (!answer || !answer->inventory)
        return;
    vec_each (object, &answer->inventory->objects)
        if (!(object->marks & mark) && !view_find(&transition->wanted, object->key) &&
            !map_has(&transition->changes, object->key) &&
            planner_live_copies(planner, owner, object->key).len == 0)
            planner_add_change(planner, (Change){.kind = CHANGE_REMOVED,
                                                 .outcome = OUTCOME_RACE,
                                                 .reason = REASON_LEFT_OVER,
                                                 .from = owner,
                                                 .before = object});
}
