/* Holds that the daemon has yet to make. A pusher is told before the daemon has even woken. */
#pragma once

#include "mirror/state.h"

/* Brings the conditions in `state` to what the daemon will find, as far as the ledger tells. */
bool forecast_holds(Arena *arena, Workspace *workspace, MirrorState *state, Error *err);
