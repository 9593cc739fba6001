/* Planning the stretches of a long past ahead of time, on all cores. Private to lib/judge.
 *
 * The commits are cut into legs, and each leg is planned as if a stretch began where it does. Where
 * that turns out wrong, or a worker fails, the stretch is planned again in turn. So the result does
 * not depend on the number of cores. */
#pragma once

#include "judge/stretch.h"

typedef struct Scouts Scouts;

/* For the commits from `first` on. Freeing the arena ends the work. */
Scouts *scouts_send(Arena *arena, Past *past, size_t first);
/* The stretch after the one before, into `arena`. */
bool scouts_next(Arena *arena, Scouts *scouts, Stretch *stretch, Error *err);
