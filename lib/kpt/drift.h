/* Comparing a package's objects before and after its functions. */
#pragma once

#include "kpt/run.h"

/* Returns the objects that differ. Files, order and the Kptfile do not count, and neither does an empty
 * map of annotations. */
Drifts drifts_between(Arena *arena, const Items *before, const Items *after);
/* Marks the drifts that a second run changes again. `once` is the first run's output, and `twice` the
 * second's. */
void drifts_mark_unstable(Arena *arena, Drifts *drifts, const Items *once, const Items *twice);
/* Returns unified hunks, but none for a Secret. */
Strings drift_lines(Arena *arena, const Drift *drift);
