/* kustomize makes JSON of an object by printing it as YAML and reading that. Some values do not
 * survive the trip, and clusters hold them as they came out. */
#pragma once

#include "yaml/node.h"

/* Changes those values in place: empty nulls inside [] or {}, and line breaks in folded text.
 * Fails for a block of text that starts with a tab. */
bool reprint(Arena *arena, Node *node, Error *err);
