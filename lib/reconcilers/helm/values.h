/* A release's values: those of spec.valuesFrom in order, and then spec.values. */
#pragma once

#include "reconcilers/helm/owner.h"

ReleaseValues helm_find_values(ClusterWalk *walk, const Owner *owner);
/* Covers the whole HelmRelease, and all that it takes values from. */
Digest helm_values_digest(const ReleaseValues *values);
/* Merges them into the map `into`, with their source lines and the marks of yaml/node.h. */
bool helm_merge_values(Arena *arena, const ReleaseValues *values, Node *into, Error *err);
/* The merged values of a release, as far as they can be read. `owner` is the release's, or NULL. */
const Node *helm_values_of(Arena *arena, const Object *release, const Owner *owner);
