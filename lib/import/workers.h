/* Planning the stretches of a long past ahead of time, on all cores.
 *
 * The commits are cut into legs, and each leg is planned as if a stretch began where it does. Where
 * that turns out wrong, or a worker fails, the stretch is planned again in turn. So the result does
 * not depend on the number of cores. */
#pragma once

#include "import/range.h"

typedef struct ImportWorkers ImportWorkers;

/* For the commits from `first` on. Freeing the arena ends the work. */
ImportWorkers *import_workers_start(Arena *arena, Past *past, size_t first);
/* The stretch after the one before, into `arena`. */
bool import_workers_next(Arena *arena, ImportWorkers *scouts, CommitRange *stretch, Error *err);
