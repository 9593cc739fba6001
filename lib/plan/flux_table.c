#include "plan/flux_table.h"

#include "plan/flux_order.h"

/* What each of an owner's two specs does with one of its objects when it meets the new files. */
typedef struct {
    const Object *old_copy; /* the old spec applies it once more */
    bool old_drops, old_prunes;
    bool new_prunes;
} Runs;

bool flux_finalizer_deletes(const Owner *owner) {
    return owner->kind == OWNER_FLUX && !owner->suspended &&
           (owner->deletion == DELETION_DELETE || (owner->deletion == DELETION_MIRROR_PRUNE && owner->prune));
}

bool flux_skips_apply(const Object *copy) {
    return copy->marks & MARKS_THAT_SKIP_APPLY;
}

/* Only its own run can change the spec of a root that applies itself. */
static bool old_spec_runs_first(Tenure *tenure) {
    if (!tenure->after)
        return !tenure->ending || !outcome_loses(tenure->ending->outcome) || !tenure->before->parent ||
               tenure->ending->reason == REASON_ON_RESUME;
    return !tenure->before->parent && view_find(&tenure->listed, tenure->before->definition->key);
}

static Runs runs_of(Planner *planner, Tenure *tenure, const Object *live) {
    Runs runs = {0};
    View *applied = tenure_applied(planner, tenure), *old = flux_old_run(planner, tenure);
    if (old) {
        runs.old_copy = view_find(old, live->key);
        runs.old_drops = view_lacks(old, applied, live);
        runs.old_prunes = runs.old_drops && tenure->before->prune;
    }
    const Owner *after = tenure->after;
    if (after && after->prune && !after->suspended && owners_share_target(tenure->before, after) &&
        !(runs.old_drops && old_spec_runs_first(tenure)))
        runs.new_prunes = view_lacks(&tenure->wanted, applied, live);
    return runs;
}

static Fate surviving(const Departure *departure, const Runs *runs) {
    const Tenure *from = departure->from;
    if (departure->heir == from)
        return (Fate){OUTCOME_NONE, REASON_NONE};
    if (!from->after && from->ending && from->ending->outcome == OUTCOME_KEPT && !runs->old_drops)
        return (Fate){OUTCOME_KEPT, REASON_SUSPENDED};
    if (!from->after) {
        bool deleted = from->ending && outcome_loses(from->ending->outcome);
        return (Fate){OUTCOME_ORPHANED, deleted ? REASON_OWNER_ORPHANS : REASON_OWNER_LINGERS};
    }
    if (!owners_share_target(from->before, from->after))
        return (Fate){OUTCOME_ORPHANED, REASON_RETARGETED};
    if (from->after->suspended)
        return (Fate){OUTCOME_KEPT, REASON_SUSPENDED};
    return (Fate){OUTCOME_ORPHANED, REASON_NO_PRUNE};
}

/* By the owner's pruning alone, if nobody takes the object over. */
static Fate pruning(const Departure *departure, const Runs *runs) {
    bool certain = runs->new_prunes || old_spec_runs_first(departure->from);
    if (runs->old_prunes && certain)
        return (Fate){OUTCOME_DELETED, departure->heir == departure->from ? REASON_OLD_SPEC : REASON_PRUNED};
    if (runs->old_prunes)
        return (Fate){OUTCOME_RACE, REASON_OLD_SPEC};
    if (runs->new_prunes && runs->old_drops)
        return (Fate){OUTCOME_RACE, REASON_PRUNE_ENABLED};
    if (runs->new_prunes)
        return (Fate){OUTCOME_DELETED, REASON_PRUNED};
    return surviving(departure, runs);
}

/* Whether the heir has the object whenever it is ready at the new revision. */
static bool heir_gains_at_once(Planner *planner, const Departure *departure) {
    View *old = flux_old_run(planner, departure->heir);
    if (!old)
        return !departure->heir->before || departure->heir->listed.inventory->state != INVENTORY_FOREIGN;
    const Object *copy = view_find(old, departure->live->key);
    return copy && !flux_skips_apply(copy) &&
           owners_share_target(departure->heir->before, departure->heir->after);
}

/* Whether each spec of `pruner` that prunes waits for the heir. */
static bool prunes_after_heir(Planner *planner, Tenure *pruner, const Runs *runs, Tenure *heir) {
    return (!runs->old_prunes || flux_waits_for(planner, pruner->before, heir)) &&
           (!runs->new_prunes || flux_waits_for(planner, pruner->after, heir));
}

static bool heir_waits(Planner *planner, const Departure *departure) {
    const Tenure *heir = departure->heir;
    return (!heir->before || flux_waits_for(planner, heir->before, departure->from)) &&
           flux_waits_for(planner, heir->after, departure->from);
}

static bool heir_is_new_descendant(const Departure *departure) {
    if (departure->heir->before)
        return false;
    for (const Owner *above = departure->heir->after->parent; above; above = above->parent)
        if (above == departure->from->after)
            return true;
    return false;
}

