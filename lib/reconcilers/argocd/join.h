/* Several inventories as one: the sources of an Application, or a source and its charts. */
#pragma once

#include "model/fleet.h"

typedef VEC(const Inventory *) Inventories;

/* Of objects that several parts have, the last wins. It fails if a part does, and is foreign if all are. */
Inventory *inventories_join(Arena *arena, const Inventories *parts);
