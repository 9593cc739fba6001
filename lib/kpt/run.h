/* Running a unit's functions in memory, and telling what they would change. */
#pragma once

#include "config/config.h"
#include "kpt/pipeline.h"

/* A function that failed, or did not run. */
typedef struct {
    const char *function; /* NULL if the unit itself cannot be read */
    Location at;
    const char *reason;
    Strings messages; /* its results and standard error, without the values of Secrets */
    bool validates;
} FunctionFailure;

typedef VEC(FunctionFailure) FunctionFailures;

typedef struct {
    const Node *committed; /* NULL if the functions add it */
    const Node *rendered;  /* NULL if they remove it */
    const char *path;
    bool unknown;  /* a function that did not run comes later, and might undo this */
    bool unstable; /* a second run changes the same fields again */
} Drift;

typedef VEC(Drift) Drifts;

typedef struct {
    Drifts drifts;
    FunctionFailures failures, gaps;
} UnitResult;

/* Runs the unit's functions, and returns what they change and which failed or did not run. `functions` may
 * be NULL. */
UnitResult unit_run(Arena *arena, const Snapshot *tree, KptUnit unit, const FunctionsConfig *functions);
