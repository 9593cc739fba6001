/* The changes of one cluster, owner by owner: what arrives, what leaves, and with what outcome. */
#include "plan/order.h"
#include "plan/outcome.h"
#include "plan/source_runs.h"

/* An object that is new to an owner. It is a creation unless it has left another owner. */
typedef struct {
    OwnerTransition *transition;
    const Object *object;
    bool moved;
} NewObject;

typedef VEC(NewObject) NewObjects;

typedef struct {
    Planner *planner;
    Map arrivals; /* of NewObjects, by key */
} Moves;

/* What the new inventory is compared with. A failed inventory is not an empty one. */
static InventoryView *baseline(Planner *planner, OwnerTransition *transition) {
    return transition_was_failing(transition) ? transition_applied(planner, transition) : &transition->listed;
}

static void add_arrival(Moves *moves, OwnerTransition *transition, const Object *object) {
    Arena *arena = moves->planner->arena;
    NewObjects *arrivals = MAP_ENSURE(arena, &moves->arrivals, object->key, NewObjects);
    vec_push(arena, arrivals, (NewObject){transition, object, false});
}

static void find_arrivals(Moves *moves, OwnerTransition *transition) {
    Planner *planner = moves->planner;
    bool comparable = transition->before && owners_share_target(transition->before, transition->after);
    vec_each (object, &transition->after->inventory->objects) {
        const Object *old = comparable ? view_find(baseline(planner, transition), object->key) : NULL;
        if (!old)
            add_arrival(moves, transition, object);
        else if (!digest_eq(old->digest, object->digest))
            planner_change_in_place(planner, transition, old);
    }
}

static void find_new_owner(Moves *moves, Departure *departure) {
    NewObjects *arrivals = map_get(&moves->arrivals, departure->live->key);
    if (!arrivals)
        return;
    vec_each_ref (arrival, arrivals) {
        if (!owners_share_target(arrival->transition->after, departure->from->before))
            continue;
        arrival->moved = true;
        departure->to = arrival->transition;
        departure->copy = arrival->object;
        return;
    }
}

/* Whether `other`, applying its copy, replaces the marks that `owner` reads on the live object. */
static bool overwrites_marks(const Owner *other, const Object *copy, const Owner *owner) {
    return other->reconciler == owner->reconciler &&
           other->reconciler->on_arrival(other, copy) != ARRIVAL_REFUSES;
}

/* Looks at the other owners that list the object. False if one of them has already taken it from
 * a dormant owner, which then has nothing to lose. */
static bool check_other_copies(Planner *planner, Departure *departure) {
    const char *key = departure->live->key;
    OwnedObjects copies = planner_live_copies(planner, departure->from->before, key);
    vec_each (owned, &copies) {
        OwnerTransition *other = planner_transition(planner, owned.owner->key);
        if (other == departure->from || owned.object->marks & MARK_UNTRACKED)
            continue;
        const Object *applied = view_find(transition_applied(planner, other), key);
        if (applied && transition_was_dormant(departure->from) && !transition_was_dormant(other) &&
            owner_adopts(owned.owner, applied))
            return false;
        departure->shared |= applied != NULL;
        if (applied && overwrites_marks(owned.owner, applied, departure->from->before))
            departure->protection &= applied->marks;
        const Object *copy = departure->to ? NULL : transition_keeps(other, key);
        if (copy) {
            departure->to = other;
            departure->copy = copy;
        }
    }
    return true;
}

static bool stays_suspended(const OwnerTransition *transition) {
    return transition->before->suspended && transition->after && transition->after->suspended;
}

/* Whether the new owner's copy has the annotation against which the old one, staying, checks the live object.
 */
static bool brings_protection(Planner *planner, const Departure *departure) {
    const Reconciler *reconciler = departure->from->before->reconciler;
    if (!departure->from->after || !reconciler->hands_over)
        return false;
    const Node *annotations = node_at(object_manifest(departure->copy), "metadata.annotations");
    vec_each (field, node_fields(annotations))
        if (str_eq(str_format(planner->arena, "%s: %s", field.key, node_str(field.value, "")),
                   reconciler->protection))
            return true;
    return false;
}

