/* The keys of a kustomization file, for callers that edit one before building it. */
#pragma once

#include "yaml/node.h"

/* `document` as Flux reads the file at the top of a build: unknown keys and nulls are dropped at
 * every level, known keys get their proper case, and a number or boolean counts as a string where
 * one is due. Null gives an empty map. `document` is not changed. */
Node *kustomization_read_leniently(Arena *arena, const Node *document, Error *err);
