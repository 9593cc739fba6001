/* Which owners have an object: an index across the owners of one cluster. */
#pragma once

#include "model/fleet.h"

/* One owner's copy of an object. */
typedef struct {
    const Owner *owner;
    const Object *object;
} OwnedObject;

typedef VEC(OwnedObject) OwnedObjects;

typedef struct {
    Map by_key; /* of OwnedObjects */
} OwnerIndex;

/* Of the objects whose keys are in `only`, or of all if that is NULL. `cluster` may be NULL. */
OwnerIndex owner_index_of(Arena *arena, const Cluster *cluster, const Map *only);
/* For an index by something else than the objects' keys. */
void owner_index_add(Arena *arena, OwnerIndex *index, const char *key, OwnedObject owned);
/* The copies under `key` in the cluster that `near` applies to, in the order of their owners. */
OwnedObjects owner_index_find(Arena *arena, const OwnerIndex *index, const Owner *near, const char *key);