/* A new owner that comes first writes its own marks. That matters if the old one prunes all the same. */
static Prediction predict_with_new_marks(Planner *planner, const Departure *departure) {
    Prediction prediction = predict_outcome(planner, departure);
    const Owner *from = departure->from->before, *to = departure->to ? departure->to->after : NULL;
    if (prediction.reason == REASON_NOT_YIELDED && brings_protection(planner, departure))
        return (Prediction){OUTCOME_RACE, REASON_MARK_ARRIVES};
    if (prediction.reason != REASON_PROTECTED || !to || (departure->live->marks & MARK_UNTRACKED) ||
        from->reconciler->yields_to(from, to) || !overwrites_marks(to, departure->copy, from) ||
        departure->copy->marks & MARK_NO_PRUNE)
        return prediction;
    Departure unmarked = *departure;
    unmarked.protection &= ~(unsigned)MARK_NO_PRUNE;
    return outcome_loses(predict_outcome(planner, &unmarked).outcome)
               ? (Prediction){OUTCOME_RACE, REASON_MARK_REPLACED}
               : prediction;
}

static Move move_of(const Departure *departure) {
    return (Move){.from = departure->from->before,
                  .from_later = departure->from->after,
                  .to = departure->to->after,
                  .to_is_new = !departure->to->before,
                  .live = departure->live,
                  .copy = departure->copy};
}

static bool may_undo_adoption(Planner *planner, const Move *move, bool pinned) {
    const Reconciler *reconciler = move->to->reconciler;
    return reconciler->may_undo_adoption && owner_adopts(move->to, move->copy) &&
           reconciler->may_undo_adoption(planner->arena, move, pinned);
}

/* An object that survives its old owner has yet to survive the new one. */
static Prediction after_arrival(Planner *planner, const Departure *departure, Prediction prediction) {
    if (prediction.outcome != OUTCOME_KEPT || !departure->to)
        return prediction;
    Move move = move_of(departure);
    if (move.copy->marks & MARK_RECREATED && !(move.live->marks & MARK_RECREATED))
        return (Prediction){OUTCOME_DELETED, REASON_NEW_RECREATES};
    return may_undo_adoption(planner, &move, false) ? (Prediction){OUTCOME_RACE, REASON_ADOPTION_UNDONE}
                                                    : prediction;
}

static Prediction predict(Planner *planner, const Departure *departure) {
    OwnerTransition *from = departure->from;
    if (!owner_is_applied(from->before))
        return (Prediction){departure->to ? OUTCOME_KEPT : OUTCOME_ORPHANED, REASON_UNMANAGED};
    if (stays_suspended(from)) {
        /* Later plans will not know the inventory of an owner that it drops, so it is judged now. */
        bool doomed = !departure->to && from->after->prune && reconciler_of_owner(departure->live->id) &&
                      (!(departure->protection & MARK_NO_PRUNE) ||
                       transition_protection(planner, from, departure->live) == PROTECTION_NOT_WRITTEN);
        return doomed ? (Prediction){OUTCOME_DELETED, REASON_ON_RESUME}
                      : (Prediction){OUTCOME_KEPT, REASON_SUSPENDED};
    }
    if (!view_find(transition_applied(planner, from), departure->live->key))
        return (Prediction){OUTCOME_KEPT, REASON_NEVER_APPLIED};
    Prediction prediction = after_arrival(planner, departure, predict_with_new_marks(planner, departure));
    if (prediction.outcome == OUTCOME_ORPHANED && !planner->clusters.after &&
        owner_is_controller(from->before))
        prediction.reason = REASON_RETIRED;
    return prediction;
}

static bool heeds_pin(const Reconciler *reconciler, const Move *move) {
    return reconciler->hands_over && !(reconciler->defeats_pin && reconciler->defeats_pin(move));
}

