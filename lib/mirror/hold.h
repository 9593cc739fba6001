/* What a release would let go, and at what risk. */
#pragma once

#include "mirror/state.h"

typedef struct {
    const char *mirror;
    Landing landing;
    Strings at_risk; /* a phrase each */
} Hold;

typedef VEC(Hold) Holds;

/* The held tips that a release frees. `which` may be NULL; else it names one ref, or a commit that
 * is held or waits behind one that is. The ledger must be open. */
bool holds_find(Arena *arena, Workspace *workspace, const char *which, Holds *holds, Error *err);
