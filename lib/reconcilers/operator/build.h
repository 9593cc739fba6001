/* The inventory of a ResourceSet: each of its templates over each input set. */
#pragma once

#include "reconcilers/operator/inputs.h"
#include "render/renderer.h"

/* `spec` has to last as long as the renderer. */
const Inventory *resource_set_inventory(Renderer *renderer, const ResourceSetSpec *spec);

/* Whether an annotation has that value, in upper or lower case. */
bool operator_annotation_is(const Node *manifest, const char *key, const char *value);
