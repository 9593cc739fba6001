/* The planner's working state for one cluster. Only lib/plan and the reconcilers
 * include this.
 *
 * A push is not one step in the cluster. Each owner meets the new files on its own, perhaps first
 * with the spec that it had, so an owner has up to three inventories that matter: what it applied,
 * what its old spec makes of the new files, and what its new spec makes of them.
 *
 * For example, a push renames the directory a/ to b/ and sets the owner's path to b/. If the owner
 * runs before its parent has given it the new spec, it builds a/, and prunes whatever is missing there. */
#pragma once

#include "plan/questions.h"
#include "plan/view.h"

typedef struct OwnerTransition OwnerTransition;

/* An owner meeting the new files through the old spec of a source. See plan/source_runs.h. */
typedef struct {
    const Owner *spec;    /* either side of the owner */
    const Object *source; /* the live definition that is at fault */
    InventoryView view;
    bool same_revision; /* nothing that waits for a revision tells it from the run with the new source */
    bool certain;       /* only this run can bring the source its new spec */
} SourceRun;

typedef VEC(SourceRun) SourceRuns;

/* One owner across the push. */
struct OwnerTransition {
    const Owner *before, *after;   /* one may be NULL */
    InventoryView listed, wanted;  /* what it renders on each side */
    InventoryView applied, lagged; /* filled on demand: see transition_applied and transition_lagged */
    bool applied_asked, applied_unknown;
    Map changes; /* of Change, by key: for its live objects */

    /* For an owner that is not in the new fleet: the removal of its definition, or NULL if that is
     * merely out of sight; and the owner whose pruning starts the cascade, with what it prunes. */
    const Change *removal;
    OwnerTransition *removed_by;
    const Object *removed_with;

    bool old_run_known; /* see order_old_run */
    InventoryView *old_run;
    bool source_runs_known; /* see transition_source_runs */
    SourceRuns source_runs;
    Map waits; /* for owners that may wait for this one: whether they do */
};

struct Planner {
    Arena *arena;
    Planning *planning;
    ClusterPair clusters;
    Map transitions; /* by Owner.key: those of the old cluster first, parents before children */
    VEC(OwnerTransition *) touched; /* those that the push changes */
    VEC(Change *) changes;
    OwnerIndex live; /* see planner_live_copies */
    bool live_indexed;
};

/* The steps, in their order. */
void planner_pair_owners(Planner *planner);
void planner_find_touched(Planner *planner);
/* What arrives at each touched owner, what leaves it, and with what outcome. */
void plan_departures(Planner *planner);
/* What an owner's old spec may do to objects that are not its own, once all departures are known. */
void plan_third_owner(Planner *planner, OwnerTransition *transition);
/* What an owner deletes now of the objects that it dropped in earlier pushes. */
void plan_leftovers(Planner *planner, OwnerTransition *transition);
/* What is deleted with each lost object. */
void plan_cascades(Planner *planner);
/* The removals and creations that are plainly one thing under two names. */
void plan_renames(Planner *planner);

/* The owner with that Owner.key, which is also the key of its definition; or NULL. */
OwnerTransition *planner_transition(const Planner *planner, const char *key);
/* The old fleet's copies of an object, in the cluster that `near` applies to. */
OwnedObjects planner_live_copies(Planner *planner, const Owner *near, const char *key);
/* Records a change, also under the owner that the object leaves. */
Change *planner_add_change(Planner *planner, Change change);
/* The change of a live object. One that stays with its owner untouched is added as an update. */
Change *planner_change_in_place(Planner *planner, OwnerTransition *transition, const Object *live);
void planner_add_uncertainty(Planner *planner, UncertaintyKind kind, const Owner *owner,
                             const Object *object);

/* Whether the old spec, or the old values of its inputs, can make something else of the new files. */
bool transition_can_lag(Planner *planner, OwnerTransition *transition);
/* Whether the owner was suspended or failing, so that the old commit does not say what it holds. */
bool transition_was_dormant(const OwnerTransition *transition);
bool transition_was_failing(const OwnerTransition *transition);
/* Whether the push deletes the owner, or may. */
bool transition_is_deleted(const OwnerTransition *transition);
/* What the owner holds in the cluster; what it lists if history does not show that. */
InventoryView *transition_applied(Planner *planner, OwnerTransition *transition);
/* What the old spec and inputs make of the new files. */
InventoryView *transition_lagged(Planner *planner, OwnerTransition *transition);
/* Whether the live object has the protection that the owner's copy of it shows. */
ProtectionHistory transition_protection(Planner *planner, const OwnerTransition *transition,
                                        const Object *live);
/* The new inventory's copy of a live object, if that goes to the same cluster; or NULL. */
const Object *transition_keeps(OwnerTransition *transition, const char *key);
