/* Sources that verify the signature of a branch's tip. custody has no key, so its merges would stop them. */
#pragma once

#include "workspace/workspace.h"

/* A GitRepository of the fleet that reads this repository and verifies the tip of the branch `ref`, or of
 * any branch if that is NULL. NULL if there is none. */
const Object *source_verifying(Arena *arena, const Config *config, const Fleet *fleet, const char *ref);
