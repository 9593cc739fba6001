/* Releases of storage and database operators. Uninstalling one loses data that none of its own objects
 * shows, since it removes the definitions, or the driver, on which the data of others depends. */
#pragma once

#include "model/fleet.h"

/* Returns the chart's name if `release`, an object of `owner`, installs a well-known one; else NULL.
 * Of an Application, only the charts that are out of sight count. */
const char *stateful_operator(Arena *arena, const Owner *owner, const Object *release);
