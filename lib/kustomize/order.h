/* The order of a build's objects: as included, or by kind as `kustomize build` sorts them. */
#pragma once

#include "kustomize/resource.h"

/* `options` has SHAPE_SORT; if it is NULL, `legacy` decides. None of the resources is deleted. */
bool order_resources(Arena *arena, Resources *resources, const Node *options, bool legacy, Error *err);
