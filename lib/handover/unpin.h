/* Unpinning. A pin goes when the cluster's state agrees with the commit on the mirror, whichever
 * commit that is by now, so a later push or a revert needs no case of its own. */
#pragma once

#include "handover/handover.h"
#include "handover/live_cluster.h"

/* Takes the repository's lock on pins, which lasts as long as `arena`. Without it, an unpinning that was
 * already decided could take away the pin for the next commit. */
bool pins_lock(Arena *arena, const Workspace *workspace, Error *err);

/* Removes each of the cluster's `pins` that has done its work, and records why the others
 * stay. `*waiting` is set if any does. */
bool unpin_finished(Workspace *workspace, const LiveCluster *seen, const Pins *pins, bool *waiting,
                    Error *err);
