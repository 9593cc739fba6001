/* Building a large path again at the cost of what changed.
 *
 * One Kustomization may apply a whole tree of applications, through kustomizations that only list resources.
 * Each entry of such a list is a part, which is remembered with what it read. After an edit, only the part
 * that read the file is built, and the lists above it are put together again. Parts that bear on each other
 * (kustomize/parts.h) are built together, as their list. */
#pragma once

#include "builder/builder.h"

/* Returns what build_run would, or NULL if the build has to be run whole. `key` covers the spec. */
const Inventory *build_in_parts(Renderer *renderer, const BuildSpec *build, Digest key,
                                const Snapshot *files);
