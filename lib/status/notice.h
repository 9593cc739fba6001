/* What every pusher is told about the mirrors. It needs no network. */
#pragma once

#include "workspace/workspace.h"

/* Lines on what is held, why and how to release it, on a mirror that is broken or has diverged,
 * and on a daemon that is not running. None if no mirror is configured. Call it after the push
 * is marked as landed, as it works out the holds that the daemon has yet to make. The lines hold
 * pushed text unescaped; those that continue another start with spaces. */
Strings mirror_notices(Arena *arena, Workspace *workspace);
