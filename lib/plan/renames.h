/* Renames: a removal and a creation that are plainly the same thing. To their owner they are two
 * objects, so the first is deleted and the second starts empty. */
#pragma once

#include "model/change.h"

/* Whether the removed object is a generated ConfigMap or Secret that only gets a new hash. */
bool is_rehash(Arena *arena, const Change *change);
/* The name of a generated ConfigMap or Secret without its content hash; NULL for other objects. */
const char *generated_name(Arena *arena, Identity id);
