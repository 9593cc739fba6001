/* The states that the repository was in before one commit, as a cluster could have met them.
 *
 * The ledger knows them: it has the pushes of every deployed ref in order, force pushes too, and
 * none of the commits that were never a tip. Where it ends, each first parent counts as a push. */
#pragma once

#include "ledger/pushes.h"
#include "workspace/ref_context.h"

/* Of the commits just before those that the ledger knows, this many may count as not yet settled. */
enum { MOST_UNRECORDED_COMMITS = 10 };

/* As ledger_deployments, with those of the repository's fleets and tenants merged in by time. Their refs
 * are named by ref_of_other. */
bool history_deployments(Arena *arena, Workspace *workspace, Millis since, size_t more, Landings *pushes,
                         Error *err);

/* The time between two pushes. Its context has the other refs where they were. */
typedef struct {
    RefContext ref_context;
    const char *id;
    const char *ended_by; /* the ref whose push ended it; NULL if that is not known */
    Millis ended_at;
    int64_t ended_by_push; /* 0 if the ledger has none */
    bool ended_by_edit;    /* whether that push only edits */
    const Fleet *fleet;    /* see state_fleet */
} DeployedState;

typedef struct DeployHistory DeployHistory;

/* Reads no history until an earlier state is asked for. */
DeployHistory *history_of(RefContext *ref_context, const char *id);

/* Age 0 is the commit itself. NULL before history begins, or too far back. */
DeployedState *history_state(DeployHistory *history, size_t age);
/* The state of that age if it ended after `since`; else NULL. */
DeployedState *history_state_since(DeployHistory *history, size_t age, Millis since);

/* A text that identifies the state and its past. It is the same in the history of every later commit. */
const char *history_state_key(DeployHistory *history, size_t age);

/* The commit that holds the state's roots. */
const char *state_commit(const DeployedState *state);
const Fleet *state_fleet(DeployedState *state);
/* The owner as that state has it, or NULL. */
const Owner *state_owner(DeployedState *state, const Owner *owner);
