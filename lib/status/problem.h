/* What keeps mirrors and receivers from being up to date, in words. The hook, `status`, `doctor`
 * and alerts all say it the same way. */
#pragma once

#include "mirror/state.h"

typedef struct {
    Condition condition;
    const char *mirror;
    const char *receiver, *ref; /* may be NULL */
    const char *summary;        /* "refs/heads/main is held back from mirror github for another 9m" */
    const char *reason;
    const char *advice; /* may be NULL */
    Millis since;
    Millis retry_at; /* of a job that fails; else 0 */
} MirrorProblem;

typedef VEC(MirrorProblem) MirrorProblems;

MirrorProblems mirror_problems(Arena *arena, Ledger *ledger, const MirrorState *state);
MirrorProblem problem_of_job_failure(Arena *arena, Job job, const JobFailure *failure);

/* "mirror github", "receiver flux of mirror github". */
const char *job_title(Arena *arena, Job job);

/* A span as people read it, rounded up. */
const char *whole_seconds(Arena *arena, Millis span);
