#include "plan/outcome.h"

#include "plan/order.h"
#include "plan/source_runs.h"

/* What each of an owner's two specs does with one of its objects when it meets the new files. */
typedef struct {
    const Object *old_copy; /* the old spec applies it once more */
    bool old_drops, old_prunes;
    bool new_prunes;
} OwnerRuns;

bool owner_adopts(const Owner *owner, const Object *copy) {
    return owner->reconciler->on_arrival(owner, copy) == ARRIVAL_ADOPTS;
}

/* Only its own run can change the spec of a root that applies itself. */
static bool old_spec_runs_first(OwnerTransition *transition) {
    if (!transition->after)
        return !transition_is_deleted(transition) || !transition->before->parent ||
               transition->removal->reason == REASON_ON_RESUME;
    return !transition->before->parent && view_find(&transition->listed, transition->before->definition->key);
}

static bool stops_as_empty(const Owner *spec, const InventoryView *run) {
    return spec->refuses_empty && run->inventory->state == INVENTORY_WHOLE &&
           run->inventory->objects.len == 0;
}

static OwnerRuns runs_of(Planner *planner, OwnerTransition *transition, const Object *live) {
    OwnerRuns runs = {0};
    InventoryView *applied = transition_applied(planner, transition),
                  *old = order_old_run(planner, transition);
    if (old) {
        runs.old_copy = view_find(old, live->key);
        runs.old_drops = view_lacks(old, applied, live);
        runs.old_prunes =
            runs.old_drops && transition->before->prune && !stops_as_empty(transition->before, old);
    }
    const Owner *after = transition->after;
    if (after && after->prune && !after->suspended && owners_share_target(transition->before, after) &&
        !stops_as_empty(after, &transition->wanted) &&
        !(runs.old_drops && old_spec_runs_first(transition) &&
          !transition->before->reconciler->keeps_leftovers))
        runs.new_prunes = view_lacks(&transition->wanted, applied, live);
    return runs;
}

static Prediction surviving(const Departure *departure, const OwnerRuns *runs) {
    const OwnerTransition *from = departure->from;
    if (departure->to == from)
        return (Prediction){OUTCOME_NONE, REASON_NONE};
    if (!from->after && from->removal && from->removal->outcome == OUTCOME_KEPT && !runs->old_drops)
        return (Prediction){OUTCOME_KEPT, REASON_SUSPENDED};
    if (!from->after)
        return (Prediction){OUTCOME_ORPHANED,
                            transition_is_deleted(from) ? REASON_OWNER_ORPHANS : REASON_OWNER_STAYS};
    if (!owners_share_target(from->before, from->after))
        return (Prediction){OUTCOME_ORPHANED, REASON_RETARGETED};
    if (from->after->suspended)
        return (Prediction){OUTCOME_KEPT, REASON_SUSPENDED};
    bool left_empty = from->after->prune && stops_as_empty(from->after, &from->wanted);
    return (Prediction){OUTCOME_ORPHANED, left_empty ? REASON_LEFT_EMPTY : REASON_NO_PRUNE};
}

/* By the owner's pruning alone, if nobody takes the object over. */
static Prediction pruning(const Departure *departure, const OwnerRuns *runs) {
    bool certain = runs->new_prunes || old_spec_runs_first(departure->from);
    if (runs->old_prunes && certain)
        return (Prediction){OUTCOME_DELETED,
                            departure->to == departure->from ? REASON_OLD_SPEC : REASON_PRUNED};
    if (runs->old_prunes)
        return (Prediction){OUTCOME_RACE, REASON_OLD_SPEC};
    if (runs->new_prunes && runs->old_drops && !departure->from->before->reconciler->keeps_leftovers)
        return (Prediction){OUTCOME_RACE, REASON_PRUNE_ENABLED};
    if (runs->new_prunes)
        return (Prediction){OUTCOME_DELETED, REASON_PRUNED};
    return surviving(departure, runs);
}

static bool run_adopts(SourceRun *run, const Object *live) {
    const Object *copy = view_find(&run->view, live->key);
    return copy && owner_adopts(run->spec, copy);
}

/* A run through an old source after which the new owner is ready without the object, or NULL. With
 * `same_revision`, only one at the revision that the new source has too. */
