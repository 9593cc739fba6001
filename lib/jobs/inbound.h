/* Taking in commits that were made on a mirror, as Flux's image automation does: `inbound: merge`. */
#pragma once

#include "jobs/job.h"

typedef struct {
    bool retry;           /* the server's branch moved, by this or meanwhile: look at it afresh */
    const char *obstacle; /* otherwise why the commits cannot be taken */
} Inbound;

/* Fetches what the mirror holds on the branch, and fast-forwards or merges on the server if the
 * result is accepted as a push would be. */
bool inbound_take(JobRun *run, Remote *remote, const MirroredRef *ref, Inbound *inbound);
