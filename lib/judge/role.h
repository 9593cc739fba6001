/* What a ref is to the clusters: deployed, a branch that may be merged, or nothing. Private to
 * lib/judge. */
#pragma once

#include "git/ref_kind.h"
#include "judge/judge.h"
#include "judge/stage.h"

/* What the refs of one push share. */
typedef struct {
    Arena *arena;
    Workspace *workspace;
    const RefUpdates *updates;
    Strings main_branches;
    bool surveyed;
    bool overspent; /* some ref has passed a limit */
    Map homes;      /* of Ref, by each ref that a main branch's sources select before or after the push */
} Roles;

Roles roles_of(Arena *arena, Workspace *workspace, const RefUpdates *updates);

/* Sets the stage's ref and home. `*standing` starts as STANDING_ENFORCED and is lowered as soon
 * as that is known, so it is right even if a limit cuts the work short. */
void role_find(Roles *roles, const RefUpdate *update, Stage *stage, Standing *standing);

/* The first main branch other than `except` that exists, or will; no name if there is none. */
Ref role_trunk(const Roles *roles, const char *except);
