/* JSON patches (RFC 6902) with the liberties of kustomize's library: `replace` may add a key, a
 * missing key reads as null, and an index may count from the end. */
#pragma once

#include "yaml/node.h"

/* Applies a list of operations to `object`, in place. On failure it may be half patched. */
bool json_patch_apply(Arena *arena, Node *object, const Node *operations, Error *err);