static bool can_be_pinned(Planner *planner, const Departure *departure) {
    Move move = move_of(departure);
    return heeds_pin(move.from->reconciler, &move) && heeds_pin(move.to->reconciler, &move) &&
           owner_is_local(move.from) && !(move.live->marks & MARK_NAME_UNKNOWN) &&
           !(move.copy->marks & MARK_UNTRACKED) &&
           move.to->reconciler->on_arrival(move.to, move.copy) != ARRIVAL_REFUSES &&
           !may_undo_adoption(planner, &move, true);
}

static void record(Planner *planner, const Departure *departure, Prediction prediction) {
    OwnerTransition *from = departure->from;
    Change *change = planner_add_change(planner, (Change){
                                                     .kind = departure->to ? CHANGE_MOVED : CHANGE_REMOVED,
                                                     .outcome = prediction.outcome,
                                                     .reason = prediction.reason,
                                                     .from = from->before,
                                                     .to = departure->to ? departure->to->after : NULL,
                                                     .before = departure->live,
                                                     .after = departure->copy,
                                                 });
    change->old_source = source_at_fault(planner, departure, prediction.reason);
    if (departure->to && outcome_loses(prediction.outcome) && can_be_pinned(planner, departure))
        vec_push(planner->arena, &change->pins, departure->live);
    if (!departure->to &&
        (prediction.reason == REASON_OWNER_DELETED || prediction.reason == REASON_OWNER_STAYS))
        change->cause = from->removed_with;
    if (prediction.reason == REASON_PROTECTED && !(departure->live->marks & MARK_UNTRACKED) &&
        ((departure->live->marks & MARKS_THAT_SKIP_APPLY) ||
         transition_protection(planner, from, departure->live) == PROTECTION_UNKNOWN))
        planner_add_uncertainty(planner, UNCERTAIN_PROTECTION, from->before, departure->live);
}

/* An object that its owner holds on both sides may still be pruned in between. */
static void check_gap(Planner *planner, Departure *departure) {
    OwnerTransition *transition = departure->from;
    if ((transition->before->suspended || !transition_can_lag(planner, transition)) &&
        transition_source_runs(planner, transition)->len == 0)
        return;
    departure->to = transition;
    Prediction prediction = predict_outcome(planner, departure);
    if (!outcome_loses(prediction.outcome))
        return;
    Change *change = planner_change_in_place(planner, transition, departure->live);
    change->outcome = prediction.outcome;
    change->reason = prediction.reason;
    change->old_source = source_at_fault(planner, departure, prediction.reason);
}

/* An owner that goes on applying an object, but drops it from its record, prunes it like any other. */
static void check_tracking(Planner *planner, const Departure *departure, const Object *copy) {
    OwnerTransition *transition = departure->from;
    if (!(copy->marks & MARK_UNTRACKED) || departure->protection & MARK_NO_PRUNE ||
        !transition->after->prune || transition->after->suspended)
        return;
    Change *change = planner_change_in_place(planner, transition, departure->live);
    change->outcome = OUTCOME_DELETED;
    change->reason = REASON_UNTRACKED;
}

/* An object that comes to be deleted before each apply loses its state at the first. */
static void check_recreation(Planner *planner, const Departure *departure, const Object *copy) {
    OwnerTransition *transition = departure->from;
    if (!(copy->marks & ~departure->live->marks & MARK_RECREATED))
        return;
    Change *change = planner_change_in_place(planner, transition, departure->live);
    change->outcome = OUTCOME_DELETED;
    change->reason = REASON_RECREATED;
}

/* Whether the new fleet shows that the owner no longer holds the object. */
static bool plainly_leaves(Planner *planner, OwnerTransition *transition, const Object *object) {
    if (!transition->after)
        return transition->removal || !transition->before->parent || !planner->clusters.after;
    return !owners_share_target(transition->before, transition->after) ||
           view_lacks(&transition->wanted, baseline(planner, transition), object);
}

