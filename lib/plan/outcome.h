/* The move table: what becomes of an object that leaves an owner.
 *
 * One rule lies behind every row. The object is deleted if its old owner, pruning or being deleted,
 * finds it unprotected and not yet adopted by an owner that it yields to. docs/reference/move-table.md
 * has the rows. */
#pragma once

#include "plan/planner.h"

/* An object that its owner may stop holding. */
typedef struct {
    OwnerTransition *from;
    const Object *live;
    /* Its owner afterwards: NULL if it has none, and `from` if it is only missing on the way. */
    OwnerTransition *to;
    const Object *copy;  /* the new owner's */
    bool shared;         /* another owner held it too */
    unsigned protection; /* those bits of MARK_PROTECTED that every live copy has */
} Departure;

typedef struct {
    Outcome outcome;
    Reason reason;
} Prediction;

/* OUTCOME_NONE for an object that stays with its owner and is never at risk. */
Prediction predict_outcome(Planner *planner, const Departure *departure);
/* Change.old_source for a prediction with that reason. */
const Object *source_at_fault(Planner *planner, const Departure *departure, Reason reason);

/* Whether the owner takes over an object that exists when `copy` is its manifest. */
bool owner_adopts(const Owner *owner, const Object *copy);
