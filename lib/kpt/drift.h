/* Comparing a package's objects before and after its functions. */
#pragma once

#include "kpt/run.h"

/* Files, order and the Kptfile do not count, and neither does an empty map of annotations. */
Drifts drifts_between(Arena *arena, const Items *before, const Items *after);
/* `twice` is what a second run made of `once`. */
void drifts_mark_unstable(Arena *arena, Drifts *drifts, const Items *once, const Items *twice);
/* Unified hunks; for a Secret, none. */
Strings drift_lines(Arena *arena, const Drift *drift);
