/* The plan: what becomes of each object when Flux goes from one fleet to another. A pure function
 * of its input. */
#pragma once

#include "object/fleet.h"

typedef enum { CHANGE_CREATED, CHANGE_UPDATED, CHANGE_MOVED, CHANGE_REMOVED } ChangeKind;

/* From best to worst. Creations and updates have none. */
typedef enum { OUTCOME_NONE, OUTCOME_KEPT, OUTCOME_ORPHANED, OUTCOME_RACE, OUTCOME_DELETED } Outcome;

/* Indexed by the enums above, and NULL-terminated. OUTCOME_NONE is "". */
extern const char *const change_names[];
extern const char *const outcome_names[];

typedef struct {
    ChangeKind kind;
    Outcome outcome;
    const char *cluster; /* the owner's target */
    Identity id;
    const Owner *from, *to;       /* `from` is NULL if created, `to` if removed */
    const Object *before, *after; /* likewise */
    /* The live objects that, pinned against pruning, make a move's outcome kept. None if it is
     * kept anyway, or if no pin can save it. */
    Objects pins;
} Change;

typedef VEC(Change) Changes;

typedef struct {
    const Fleet *before, *after;
    /* What an owner of `before` renders from the files of `after`. Never returns NULL. */
    const Inventory *(*crossed)(void *context, const Owner *owner);
    /* What a suspended or failing owner of `before` last applied; NULL if history does not show. */
    const Inventory *(*held)(void *context, const Owner *owner);
    void *context;
} PlanInput;

typedef struct {
    const Fleet *before, *after;
    Changes changes; /* by cluster, then identity */
} Plan;

const Plan *plan_make(Arena *arena, const PlanInput *input);

/* The changes of `earlier`, a plan from a commit that Flux may still be running, that lose an
 * object which `accepted`, the plan from the live commit to the same fleet, does not. */
Changes plan_regressions(Arena *arena, const Plan *accepted, const Plan *earlier);
