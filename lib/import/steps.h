/* A run of commits as steps, each with its changes. Steps outlive the fleets that they came from.
 *
 * While an owner does not build, a move into or out of it shows as a removal and a later creation,
 * or not at all. Only a plan across the whole range of broken commits sees it. */
#pragma once

#include "base/pack.h"
#include "ledger/clusters.h"

typedef struct {
    const char *commit;
    const char *base; /* the commit of the step before, or NULL */
    Changes
        changes; /* of their owners only the names and kinds are kept, and of their objects the locations */
    ClusterSteps clusters;
    UpstreamChanges upstreams;
} ImportStep;

typedef VEC(ImportStep) ImportSteps;

/* Returns copies that point into no fleet. */
Changes changes_detach(Arena *arena, const Changes *changes);

/* Adds to `steps` the changes that only `across`, the plan from their first base to their last commit, shows.
 */
void steps_complete(Arena *arena, ImportSteps *steps, const Changes *across);

/* For handing steps from one process to another. The unpacked ones borrow from `in`. */
void steps_pack(Buf *out, const ImportSteps *steps);
ImportSteps steps_unpack(Arena *arena, Packed *in);
