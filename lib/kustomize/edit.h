/* kustomize's replacements, for objects that come from no kustomization. */
#pragma once

#include "yaml/node.h"

/* Changes the objects in place. `replacements` is a list like that of a kustomization, but an entry
 * cannot name a file. */
bool kustomize_replace(Arena *arena, const Nodes *objects, const Node *replacements, Error *err);
