/* Working on a step of history under the limits, when an earlier commit may itself be past them.
 *
 * A file that is too large may have come before custody did, or without the hook. The push that removes
 * it has to be judged, and so have those after it, which look back. So the work is run again with that
 * version of the file read as empty. The commit that the step leads to is always read whole. */
#pragma once

#include "workspace/workspace.h"

typedef struct {
    void (*run)(void *context);
    /* The files that the step leads to, as far as the abandoned run found them; or NULL. */
    const Snapshot *(*new_files)(void *context);
    void (*reset)(void *context); /* undoes the abandoned run */
    void *context;

    Strings unread; /* set to the paths of the files that were read as empty */
} StepWork;

/* Runs the work with the clock of limits.seconds. Returns false, with `err` filled, if it was abandoned. */
bool workspace_attempt(Arena *arena, Workspace *workspace, StepWork *work, Error *err);
