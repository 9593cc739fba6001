/* kustomize makes JSON of an object by printing it as YAML and reading that. Some values do not
 * survive the trip, and clusters hold them as they came out. */
#pragma once

#include "yaml/node.h"

/* Changes those values in place: empty nulls inside [] or {}, line breaks in folded text, and U+0085.
 * Fails for a block of text that starts with a tab. */
bool yaml_round_trip(Arena *arena, Node *node, Error *err);
/* For JSON that is not read again, and so keeps U+0085. What cannot be printed is left as it is. */
void yaml_round_trip_for_hash(Arena *arena, Node *node);
/* JSON has U+0085 unescaped, and YAML takes it for a line break to fold. */
void fold_next_line_characters(Arena *arena, Node *string);
