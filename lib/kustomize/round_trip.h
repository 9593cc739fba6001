/* kustomize makes JSON of an object by printing it as YAML and parsing that. This round trip changes some
 * values, and clusters hold the changed ones. */
#pragma once

#include "yaml/node.h"

/* Changes those values in place: empty nulls inside [] or {}, line breaks in folded text, and U+0085.
 * Fails for a block of text that starts with a tab. */
bool yaml_round_trip(Arena *arena, Node *node, Error *err);
/* Does the same for the JSON that is hashed, which keeps U+0085. Text that cannot be printed is left as it
 * is. */
void yaml_round_trip_for_hash(Arena *arena, Node *node);
/* Folds each U+0085 in a string: JSON leaves it unescaped, and YAML takes it for a line break. */
void fold_next_line_characters(Arena *arena, Node *string);
