/* Renames: a removal and a creation that are plainly the same thing. To Flux they are two objects,
 * so the first is deleted and the second starts empty. */
#pragma once

#include "plan/planner.h"

void plan_renames(Planner *planner);

/* The name of a generated ConfigMap or Secret without its content hash; NULL for other objects. */
const char *generated_name(Arena *arena, Identity id);
