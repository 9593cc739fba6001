/* Kinds that only the repository's own CRDs show to be cluster-scoped. kustomize stamps a namespace
 * on their objects, the API server drops it, and so must their identity. One owner's CRD can decide
 * for another's objects, so this comes after all of them are rendered. */
#pragma once

#include "render/walk.h"

/* Finds those kinds, and corrects the cluster's inventories. */
void scopes_apply(ClusterWalk *walk);
/* Another inventory, corrected in the same way. */
const Inventory *scopes_correct(const ClusterWalk *walk, const Inventory *inventory);
