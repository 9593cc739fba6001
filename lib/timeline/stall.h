/* What keeps an owner from applying new commits. */
#pragma once

#include "model/fleet.h"

/* Suspended, or failing to build. */
bool owner_is_dormant(const Owner *owner);

/* A clause that names the cause, which may lie in its source or in what it waits for:
 * "flux-system/infra is suspended". NULL if git shows none. */
const char *stall_of(Arena *arena, const Owner *owner);
