/* Keeping a side branch or a tag from carrying out what a deploy ref may not: a commit that was
 * rejected for it, or one that a barrier holds. */
#pragma once

#include "mirror/state.h"

typedef struct {
    const char *id;
    const char *ref; /* for which it was rejected or is held */
    bool rejected;
} BlockedCommit;

/* Start with a zeroed one, and add what barriers hold. The rejected commits are added at first use. */
typedef struct {
    VEC(BlockedCommit) commits;
    bool has_rejected;
} BlockedCommits;

/* Turns `step`, which is about a side ref's tip, into a STEP_HELD if the tip carries such a commit
 * that the mirror's `remote_id` lacks. */
bool blocked_apply(Arena *arena, const Workspace *workspace, BlockedCommits *blocked, const Landing *tip,
                   Step *step, Error *err);
