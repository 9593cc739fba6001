/* Replacements: copying a field of one object into fields of others. */
#pragma once

#include "kustomize/layer.h"

/* `entries` is a list of SHAPE_REPLACEMENT_ENTRY. */
bool replacements_apply(const Layer *layer, const Node *entries);

/* Fails if a replacement has left text in a field of the resource whose type cannot hold it. */
bool replacements_check(const Layer *layer, const Resource *resource);