static Reason why_unordered(Planner *planner, const Departure *departure) {
    const Tenure *from = departure->from;
    if (flux_waits_for(planner, from->before, departure->heir) ||
        (from->after && flux_waits_for(planner, from->after, departure->heir)))
        return REASON_WAIT_IS_NEW;
    return flux_depends_on(from->before, departure->heir) ? REASON_WAIT_IS_BLIND : REASON_UNORDERED;
}

/* Pruning would take the object, with `alone` as the result. Does the heir come first? */
static Fate racing_the_pruner(Planner *planner, const Departure *departure, const Runs *runs, Fate alone) {
    const Tenure *heir = departure->heir;
    if (prunes_after_heir(planner, departure->from, runs, departure->heir)) {
        if (!heir_gains_at_once(planner, departure))
            return (Fate){OUTCOME_RACE, REASON_HEIR_OLD_SPEC};
        if (runs->old_copy)
            return (Fate){OUTCOME_RACE, REASON_RECLAIMED};
        return (Fate){OUTCOME_KEPT, REASON_ADOPTED_FIRST};
    }
    if (alone.outcome == OUTCOME_RACE)
        return alone;
    if (heir->after->suspended && (!heir->before || heir->before->suspended))
        return (Fate){OUTCOME_DELETED, REASON_HEIR_SUSPENDED};
    if (heir_waits(planner, departure))
        return (Fate){runs->old_copy ? OUTCOME_RACE : OUTCOME_DELETED, REASON_HEIR_WAITS};
    if (heir_is_new_descendant(departure))
        return (Fate){OUTCOME_DELETED, REASON_HEIR_IS_CHILD};
    return (Fate){OUTCOME_RACE, why_unordered(planner, departure)};
}

/* A finalizer ignores dependsOn, but the owner that sets it off applies before it prunes. */
static bool adopted_before_deletion(Planner *planner, const Departure *departure) {
    Tenure *pruner = departure->from->ended_by;
    if (!pruner->after)
        return false;
    Runs runs = runs_of(planner, pruner, departure->from->ended_with);
    if (pruner == departure->heir)
        return !runs.old_prunes || heir_gains_at_once(planner, departure);
    return (runs.old_prunes || runs.new_prunes) &&
           prunes_after_heir(planner, pruner, &runs, departure->heir) &&
           heir_gains_at_once(planner, departure);
}

static Fate racing_the_finalizer(Planner *planner, const Departure *departure, const Runs *runs, Fate alone) {
    if (adopted_before_deletion(planner, departure))
        return runs->old_copy ? (Fate){OUTCOME_RACE, REASON_RECLAIMED}
                              : (Fate){OUTCOME_KEPT, REASON_ADOPTED_FIRST};
    if (departure->heir->after->suspended && (!departure->heir->before || departure->heir->before->suspended))
        return (Fate){alone.outcome, REASON_HEIR_SUSPENDED};
    if (!departure->heir->before)
        return (Fate){alone.outcome, REASON_OWNER_REPLACED};
    return (Fate){OUTCOME_RACE, REASON_OWNER_DELETED};
}

typedef Fate (*Contest)(Planner *, const Departure *, const Runs *, Fate alone);

static Fate with_heir(Planner *planner, const Departure *departure, const Runs *runs, Fate alone,
                      Contest contest) {
    if (!departure->heir || departure->heir == departure->from)
        return alone;
    if (!outcome_loses(alone.outcome))
        return (Fate){OUTCOME_KEPT, alone.reason};
    if (departure->shared)
        return (Fate){OUTCOME_RACE, REASON_SHARED};
    if (flux_skips_apply(departure->copy))
        return (Fate){alone.outcome, REASON_NOT_ADOPTED};
    return contest(planner, departure, runs, alone);
}

static Fate unpinned(Planner *planner, const Departure *departure, const Runs *runs) {
    const Tenure *from = departure->from;
    Fate pruned = with_heir(planner, departure, runs, pruning(departure, runs), racing_the_pruner);
    if (!from->ending || !outcome_loses(from->ending->outcome) || !flux_finalizer_deletes(from->before))
        return pruned;
    Fate alone = {from->ending->outcome, REASON_OWNER_DELETED};
    Fate finalized = with_heir(planner, departure, runs, alone, racing_the_finalizer);
    return finalized.outcome >= pruned.outcome ? finalized : pruned;
}

Fate flux_fate(Planner *planner, const Departure *departure) {
    Runs runs = runs_of(planner, departure->from, departure->live);
    Fate fate = unpinned(planner, departure, &runs);
    if (!outcome_loses(fate.outcome))
        return fate;
    /* The old spec's last apply takes the pin off if the new file has none. */
    if (departure->pinned &&
        (!runs.old_copy || (runs.old_copy->marks & MARK_PROTECTED) || flux_skips_apply(runs.old_copy))) {
        if (departure->heir == departure->from)
            return (Fate){OUTCOME_NONE, REASON_NONE};
        return (Fate){departure->heir ? OUTCOME_KEPT : OUTCOME_ORPHANED, REASON_PINNED};
    }
    /* These marks stop pruning only on the live object, and Flux never writes them there. */
    if (departure->live->marks & MARK_NOT_APPLIED)
        return (Fate){OUTCOME_RACE, REASON_MARK_NOT_LIVE};
    return fate;
}
