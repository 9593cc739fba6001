#include "plan/planner.h"

#include "plan/order.h"
#include "plan/source_runs.h"

static OwnerTransition *transition_for(Planner *planner, const Owner *owner) {
    return MAP_ENSURE(planner->arena, &planner->transitions, owner->key, OwnerTransition);
}

static void add_live_owner(Planner *planner, const Owner *owner, const Inventory *inventory) {
    OwnerTransition *transition = transition_for(planner, owner);
    transition->before = owner;
    transition->listed = view_of(planner->arena, inventory);
}

/* Searching history is costly, so for an owner that goes on failing the question is put off. */
static void add_hidden_children(Planner *planner, const Owner *owner) {
    if (!owner_hides_children(owner) || !owner_is_controller(owner))
        return;
    PlanQuestion question = {.kind = QUESTION_HIDDEN_CHILDREN, .owner = owner};
    const Owner *after = cluster_find_owner(planner->clusters.after, owner->key);
    bool can_wait = owner->parent && after && owner_hides_children(after);
    const PlanAnswer *answer =
        can_wait ? planning_answer(planner->planning, question) : planning_ask(planner->planning, question);
    if (!answer) {
        vec_push(planner->arena, &planner->planning->put_off, question);
        return;
    }
    vec_each (child, &answer->children)
        if (!planner_transition(planner, child.owner->key))
            add_live_owner(planner, child.owner, child.inventory);
}

/* NULL if history does not show it, or has yet to be asked. */
static const Inventory *last_applied(Planner *planner, const Owner *owner) {
    const PlanAnswer *answer =
        planning_ask(planner->planning, (PlanQuestion){.kind = QUESTION_LAST_APPLIED, .owner = owner});
    return answer ? answer->inventory : NULL;
}

/* An owner that had no source to read still holds what it applied when it last had one. A chart's source is
 * often made by hand, so history is searched for a release only once its chart is in sight. */
static void recall_sourceless(Planner *planner, OwnerTransition *transition) {
    const Owner *owner = transition->before;
    if (!owner || !owner_lacks_source(owner) ||
        ((transition->after || owner->chart) && !view_builds(&transition->wanted)))
        return;
    const Inventory *applied = last_applied(planner, owner);
    if (applied && applied->objects.len)
        transition->listed = view_of(planner->arena, applied);
}

/* The owner as `other` has it in another cluster, only because the guess at its cluster has changed. */
static const Owner *in_other_cluster(const Fleet *own, const Fleet *other, const Owner *owner) {
    if (!owner->cluster_is_guessed || fleet_owner(other, owner))
        return NULL;
    vec_each (cluster, &other->clusters) {
        const Owner *same = cluster_find_owner(cluster, owner->key);
        if (same && same->cluster_is_guessed && !fleet_owner(own, same))
            return same;
    }
    return NULL;
}

static void add_new_owner(Planner *planner, const Owner *owner) {
    OwnerTransition *transition = transition_for(planner, owner);
    transition->after = owner;
    transition->wanted = view_of(planner->arena, owner->inventory);
}

void planner_pair_owners(Planner *planner) {
    const PlanInput *input = planner->planning->input;
    if (planner->clusters.before) {
        vec_each (owner, &planner->clusters.before->owners) {
            add_live_owner(planner, owner, owner->inventory);
            const Owner *elsewhere = in_other_cluster(input->before, input->after, owner);
            if (elsewhere)
                add_new_owner(planner, elsewhere);
        }
        vec_each (owner, &planner->clusters.before->owners)
            add_hidden_children(planner, owner);
    }
    if (planner->clusters.after)
        vec_each (owner, &planner->clusters.after->owners)
            if (!in_other_cluster(input->after, input->before, owner))
                add_new_owner(planner, owner);
    vec_each (entry, &planner->transitions)
        recall_sourceless(planner, entry.value);
}

OwnerTransition *planner_transition(const Planner *planner, const char *key) {
    return map_get(&planner->transitions, key);
}

OwnedObjects planner_live_copies(Planner *planner, const Owner *near, const char *key) {
    if (!planner->live_indexed)
        planner->live = owner_index_of(planner->arena, planner->clusters.before, NULL);
    planner->live_indexed = true;
    return owner_index_find(planner->arena, &planner->live, near, key);
}

Change *planner_add_change(Planner *planner, Change change) {
    Change *added = arena_copy(planner->arena, &change, sizeof change);
    const Owner *owner = change.to ? change.to : change.from;
    const Object *object = change.after ? change.after : change.before;
    bool local = owner_is_local(owner) && planner->clusters.after;
    added->cluster = local ? planner->clusters.after->name : owner->target;
    added->id = object->id;
    vec_push(planner->arena, &planner->changes, added);
    if (change.from)
        map_put(planner->arena, &planner_transition(planner, change.from->key)->changes, object->key, added);
    return added;
}

