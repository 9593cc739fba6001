/* The states that the repository was in before one commit, as Flux could have met them. Private to
 * lib/judge.
 *
 * The ledger knows them: it has the pushes of every deployed ref in order, force pushes too, and
 * none of the commits that were never a tip. Where it ends, each first parent counts as a push. */
#pragma once

#include "judge/stage.h"

/* The time between two pushes. Its stage has the other refs where they were. */
typedef struct {
    Stage stage;
    const char *id;
    const char *ended_by; /* the ref whose push ended it; NULL if the ledger does not say */
    Millis ended_at;
    const Fleet *fleet; /* see era_fleet */
} Era;

typedef struct Lineage Lineage;

/* Reads no history until an earlier era is asked for. */
Lineage *lineage_of(Stage *stage, const char *id);

/* Age 0 is the commit itself. NULL before history begins, or too far back. */
Era *lineage_era(Lineage *lineage, size_t age);
/* The same, if it was still going on after `since`. */
Era *lineage_era_since(Lineage *lineage, size_t age, Millis since);

/* The same for an era, with all that came before it, from whichever later one it is reached. */
const char *lineage_era_name(Lineage *lineage, size_t age);

/* The commit that holds its roots. */
const char *era_commit(const Era *era);
const Fleet *era_fleet(Era *era);
/* The owner as that era has it, or NULL. */
const Owner *era_owner(Era *era, const Owner *owner);
