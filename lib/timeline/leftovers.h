/* What an owner once applied, dropped without pruning it, and may so still hold in the cluster. */
#pragma once

#include "timeline/history.h"

/* The stateful objects and the owners among them, for an owner of the state of that age. Whether someone has
 * deleted them since, git does not show. */
const Inventory *leftovers_of(DeployHistory *history, size_t age, const Owner *owner);