Change *planner_change_in_place(Planner *planner, OwnerTransition *transition, const Object *live) {
    Change *change = map_get(&transition->changes, live->key);
    const Object *copy = change ? NULL : transition_keeps(transition, live->key);
    if (!copy)
        return change;
    return planner_add_change(planner, (Change){.kind = CHANGE_UPDATED,
                                                .from = transition->before,
                                                .to = transition->after,
                                                .before = live,
                                                .after = copy});
}

void planner_add_uncertainty(Planner *planner, UncertaintyKind kind, const Owner *owner,
                             const Object *object) {
    vec_push(planner->arena, &planner->planning->plan->uncertainties, (Uncertainty){kind, owner, object});
}

static bool spec_differs(const OwnerTransition *transition) {
    return !transition->before || !transition->after ||
           !digest_eq(transition->before->definition->digest, transition->after->definition->digest);
}

/* Until the question is answered, the live inventory stands in. */
static InventoryView *render_old_spec(Planner *planner, OwnerTransition *transition) {
    if (!transition->lagged.inventory) {
        const PlanAnswer *answer = planning_ask(
            planner->planning, (PlanQuestion){.kind = QUESTION_OLD_SPEC, .owner = transition->before});
        transition->lagged =
            view_of(planner->arena, answer ? answer->inventory : transition->listed.inventory);
    }
    return &transition->lagged;
}

static bool same_inventory(const InventoryView *a, const InventoryView *b) {
    return a->inventory == b->inventory || digest_eq(a->inventory->digest, b->inventory->digest);
}

bool transition_can_lag(Planner *planner, OwnerTransition *transition) {
    if (!transition->before || !owner_is_controller(transition->before))
        return false;
    if (spec_differs(transition))
        return true;
    if (transition->listed.inventory == transition->wanted.inventory || transition->before->inputs.len == 0)
        return false;
    return !same_inventory(render_old_spec(planner, transition), &transition->wanted);
}

/* It asks now what each touched owner's old spec renders, so that the later steps seldom run twice. */
void planner_find_touched(Planner *planner) {
    vec_each (entry, &planner->transitions) {
        OwnerTransition *transition = entry.value;
        bool source_lags = transition_source_runs(planner, transition)->len > 0;
        if (!source_lags && !spec_differs(transition) &&
            same_inventory(&transition->listed, &transition->wanted) &&
            !transition_can_lag(planner, transition))
            continue;
        vec_push(planner->arena, &planner->touched, transition);
        order_old_run(planner, transition);
    }
}

bool transition_is_deleted(const OwnerTransition *transition) {
    return transition->removal && outcome_loses(transition->removal->outcome);
}

bool transition_was_failing(const OwnerTransition *transition) {
    return transition->before && transition->listed.inventory->state == INVENTORY_FAILED;
}

bool transition_was_dormant(const OwnerTransition *transition) {
    return transition_was_failing(transition) || (transition->before && transition->before->suspended);
}

InventoryView *transition_applied(Planner *planner, OwnerTransition *transition) {
    if (!transition_was_dormant(transition) || !owner_is_applied(transition->before))
        return &transition->listed;
    if (!transition->applied_asked) {
        transition->applied = view_of(planner->arena, last_applied(planner, transition->before));
        transition->applied_unknown = !transition->applied.inventory;
        transition->applied_asked = true;
    }
    return transition->applied_unknown ? &transition->listed : &transition->applied;
}

InventoryView *transition_lagged(Planner *planner, OwnerTransition *transition) {
    return transition_can_lag(planner, transition) ? render_old_spec(planner, transition)
                                                   : &transition->wanted;
}

ProtectionHistory transition_protection(Planner *planner, const OwnerTransition *transition,
                                        const Object *live) {
    if (!owner_ignored_marks(transition->before, live))
        return PROTECTION_WRITTEN;
    const PlanAnswer *answer = planning_ask(
        planner->planning,
        (PlanQuestion){.kind = QUESTION_PROTECTION, .owner = transition->before, .definition = live});
    return answer ? answer->protection : PROTECTION_UNKNOWN;
}

const Object *transition_keeps(OwnerTransition *transition, const char *key) {
    if (!transition->before || !transition->after ||
        !owners_share_target(transition->before, transition->after))
        return NULL;
    return view_find(&transition->wanted, key);
}
