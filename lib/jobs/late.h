/* JOB_CHARTS: trying a late chart once more, and judging its push again before any mirror gets it.
 *
 * A push with an error is judged anew after each later push, grant or change of the config, until it is
 * allowed, or the tip of its ref no longer has the error. */
#pragma once

#include "workspace/workspace.h"

/* Whether the job has anything to do. */
bool late_verdicts_due(Arena *arena, const Workspace *workspace);
