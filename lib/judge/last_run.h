/* Looking back through history for when a suspended or failing owner last ran. Private to lib/judge.
 *
 * An owner may stay so for years, so each answer is remembered, also in the cache, and the next push
 * looks back only as far as this one. */
#pragma once

#include "judge/stage.h"

typedef struct {
    const Owner *owner; /* as it last built and ran; NULL if history does not show that */
    bool never;         /* history shows that it never has */
} LastRun;

/* Of an owner in the fleet at `id`. */
LastRun last_run_of(Stage *stage, const char *id, const Owner *owner);