static const SourceRun *run_without_gain(Planner *planner, const Departure *departure, bool same_revision) {
    vec_each_ref (run, transition_source_runs(planner, departure->to))
        if ((run->same_revision || !same_revision) && !run_adopts(run, departure->live))
            return run;
    return NULL;
}

/* One such run in which the old owner takes the object back, or NULL. */
static const SourceRun *run_taking_back(Planner *planner, const Departure *departure) {
    vec_each_ref (run, transition_source_runs(planner, departure->from))
        if (run->same_revision && run_adopts(run, departure->live))
            return run;
    return NULL;
}

/* A run that defeats a wait for the new revision, or NULL. */
static const SourceRun *run_within_revision(Planner *planner, const Departure *departure) {
    const SourceRun *run = run_without_gain(planner, departure, true);
    return run ? run : run_taking_back(planner, departure);
}

/* Whether the new owner has the object whenever it is ready at the new revision. */
static bool new_owner_gains_at_once(Planner *planner, const Departure *departure) {
    if (run_without_gain(planner, departure, true))
        return false;
    InventoryView *old = order_old_run(planner, departure->to);
    if (!old)
        return !departure->to->before || departure->to->listed.inventory->state != INVENTORY_FOREIGN;
    const Object *copy = view_find(old, departure->live->key);
    return copy && owner_adopts(departure->to->before, copy) &&
           owners_share_target(departure->to->before, departure->to->after);
}

/* Whether each spec of `pruner` that prunes waits for the new owner. */
static bool prunes_after(Planner *planner, OwnerTransition *pruner, const OwnerRuns *runs,
                         OwnerTransition *to) {
    return (!runs->old_prunes || order_waits_for(planner, pruner->before, to)) &&
           (!runs->new_prunes || order_waits_for(planner, pruner->after, to));
}

static bool new_owner_waits(Planner *planner, const Departure *departure) {
    const OwnerTransition *to = departure->to;
    return (!to->before || order_waits_for(planner, to->before, departure->from)) &&
           order_waits_for(planner, to->after, departure->from);
}

static bool new_owner_is_new_descendant(const Departure *departure) {
    if (departure->to->before)
        return false;
    for (const Owner *above = departure->to->after->parent; above; above = above->parent)
        if (above == departure->from->after)
            return true;
    return false;
}

static Reason why_unordered(Planner *planner, const Departure *departure) {
    const OwnerTransition *from = departure->from;
    if (order_waits_for(planner, from->before, departure->to) ||
        (from->after && order_waits_for(planner, from->after, departure->to)))
        return REASON_WAIT_IS_NEW;
    return order_depends_on(from->before, departure->to) ? REASON_ANY_REVISION : REASON_UNORDERED;
}

/* Pruning would take the object, with `alone` as the result. Does the new owner come first? */
static Prediction racing_the_pruner(Planner *planner, const Departure *departure, const OwnerRuns *runs,
                                    Prediction alone) {
    const OwnerTransition *to = departure->to;
    if (prunes_after(planner, departure->from, runs, departure->to)) {
        if (run_within_revision(planner, departure))
            return (Prediction){OUTCOME_RACE, REASON_SAME_REVISION};
        if (!new_owner_gains_at_once(planner, departure))
            return (Prediction){OUTCOME_RACE, REASON_NEW_OLD_SPEC};
        if (runs->old_copy)
            return (Prediction){OUTCOME_RACE, REASON_TAKEN_BACK};
        return (Prediction){OUTCOME_KEPT, REASON_ADOPTED_FIRST};
    }
    if (alone.outcome == OUTCOME_RACE)
        return alone;
    if (to->after->suspended && (!to->before || to->before->suspended))
        return (Prediction){OUTCOME_DELETED, REASON_NEW_SUSPENDED};
    if (new_owner_waits(planner, departure))
        return (Prediction){runs->old_copy || run_taking_back(planner, departure) ? OUTCOME_RACE
                                                                                  : OUTCOME_DELETED,
                            REASON_NEW_WAITS};
    if (new_owner_is_new_descendant(departure))
        return (Prediction){OUTCOME_DELETED, REASON_NEW_IS_CHILD};
    return (Prediction){OUTCOME_RACE, why_unordered(planner, departure)};
}

