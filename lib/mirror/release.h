/* Lifting a hold by hand: `custody release` and the push option custody.release. ledger/releases.h says
 * how far a release reaches. */
#pragma once

#include "mirror/state.h"

/* Records that `commit` (NULL: the deletion) may go to every mirror as `ref` now, with all that
 * landed before it. Fails with ERROR_INVALID if policy does not let `who` allow the rule `unsettled`.
 * It sends nothing that has not landed, and does not wake the daemon. */
bool mirror_release(Workspace *workspace, const char *ref, const char *commit, const char *who, Error *err);

/* What a release would let go, and at what risk. */
typedef struct {
    const char *mirror;
    Landing landing;
    Strings at_risk; /* a phrase each */
} Hold;

typedef VEC(Hold) Holds;

/* The held tips that a release frees. `which` may be NULL; else it names one ref, or a commit that
 * is held or waits behind one that is. The ledger must be open. */
bool holds_find(Arena *arena, Workspace *workspace, const char *which, Holds *holds, Error *err);
