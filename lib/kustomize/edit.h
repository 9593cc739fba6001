/* kustomize's edits, for objects that come from no kustomization. The objects are changed in
 * place, and deleted ones leave the list. An entry cannot name a file. */
#pragma once

#include "base/remark.h"
#include "yaml/node.h"

/* `patches` is a list like that of a kustomization: each entry has `patch` and perhaps `target`. */
bool kustomize_patch(Arena *arena, Nodes *objects, const Node *patches, Remarks *remarks, Error *err);

/* `replacements` is a list like that of a kustomization. */
bool kustomize_replace(Arena *arena, Nodes *objects, const Node *replacements, Error *err);
