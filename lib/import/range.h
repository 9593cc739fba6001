/* Planning a branch's past, a stretch at a time, in bounded memory.
 *
 * A stretch is one commit or, if that breaks an owner or cannot be read, all up to the repair. It
 * depends on no other stretch, so they may be planned in any order and by any process. */
#pragma once

#include "import/steps.h"
#include "push/judge.h"
#include "workspace/memory.h"

typedef struct {
    size_t first, end; /* among the commits */
    size_t unreadable; /* commits that pass a limit */
    ImportSteps steps;
} CommitRange;

typedef struct {
    Memory memory;
    const char *ref;
    const Strings *commits; /* the branch's first parents, oldest first */
    LastRender last;
} Past;

/* Plans the stretch that starts at `first`. Fails if that would not end by `limit`. */
bool range_plan(Arena *arena, Past *past, size_t first, size_t limit, CommitRange *stretch, Error *err);
