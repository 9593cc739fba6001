/* Deciding a fleet's roots, from the strongest evidence to the weakest. */
#pragma once

#include "render/clusters.h"

/* Adds every cluster to `state`. */
void discover_clusters(FluxFleet *state);
