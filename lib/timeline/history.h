/* The states that the repository was in before one commit, as Flux could have met them.
 *
 * The ledger knows them: it has the pushes of every deployed ref in order, force pushes too, and
 * none of the commits that were never a tip. Where it ends, each first parent counts as a push. */
#pragma once

#include "workspace/ref_context.h"

/* The time between two pushes. Its context has the other refs where they were. */
typedef struct {
    RefContext ref_context;
    const char *id;
    const char *ended_by; /* the ref whose push ended it; NULL if the ledger does not say */
    Millis ended_at;
    const Fleet *fleet; /* see state_fleet */
} DeployedState;

typedef struct DeployHistory DeployHistory;

/* Reads no history until an earlier state is asked for. */
DeployHistory *history_of(RefContext *ref_context, const char *id);

/* Age 0 is the commit itself. NULL before history begins, or too far back. */
DeployedState *history_state(DeployHistory *history, size_t age);
/* The same, if it was still going on after `since`. */
DeployedState *history_state_since(DeployHistory *history, size_t age, Millis since);

/* The same for a state, with all that came before it, from whichever later one it is reached. */
const char *history_state_key(DeployHistory *history, size_t age);

/* The commit that holds its roots. */
const char *state_commit(const DeployedState *state);
const Fleet *state_fleet(DeployedState *state);
/* The owner as that state has it, or NULL. */
const Owner *state_owner(DeployedState *state, const Owner *owner);
