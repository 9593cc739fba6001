/* Releases of storage and database operators. Uninstalling one loses data that none of its own objects
 * shows, since it removes the definitions, or the driver, on which the data of others depends. */
#pragma once

#include "model/fleet.h"

/* Returns the chart's name if `release`, an object of `owner`, installs a well-known one; else NULL.
 * Argo CD deletes no CustomResourceDefinition, so of an Application only an unseen chart counts that holds
 * the data itself. */
const char *stateful_operator(Arena *arena, const Owner *owner, const Object *release);
