/* Planning the ranges of a long past ahead of time, on all cores.
 *
 * The commits are cut into batches, and each batch is planned as if a range began where it does. Where
 * that turns out wrong, or a worker fails, the range is planned again in turn. So the result does
 * not depend on the number of cores. */
#pragma once

#include "import/range.h"

typedef struct ImportWorkers ImportWorkers;

/* Starts planning the commits from the position `first` on. Freeing the arena ends the work. */
ImportWorkers *import_workers_start(Arena *arena, BranchPast *past, size_t first);
/* Returns the next range, in `arena`. */
bool import_workers_next(Arena *arena, ImportWorkers *ahead, CommitRange *range, Error *err);
