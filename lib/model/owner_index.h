/* Who holds an object: an index across the owners of one cluster. */
#pragma once

#include "plan/plan.h"

typedef struct {
    Map by_key; /* of OwnedObjects */
} OwnerIndex;

/* Of the objects whose keys are in `only`, or of all if that is NULL. `cluster` may be NULL. */
OwnerIndex owner_index_of(Arena *arena, const Cluster *cluster, const Map *only);
/* For an index by something else than the objects' keys. */
void owner_index_add(Arena *arena, OwnerIndex *index, const char *key, OwnedObject holding);
/* The holdings on `key` in the cluster that `near` applies to, in the order of their owners. */
OwnedObjects owner_index_find(Arena *arena, const OwnerIndex *index, const Owner *near, const char *key);

/* Whether two owners apply to one cluster, even if that changes its name between their fleets. */
bool owners_share_target(const Owner *a, const Owner *b);
/* False if spec.kubeConfig sends its objects elsewhere. */
bool owner_is_local(const Owner *owner);
