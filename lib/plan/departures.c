#include "plan/departures.h"

#include "plan/borrowing.h"
#include "plan/flux_order.h"
#include "plan/flux_table.h"
#include "plan/kpt_table.h"

/* An object that is new to an owner. It is a creation unless some departure finds its heir here. */
typedef struct {
    Tenure *tenure;
    const Object *object;
    bool inherited;
} Arrival;

typedef VEC(Arrival) Arrivals;

typedef struct {
    Planner *planner;
    Map arrivals; /* of Arrivals, by key */
} Traffic;

/* What the new inventory is compared with. A failed inventory is not an empty one. */
static View *baseline(Planner *planner, Tenure *tenure) {
    return tenure_was_failing(tenure) ? tenure_applied(planner, tenure) : &tenure->listed;
}

static void add_arrival(Traffic *traffic, Tenure *tenure, const Object *object) {
    Arena *arena = traffic->planner->arena;
    Arrivals *arrivals = MAP_ENSURE(arena, &traffic->arrivals, object->key, Arrivals);
    vec_push(arena, arrivals, (Arrival){tenure, object, false});
}

static void find_arrivals(Traffic *traffic, Tenure *tenure) {
    Planner *planner = traffic->planner;
    bool comparable = tenure->before && owners_share_target(tenure->before, tenure->after);
    vec_each (object, &tenure->after->inventory->objects) {
        const Object *old = comparable ? view_find(baseline(planner, tenure), object->key) : NULL;
        if (!old)
            add_arrival(traffic, tenure, object);
        else if (!digest_eq(old->digest, object->digest))
            planner_change_in_place(planner, tenure, old);
    }
}

static void inherit_by_arrival(Traffic *traffic, Departure *departure) {
    Arrivals *arrivals = map_get(&traffic->arrivals, departure->live->key);
    if (!arrivals)
        return;
    vec_each_ref (arrival, arrivals) {
        if (!owners_share_target(arrival->tenure->after, departure->from->before))
            continue;
        arrival->inherited = true;
        departure->heir = arrival->tenure;
        departure->copy = arrival->object;
        return;
    }
}

/* Looks at the other owners that list the object. False if one of them has already taken it from
 * a dormant owner, which then has nothing to lose. */
static bool weigh_other_holdings(Planner *planner, Departure *departure) {
    const char *key = departure->live->key;
    OwnedObjects holdings = planner_live_holdings(planner, departure->from->before, key);
    vec_each (holding, &holdings) {
        Tenure *other = planner_tenure(planner, holding.owner->name);
        if (other == departure->from)
            continue;
        const Object *applied = view_find(tenure_applied(planner, other), key);
        if (applied && tenure_was_dormant(departure->from) && !tenure_was_dormant(other) &&
            !flux_skips_apply(applied))
            return false;
        departure->shared |= applied != NULL;
        departure->pinned &= !applied || (applied->marks & MARK_PROTECTED);
        const Object *copy = departure->heir ? NULL : tenure_keeps(other, key);
        if (copy) {
            departure->heir = other;
            departure->copy = copy;
        }
    }
    return true;
}

static bool stays_suspended(const Tenure *tenure) {
    return tenure->before->suspended && tenure->after && tenure->after->suspended;
}

static Fate fate_of(Planner *planner, const Departure *departure) {
    Tenure *from = departure->from;
    if (from->before->kind == OWNER_KPT)
        return kpt_fate(departure);
    if (from->before->kind != OWNER_FLUX)
        return (Fate){departure->heir ? OUTCOME_KEPT : OUTCOME_ORPHANED, REASON_UNMANAGED};
    if (stays_suspended(from)) {
        /* Later plans will not know this Kustomization's inventory, so it is judged now. */
        bool doomed = !departure->heir && !departure->pinned && from->after->prune &&
                      identity_is(departure->live->id, GROUP_FLUX_KUSTOMIZE, "Kustomization");
        return doomed ? (Fate){OUTCOME_DELETED, REASON_ON_RESUME} : (Fate){OUTCOME_KEPT, REASON_SUSPENDED};
    }
    if (!view_find(tenure_applied(planner, from), departure->live->key))
        return (Fate){OUTCOME_KEPT, REASON_NEVER_APPLIED};
    if (departure->heir && departure->heir->after->kind == OWNER_KPT)
        return kpt_heir_fate(planner, departure);
    Fate fate = flux_fate(planner, departure);
    if (fate.outcome == OUTCOME_ORPHANED && !planner->clusters.after)
        fate.reason = REASON_RETIRED;
    return fate;
}

static bool can_be_pinned(const Departure *departure) {
    return departure->from->before->kind == OWNER_FLUX && owner_is_local(departure->from->before) &&
           departure->heir->after->kind == OWNER_FLUX && !(departure->live->marks & MARK_NAME_UNKNOWN);
}

static void record(Planner *planner, const Departure *departure, Fate fate) {
    Tenure *from = departure->from;
    Change *change = planner_add_change(planner, (Change){
                                                     .kind = departure->heir ? CHANGE_MOVED : CHANGE_REMOVED,
                                                     .outcome = fate.outcome,
                                                     .reason = fate.reason,
                                                     .from = from->before,
                                                     .to = departure->heir ? departure->heir->after : NULL,
                                                     .before = departure->live,
                                                     .after = departure->copy,
                                                 });
    if (departure->heir && outcome_loses(fate.outcome) && can_be_pinned(departure))
        vec_push(planner->arena, &change->pins, departure->live);
    if (!departure->heir && (fate.reason == REASON_OWNER_DELETED || fate.reason == REASON_OWNER_LINGERS))
        change->cause = from->ended_with;
    if (fate.reason == REASON_PINNED && flux_skips_apply(departure->live))
        planner_doubt(planner, UNCERTAIN_PROTECTION, from->before, departure->live);
}

