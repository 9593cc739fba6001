/* From what Helm renders to the objects of an inventory. Private to lib/releases. */
#pragma once

#include "releases/release.h"

/* Adds the objects, and the remarks on what cannot be seen. They live in `arena`, and `scratch` holds the
 * rendering, which is changed. */
bool release_add_objects(Arena *arena, Arena *scratch, const ReleaseJob *job, const HelmRendering *rendering,
                         Inventory *inventory, Error *err);
