/* Looking back through history for when an owner that is stuck last ran.
 *
 * An owner may stay so for years, so each answer is remembered, also in the cache, and the next push
 * looks back only as far as this one. */
#pragma once

#include "timeline/history.h"

typedef enum {
    RUN_ABLE,       /* it built, had a source and was not suspended */
    RUN_UNHINDERED, /* and nothing else stalled it */
} RunTest;

typedef struct {
    const Owner *owner; /* as it last passed the test; NULL if history does not show that */
    size_t age;         /* of that state */
    bool never;         /* history shows that it never has */
} LastRun;

/* The newest state before the one of that age in which the owner passed the test. */
LastRun last_run_of(DeployHistory *history, size_t age, const Owner *owner, RunTest test);
