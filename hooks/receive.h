/* The two moments of a push that custody takes part in. False means that it could not run. */
#pragma once

#include "push/judge.h"

/* Judges the push, records the verdicts and tells the pusher. */
bool pre_receive(Workspace *workspace, RefUpdates *updates, bool *accepted, Error *err);
/* Records that refs have moved, wakes the daemon, and tells the pusher what the mirrors will do. */
bool post_receive(Workspace *workspace, RefUpdates *updates, Error *err);
