/* The planner's working state for one cluster. Only lib/plan includes this.
 *
 * A push is not one step in the cluster. Each owner meets the new files on its own, perhaps first
 * with the spec that it had, so an owner has up to three inventories that matter: what it applied,
 * what its old spec makes of the new files, and what its new spec makes of them. */
#pragma once

#include "model/owner_index.h"
#include "plan/view.h"

typedef struct Tenure Tenure;

/* One owner across the push. */
struct Tenure {
    const Owner *before, *after; /* one may be NULL */
    View listed, wanted;         /* what it renders on each side */
    View applied, crossed;       /* filled on demand: see tenure_applied and tenure_crossed */
    bool applied_asked, applied_unknown;
    Map changes; /* of Change, by key: for its live objects */

    /* For an owner that is not in the new fleet: the removal of its definition, or NULL if that is
     * merely out of sight; and the owner whose pruning starts the cascade, with what it prunes. */
    const Change *ending;
    Tenure *ended_by;
    const Object *ended_with;

    bool old_run_known; /* see flux_old_run */
    View *old_run;
    Map waits; /* for owners that may wait for this one: whether they do */
};

typedef struct {
    Arena *arena;
    const PlanInput *input;
    Plan *plan;
    ClusterPair clusters;
    Map tenures; /* by name: those of the old cluster first, parents before children */
    VEC(Change *) changes;
    OwnerIndex live; /* see planner_live_holdings */
    bool live_indexed;
} Planner;

/* An object that its owner may stop holding. */
typedef struct {
    Tenure *from;
    const Object *live;
    Tenure *heir;       /* who holds it afterwards: NULL if nobody, and `from` if it only lapses on the way */
    const Object *copy; /* the heir's */
    bool shared;        /* another owner held it too */
    bool pinned;        /* every live copy is marked against pruning */
} Departure;

typedef struct {
    Outcome outcome;
    Reason reason;
} Fate;

void planner_add_tenures(Planner *planner);
Tenure *planner_tenure(const Planner *planner, const char *name);
/* The name of the owner that a Kustomization defines. */
const char *planner_owner_name(const Planner *planner, const Object *definition);
/* Who lists `key` in the old fleet, in the cluster that `near` applies to. */
OwnedObjects planner_live_holdings(Planner *planner, const Owner *near, const char *key);
/* Records a change under the tenures that it concerns. */
Change *planner_add_change(Planner *planner, Change change);
/* The change of an object that stays with its owner, which is added if the object is untouched. */
Change *planner_change_in_place(Planner *planner, Tenure *tenure, const Object *live);
void planner_doubt(Planner *planner, UncertaintyKind kind, const Owner *owner, const Object *object);

/* Whether its old spec, or the old values of its variables, can make another thing of the new files. */
bool tenure_can_lag(Planner *planner, Tenure *tenure);
bool tenure_differs(Planner *planner, Tenure *tenure);
/* Whether it was suspended or failing, so that git does not say what it holds. */
bool tenure_was_dormant(const Tenure *tenure);
bool tenure_was_failing(const Tenure *tenure);
/* The entries of the live spec's postBuild.substituteFrom. */
const Nodes *tenure_variable_sources(const Tenure *tenure);
/* What it holds in the cluster; what it lists if history does not show that. */
View *tenure_applied(Planner *planner, Tenure *tenure);
/* What its old spec and variables make of the new files. */
View *tenure_crossed(Planner *planner, Tenure *tenure);
/* The new inventory's copy of a live object, if that goes to the same cluster. */
const Object *tenure_keeps(Tenure *tenure, const char *key);
