/* Planning a branch's past, a range at a time, in bounded memory.
 *
 * A range is one commit or, if that breaks an owner or cannot be read, all commits up to the repair.
 * It depends on no other range, so ranges may be planned in any order and by any process. */
#pragma once

#include "import/steps.h"
#include "timeline/range.h"
#include "workspace/memory.h"

typedef struct {
    size_t end;        /* the position after its last commit */
    size_t unreadable; /* commits that pass a limit */
    ImportSteps steps;
} CommitRange;

typedef struct {
    Memory memory;
    const char *ref;
    const Strings *commits; /* the branch's first parents, oldest first */
    LastRender last;
} BranchPast;

/* Plans the range that starts at the position `first`. Fails if it would not end by the position `limit`. */
bool range_plan(Arena *arena, BranchPast *past, size_t first, size_t limit, CommitRange *range, Error *err);
