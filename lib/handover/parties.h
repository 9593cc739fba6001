/* The parties to a hand-over: the Kustomizations that apply an object, and those above them, which
 * can change or delete them. */
#pragma once

#include "model/change.h"

/* The holdings of the Kustomizations that apply to their own cluster. */
OwnedObjects local_holdings(Arena *arena, const OwnerIndex *index, const char *key);

/* Adds the name of each owner that holds `key`, and those of its ancestors. */
void parties_add_holders(Arena *arena, Strings *parties, const OwnerIndex *index, const char *key);
/* The same for each owner that a change names. */
void parties_add_change(Arena *arena, Strings *parties, const Change *change);
