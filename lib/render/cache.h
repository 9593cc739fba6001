/* Inventories in the cache, so that a later process need not render an untouched owner.
 *
 * An inventory comes back with its objects' summaries. Their manifests load when they are asked for,
 * and the job is run after all if they are not there. No Secret's value is ever stored. */
#pragma once

#include "render/renderer.h"

/* NULL unless a stored inventory's read set holds for `files`. */
const Inventory *cached_inventory(Store *store, const InventoryJob *job, const Snapshot *files);
void cache_inventory(Store *store, const InventoryJob *job, const Inventory *inventory);