/* An object that its owner holds on both sides may still be pruned in between. */
static void judge_lapse(Planner *planner, Departure *departure) {
    Tenure *tenure = departure->from;
    if (tenure->before->kind != OWNER_FLUX || tenure->before->suspended || !tenure_can_lag(planner, tenure))
        return;
    departure->heir = tenure;
    Fate fate = flux_fate(planner, departure);
    if (!outcome_loses(fate.outcome))
        return;
    Change *change = planner_change_in_place(planner, tenure, departure->live);
    change->outcome = fate.outcome;
    change->reason = fate.reason;
}

/* Whether the new fleet shows that the owner no longer holds the object. */
static bool plainly_leaves(Planner *planner, Tenure *tenure, const Object *object) {
    if (!tenure->after)
        return tenure->ending || !tenure->before->parent || !planner->clusters.after;
    return !owners_share_target(tenure->before, tenure->after) ||
           view_lacks(&tenure->wanted, baseline(planner, tenure), object);
}

static void follow(Traffic *traffic, Tenure *tenure, const Object *live) {
    Planner *planner = traffic->planner;
    Departure departure = {.from = tenure, .live = live, .pinned = live->marks & MARK_PROTECTED};
    if (tenure_keeps(tenure, live->key)) {
        judge_lapse(planner, &departure);
        return;
    }
    if (map_has(&tenure->changes, live->key)) /* a root's own definition is followed first */
        return;
    if (!plainly_leaves(planner, tenure, live) && !outcome_loses(fate_of(planner, &departure).outcome)) {
        if (tenure->after && tenure->after->prune && tenure->after->inventory->state != INVENTORY_FAILED &&
            !departure.pinned)
            planner_doubt(planner, UNCERTAIN_HIDDEN, tenure->after, live);
        return;
    }
    if (!weigh_other_holdings(planner, &departure))
        return;
    if (!departure.heir)
        inherit_by_arrival(traffic, &departure);
    record(planner, &departure, fate_of(planner, &departure));
}

/* Links an owner that is gone to the removal of its definition. Parents have been followed. */
static void find_ending(Traffic *traffic, Tenure *tenure) {
    Planner *planner = traffic->planner;
    const Owner *owner = tenure->before;
    Tenure *holder = owner->parent ? planner_tenure(planner, owner->parent->name) : tenure;
    const Object *own = owner->parent ? NULL : view_find(&tenure->listed, owner->definition->key);
    if (own)
        follow(traffic, tenure, own);
    const Change *removal = map_get(&holder->changes, owner->definition->key);
    if (!removal || removal->kind != CHANGE_REMOVED)
        return;
    tenure->ending = removal;
    tenure->ended_by = removal->cause ? holder->ended_by : holder;
    tenure->ended_with = removal->cause ? removal->cause : removal->before;
}

static bool wakes(const Tenure *tenure) {
    return tenure_was_dormant(tenure) && tenure->after && !tenure->after->suspended &&
           view_builds(&tenure->wanted);
}

static void find_departures(Traffic *traffic, Tenure *tenure) {
    Planner *planner = traffic->planner;
    if (!tenure->after)
        find_ending(traffic, tenure);
    View *applied = stays_suspended(tenure) ? baseline(planner, tenure) : tenure_applied(planner, tenure);
    vec_each (object, &applied->inventory->objects)
        follow(traffic, tenure, object);
    if (applied != &tenure->listed)
        vec_each (object, &tenure->listed.inventory->objects)
            if (!view_find(applied, object->key))
                follow(traffic, tenure, object);
    if (tenure->applied_unknown && wakes(tenure) && tenure->after->prune)
        planner_doubt(planner, UNCERTAIN_HISTORY, tenure->after, NULL);
}

static void record_creations(Traffic *traffic) {
    vec_each (entry, &traffic->arrivals) {
        const Arrivals *arrivals = entry.value;
        vec_each (arrival, arrivals)
            if (!arrival.inherited)
                planner_add_change(
                    traffic->planner,
                    (Change){.kind = CHANGE_CREATED, .to = arrival.tenure->after, .after = arrival.object});
    }
}

void plan_departures(Planner *planner) {
    Traffic traffic = {.planner = planner};
    VEC(Tenure *) touched = {0};
    vec_each (entry, &planner->tenures)
        if (tenure_differs(planner, entry.value))
            vec_push(planner->arena, &touched, entry.value);
    vec_each (tenure, &touched) {
        vec_push(planner->arena, &planner->plan->owners, (OwnerPair){tenure->before, tenure->after});
        if (tenure->after)
            find_arrivals(&traffic, tenure);
    }
    vec_each (tenure, &touched)
        if (tenure->before)
            find_departures(&traffic, tenure);
    vec_each (tenure, &touched)
        if (tenure->before)
            plan_borrowing(planner, tenure);
    record_creations(&traffic);
}