/* A deletion waits for no dependency, but the owner that starts it applies before it prunes. */
static bool adopted_before_deletion(Planner *planner, const Departure *departure) {
    OwnerTransition *pruner = departure->from->removed_by;
    if (!pruner->after)
        return false;
    OwnerRuns runs = runs_of(planner, pruner, departure->from->removed_with);
    if (pruner == departure->to)
        return !pruner->after->reconciler->prunes_first &&
               (!runs.old_prunes || new_owner_gains_at_once(planner, departure));
    return (runs.old_prunes || runs.new_prunes) && prunes_after(planner, pruner, &runs, departure->to) &&
           new_owner_gains_at_once(planner, departure);
}

static Prediction racing_the_deletion(Planner *planner, const Departure *departure, const OwnerRuns *runs,
                                      Prediction alone) {
    if (adopted_before_deletion(planner, departure))
        return runs->old_copy || run_taking_back(planner, departure)
                   ? (Prediction){OUTCOME_RACE, REASON_TAKEN_BACK}
                   : (Prediction){OUTCOME_KEPT, REASON_ADOPTED_FIRST};
    if (departure->to->after->suspended && (!departure->to->before || departure->to->before->suspended))
        return (Prediction){alone.outcome, REASON_NEW_SUSPENDED};
    if (!departure->to->before)
        return (Prediction){alone.outcome, REASON_OWNER_REPLACED};
    return (Prediction){OUTCOME_RACE, REASON_OWNER_DELETED};
}

typedef Prediction (*Race)(Planner *, const Departure *, const OwnerRuns *, Prediction alone);

/* `alone` is the result if no other owner takes the object. */
static Prediction with_new_owner(Planner *planner, const Departure *departure, const OwnerRuns *runs,
                                 Prediction alone, Race race) {
    if (!departure->to || departure->to == departure->from)
        return alone;
    if (!outcome_loses(alone.outcome))
        return (Prediction){OUTCOME_KEPT, alone.reason};
    const Owner *from = departure->from->before, *to = departure->to->after;
    OnArrival arrival = to->reconciler->on_arrival(to, departure->copy);
    bool yields = from->reconciler->yields_to(from, to);
    if (departure->shared && yields)
        return (Prediction){OUTCOME_RACE, REASON_SHARED};
    if (arrival == ARRIVAL_WAITS)
        return (Prediction){alone.outcome, REASON_NEW_MANUAL};
    if (arrival != ARRIVAL_ADOPTS)
        return (Prediction){alone.outcome, arrival == ARRIVAL_SKIPS ? REASON_NOT_ADOPTED : REASON_REFUSED};
    return yields ? race(planner, departure, runs, alone) : (Prediction){alone.outcome, REASON_NOT_YIELDED};
}

static bool run_prunes(Planner *planner, const Departure *departure, SourceRun *run) {
    return run->spec->prune && owners_share_target(departure->from->before, run->spec) &&
           view_lacks(&run->view, transition_applied(planner, departure->from), departure->live);
}

/* Whether the run waits for a new owner that has the object by then, whichever sources it has met. */
static bool run_comes_second(Planner *planner, const Departure *departure, const SourceRun *run) {
    OwnerTransition *to = departure->to;
    if (!to || to == departure->from || departure->shared)
        return false;
    return run->spec->reconciler->yields_to(run->spec, to->after) &&
           owner_adopts(to->after, departure->copy) && order_waits_for(planner, run->spec, to) &&
           new_owner_gains_at_once(planner, departure) && !run_without_gain(planner, departure, false);
}

/* The worst run through an old source that prunes the object, or NULL. */
static const SourceRun *run_that_deletes(Planner *planner, const Departure *departure) {
    const SourceRun *worst = NULL;
    vec_each_ref (run, transition_source_runs(planner, departure->from))
        if ((!worst || (run->certain && !worst->certain)) && run_prunes(planner, departure, run) &&
            !run_comes_second(planner, departure, run))
            worst = run;
    return worst;
}

