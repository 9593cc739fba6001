/* Unpinning. A pin goes when the cluster's state agrees with the commit on the mirror, whichever
 * commit that is by now, so a later push or a revert needs no case of its own. */
#pragma once

#include "handover/handover.h"
#include "handover/survey.h"

/* Removes each of the surveyed cluster's `pins` that has done its work, and records why the others
 * stay. `*waiting` is set if any does. */
bool unpin_finished(Workspace *workspace, const Survey *survey, const Pins *pins, bool *waiting, Error *err);
