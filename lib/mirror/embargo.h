/* Keeping a side branch or a tag from carrying out what a deploy ref may not: a commit that was
 * rejected for it, or one that a barrier holds. */
#pragma once

#include "mirror/state.h"

typedef struct {
    const char *id;
    const char *ref; /* for which it was rejected or is held */
    bool rejected;
} Embargoed;

typedef VEC(Embargoed) Embargo;

/* Adds the rejected commits that are in the repository and that no deploy ref has accepted since. */
bool embargo_add_rejected(Arena *arena, const Workspace *workspace, Embargo *embargo, Error *err);

/* Turns `step`, which is about a side ref's tip, into a STEP_HELD if the tip carries such a commit
 * that the mirror's `remote_id` lacks. */
bool embargo_holds(Arena *arena, const Workspace *workspace, const Embargo *embargo, const Landing *tip,
                   Step *step);
