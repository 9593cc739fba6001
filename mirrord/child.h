/* Child processes with a deadline. All that touches a repository or the network runs in one, so a
 * hang or a crash costs one job, and the memory that it used goes back at once. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/clock.h"
#include "base/error.h"

/* A zeroed one is not running. Times are monotonic. */
typedef struct {
    pid_t pid;
    int answer; /* a file in memory, for the child's result */
    Millis started, deadline;
    bool killed;
} Child;

/* Runs `work` in a new process group that dies with the daemon. Its result is the exit status. */
bool child_start(Child *child, Millis time_allowed, int (*work)(void *context, Buf *answer), void *context,
                 Error *err);

/* Kills it, with whatever it started. It counts as running until child_finish. */
void child_kill(Child *child);

/* Returns the answer of a child that was reaped, and zeroes `child`. */
Bytes child_finish(Arena *arena, Child *child);

/* Returns why a child with this wait status gave no result, as a sentence. */
const char *child_failure(Arena *arena, const Child *child, int status);
