/* The objects that leave a Flux Kustomization and are not its to delete. */
#pragma once

#include "plan/planner.h"

/* Reconciler.spares. */
Reason flux_spares(Planner *planner, const Owner *owner, const Object *live);
