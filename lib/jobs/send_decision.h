/* Clearing a deploy ref to go out: the barrier, and what the clusters that can be asked add to it.
 * They may open it early, and are pinned before Flux can see a move. */
#pragma once

#include "jobs/job.h"

typedef struct {
    const Landing *send; /* NULL if nothing may go */
    const char *held_id; /* the oldest commit that stays back, or NULL */
    Step hold;           /* why, if nothing may go */
} SendDecision;

/* `tip` may be a deletion. `remote_id` is what the mirror holds under its name. */
bool send_decide(JobRun *run, const Landing *tip, const char *remote_id, SendDecision *decision);
