/* The two hooks that custody runs in a push. Each returns false if it could not run. */
#pragma once

#include "push/judge.h"

/* Judges the push, records the verdicts and tells the pusher. */
bool pre_receive(Workspace *workspace, RefUpdates *updates, bool *accepted, Error *err);
/* Records that refs have moved, wakes the daemon, and tells the pusher what the mirrors will do. */
bool post_receive(Workspace *workspace, RefUpdates *updates, Error *err);