static Prediction by_pruning(Planner *planner, const Departure *departure, const OwnerRuns *runs) {
    Prediction pruned = with_new_owner(planner, departure, runs, pruning(departure, runs), racing_the_pruner);
    const SourceRun *run = outcome_loses(pruned.outcome) ? NULL : run_that_deletes(planner, departure);
    if (!run)
        return pruned;
    bool certain = run->certain && departure->to == departure->from;
    return (Prediction){certain ? OUTCOME_DELETED : OUTCOME_RACE, REASON_OLD_SOURCE};
}

const Object *source_at_fault(Planner *planner, const Departure *departure, Reason reason) {
    if (reason == REASON_OLD_SOURCE)
        return run_that_deletes(planner, departure)->source;
    return reason == REASON_SAME_REVISION ? run_within_revision(planner, departure)->source : NULL;
}

static bool takes_mark_off(const Object *copy, unsigned mark) {
    return copy && !(copy->marks & (mark | MARKS_THAT_SKIP_APPLY));
}

/* Whether the object still has `mark` when it would be deleted. A last apply with an old spec takes the
 * mark off if the new file has none. */
static bool stays_marked(Planner *planner, const Departure *departure, const OwnerRuns *runs, unsigned mark) {
    vec_each_ref (run, transition_source_runs(planner, departure->from))
        if (takes_mark_off(view_find(&run->view, departure->live->key), mark))
            return false;
    return (departure->protection & mark) && !takes_mark_off(runs->old_copy, mark);
}

static Prediction by_deletion(Planner *planner, const Departure *departure, const OwnerRuns *runs) {
    const OwnerTransition *from = departure->from;
    if (!transition_is_deleted(from) || !from->before->cascades)
        return (Prediction){OUTCOME_NONE, REASON_NONE};
    Prediction alone = {from->removal->outcome, REASON_OWNER_DELETED};
    return with_new_owner(planner, departure, runs, alone, racing_the_deletion);
}

static Prediction worse_of(Prediction pruned, Prediction deleted) {
    return deleted.outcome != OUTCOME_NONE && deleted.outcome >= pruned.outcome ? deleted : pruned;
}

static Prediction by_specs_and_marks(Planner *planner, const Departure *departure) {
    OwnerRuns runs = runs_of(planner, departure->from, departure->live);
    Prediction pruned = by_pruning(planner, departure, &runs);
    Prediction deleted = by_deletion(planner, departure, &runs), worst = worse_of(pruned, deleted);
    if (!outcome_loses(worst.outcome))
        return worst;
    if (transition_protection(planner, departure->from, departure->live) == PROTECTION_NOT_WRITTEN)
        return (Prediction){worst.outcome, REASON_MARK_IGNORED};
    const Prediction none = {OUTCOME_NONE, REASON_NONE};
    worst = worse_of(stays_marked(planner, departure, &runs, MARK_NO_PRUNE) ? none : pruned,
                     stays_marked(planner, departure, &runs, MARK_NO_CASCADE) ? none : deleted);
    if (!outcome_loses(worst.outcome))
        return departure->to == departure->from
                   ? none
                   : (Prediction){departure->to ? OUTCOME_KEPT : OUTCOME_ORPHANED, REASON_PROTECTED};
    /* This mark stops deletion only on the live object, and its owner never writes it there. */
    return departure->live->marks & MARK_NOT_APPLIED ? (Prediction){OUTCOME_RACE, REASON_MARK_NOT_LIVE}
                                                     : worst;
}

Prediction predict_outcome(Planner *planner, const Departure *departure) {
    Prediction prediction = by_specs_and_marks(planner, departure);
    const Owner *owner = departure->from->before;
    Reason spared = prediction.outcome >= OUTCOME_ORPHANED && owner->reconciler->spares
                        ? owner->reconciler->spares(planner, owner, departure->live)
                        : REASON_NONE;
    if (spared == REASON_NONE)
        return prediction;
    if (departure->to == departure->from)
        return (Prediction){OUTCOME_NONE, REASON_NONE};
    bool left_behind = (spared == REASON_IN_USE || spared == REASON_OWNER_ORPHANS) && !departure->to;
    return (Prediction){left_behind ? OUTCOME_ORPHANED : OUTCOME_KEPT, spared};
}
