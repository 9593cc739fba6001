/* Deciding which Flux roots a repository has, from the strongest evidence to the weakest.
 * model/reconciler.h describes these functions. */
#pragma once

#include "render/clusters.h"

void flux_find_roots(FleetRender *render);
bool flux_may_move_roots(Arena *arena, FileChange edit, bool is_read);