static void follow(Moves *moves, OwnerTransition *transition, const Object *live) {
    Planner *planner = moves->planner;
    Departure departure = {.from = transition, .live = live, .protection = live->marks & MARK_PROTECTED};
    if (transition_keeps(transition, live->key)) {
        check_gap(planner, &departure);
        check_recreation(planner, &departure, transition_keeps(transition, live->key));
        check_tracking(planner, &departure, transition_keeps(transition, live->key));
        return;
    }
    if (map_has(&transition->changes, live->key)) /* a root's own definition is followed first */
        return;
    if (!plainly_leaves(planner, transition, live) && !outcome_loses(predict(planner, &departure).outcome)) {
        if (transition->after && transition->after->prune &&
            transition->after->inventory->state != INVENTORY_FAILED &&
            !(transition->after->chart && transition->after->inventory->state == INVENTORY_FOREIGN) &&
            !(departure.protection & MARK_NO_PRUNE))
            planner_add_uncertainty(planner, UNCERTAIN_HIDDEN, transition->after, live);
        return;
    }
    if (!check_other_copies(planner, &departure))
        return;
    if (!departure.to)
        find_new_owner(moves, &departure);
    record(planner, &departure, predict(planner, &departure));
}

/* Links an owner that is gone to the removal of its definition. Parents have been followed. */
static void find_removal(Moves *moves, OwnerTransition *transition) {
    Planner *planner = moves->planner;
    const Owner *owner = transition->before;
    OwnerTransition *holder = owner->parent ? planner_transition(planner, owner->parent->key) : transition;
    const Object *own = owner->parent ? NULL : view_find(&transition->listed, owner->definition->key);
    if (own)
        follow(moves, transition, own);
    const Change *removal = map_get(&holder->changes, owner->definition->key);
    if (!removal || removal->kind != CHANGE_REMOVED)
        return;
    transition->removal = removal;
    transition->removed_by = removal->cause ? holder->removed_by : holder;
    transition->removed_with = removal->cause ? removal->cause : removal->before;
}

static bool resumes(const OwnerTransition *transition) {
    return transition_was_dormant(transition) && transition->after && !transition->after->suspended &&
           view_builds(&transition->wanted);
}

static void find_departures(Moves *moves, OwnerTransition *transition) {
    Planner *planner = moves->planner;
    if (!transition->after)
        find_removal(moves, transition);
    InventoryView *applied =
        stays_suspended(transition) ? baseline(planner, transition) : transition_applied(planner, transition);
    vec_each (object, &applied->inventory->objects)
        follow(moves, transition, object);
    if (applied != &transition->listed)
        vec_each (object, &transition->listed.inventory->objects)
            if (!view_find(applied, object->key))
                follow(moves, transition, object);
    plan_leftovers(planner, transition);
    if (transition->applied_unknown && resumes(transition) && transition->after->prune)
        planner_add_uncertainty(planner, UNCERTAIN_HISTORY, transition->after, NULL);
}

/* Whether an object that is new to the inventory of a chart may have been in the cluster, unseen. */
static bool comes_into_sight(Planner *planner, OwnerTransition *transition, const Object *object) {
    const Owner *owner = transition->after;
    if (!transition->before)
        return owner->parent &&
               comes_into_sight(planner, planner_transition(planner, owner->parent->key), owner->definition);
    InventoryView *old = baseline(planner, transition);
    return transition->before->chart && !view_find(old, object->key) &&
           (old->inventory->state == INVENTORY_FOREIGN || view_may_hide(old, &transition->wanted, object));
}

static void record_creations(Moves *moves) {
    vec_each (entry, &moves->arrivals) {
        const NewObjects *arrivals = entry.value;
        vec_each (arrival, arrivals)
            if (!arrival.moved && !comes_into_sight(moves->planner, arrival.transition, arrival.object))
                planner_add_change(moves->planner, (Change){.kind = CHANGE_CREATED,
                                                            .to = arrival.transition->after,
                                                            .after = arrival.object});
    }
}

void plan_departures(Planner *planner) {
    Moves moves = {.planner = planner};
    vec_each (transition, &planner->touched) {
        vec_push(planner->arena, &planner->planning->plan->owners,
                 (OwnerPair){transition->before, transition->after});
        if (transition->after)
            find_arrivals(&moves, transition);
    }
    vec_each (transition, &planner->touched)
        if (transition->before)
            find_departures(&moves, transition);
    vec_each (transition, &planner->touched)
        plan_third_owner(planner, transition);
    record_creations(&moves);
}
