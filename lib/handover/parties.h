/* The parties to a hand-over: the Kustomizations that apply an object, and those above them, which
 * can change or delete them. */
#pragma once

#include "base/map.h"
#include "object/fleet.h"

/* Who renders what in one cluster, by object key. */
typedef struct {
    Map owners; /* of Owners */
} Claims;

/* `cluster` may be NULL. Owners that apply to another cluster are left out. */
Claims holders_index(Arena *arena, const Cluster *cluster);
/* Never NULL. */
const Owners *claims_on(const Claims *claims, const char *key);

/* Adds the names of `owner` and its ancestors. */
void parties_add(Arena *arena, Strings *parties, const Owner *owner);
/* The same for each owner that claims `key`. */
void parties_add_claimants(Arena *arena, Strings *parties, const Claims *claims, const char *key);
