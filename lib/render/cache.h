/* Inventories in the cache, so that a later process need not render an untouched owner.
 *
 * An inventory comes back with its objects' summaries. Their manifests load when they are asked for,
 * and the owner is rendered after all if they are not there. No Secret's value is ever stored. */
#pragma once

#include "builder/builder.h"

/* `key` covers the recipe. NULL unless a stored inventory's read set holds for `artifact`. */
const Inventory *stored_inventory(Store *store, Digest key, const Recipe *recipe, const Snapshot *artifact);
void store_inventory(Store *store, Digest key, const Recipe *recipe, const Inventory *inventory);
