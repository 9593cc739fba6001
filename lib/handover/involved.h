/* The owners that a hand-over involves: the Kustomizations that apply an object, and those above them, which
 * can change or delete them. */
#pragma once

#include "model/change.h"

/* Returns the copies of an object that Kustomizations apply to their own cluster. */
OwnedObjects local_copies(Arena *arena, const OwnerIndex *index, const char *key);

/* Adds the name of each owner that holds `key`, and those of its ancestors. */
void involved_add_holders(Arena *arena, Strings *involved, const OwnerIndex *index, const char *key);
/* Adds the name of each owner that a change names, and those of their ancestors. */
void involved_add_change(Arena *arena, Strings *involved, const Change *change);
