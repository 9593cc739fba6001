/* Renames: a removal and a creation that are plainly the same thing. To Flux they are two objects,
 * so the first is deleted and the second starts empty. */
#pragma once

#include "plan/planner.h"

void plan_renames(Planner *planner);

/* Whether the removed object is a generated ConfigMap or Secret that only gets a new hash. */
bool is_rehash(Arena *arena, const Change *change);
