/* What becomes of an object that leaves or joins a kpt inventory, under `kpt live apply` with its
 * default policy: it applies and prunes only what it owns. */
#pragma once

#include "plan/planner.h"

/* The object leaves a kpt inventory. */
Fate kpt_fate(const Departure *departure);
/* The object leaves a Flux Kustomization for a kpt inventory. */
Fate kpt_heir_fate(Planner *planner, const Departure *departure);
