/* What the admin's webhook is told: refusals, allowances used, long holds, and a mirror that stays
 * broken. Each is told until the webhook takes it, and then never again. */
#pragma once

#include "mirror/state.h"

/* When the next alert is due, which may have passed; 0 if none is coming. */
Millis alerts_due(Arena *arena, const Workspace *workspace, const MirrorStates *states);
