/* Making a fleet out of the one before it, at the cost of what changed.
 *
 * Most commits edit a few files that shape no cluster: a tag, a value, a limit. Finding the roots and
 * walking the clusters would then go exactly as before, so only the owners that read those files are
 * rendered again. Whenever that is not certain, nothing is returned and the caller walks. */
#pragma once

#include "render/clusters.h"

/* Finishes the trace of a fleet that has been walked. */
void revise_prepare(FleetRender *render);
/* The clusters that a walk would make of `request`, whose previous fleet is `earlier`; or NULL. */
FleetRender *revise_fleet(const FleetRender *earlier, const RenderRequest *request);
