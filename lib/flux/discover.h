/* Deciding a fleet's roots, from the strongest evidence to the weakest. */
#pragma once

#include "flux/clusters.h"

/* Adds every cluster to `state`. `only` are the roots to take in place of config and discovery. */
void discover_clusters(FluxFleet *state, const Strings *only);
