/* The owners that a hand-over involves: those that apply an object, and those that can change or delete them,
 * which are the owners above them and those that apply the values of a release. */
#pragma once

#include "model/change.h"

/* Returns the copies of an object that Kustomizations and HelmReleases apply to their own cluster. */
OwnedObjects local_copies(Arena *arena, const OwnerIndex *index, const char *key);

/* Adds the name of each owner that holds `key`, and of those that can change them. */
void involved_add_holders(Arena *arena, Strings *involved, const OwnerIndex *index, const char *key);
/* Adds the name of each owner that a change names, and those of their ancestors. */
void involved_add_change(Arena *arena, Strings *involved, const Change *change);
