/* Who owned what at some time in the past. */
#pragma once

#include "ledger/search.h"
#include "workspace/workspace.h"

typedef struct {
    const Fleet *fleet;
    const char *branch, *commit; /* the main branch, and what it held */
    int64_t push;                /* that brought the commit; 0 if the commits' own dates had to serve */
    bool is_recorded;            /* git has lost the commit, so the fleet is made of the ledger's changes */
} PastFleet;

/* Renders the deploy refs as they stood at `time`. The workspace's ledger is used if it is open. A time
 * before the first commit is an ERROR_INVALID. */
bool fleet_at(Workspace *workspace, Millis time, PastFleet *past, Error *err);

/* Returns a fleet with owners and objects, but no manifests or dependencies, and NULL for their paths. */
const Fleet *fleet_of_record(Arena *arena, const PastOwnerships *owned);
