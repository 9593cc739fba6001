/* Force pushes over commits that were made on a mirror. The daemon took those in by itself, so the
 * pusher may never have seen them, and the mirror may have the only copy left. */
#pragma once

#include "mirror/state.h"

/* Whether sending `tip` would take such a commit from the mirror, and nobody has released that.
 * If so, `step`, which has the mirror's `remote_id`, becomes the STEP_HELD that says why. */
bool rewrite_is_held(Arena *arena, const Workspace *workspace, const Landing *tip, Step *step);
