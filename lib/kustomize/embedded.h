/* Writing back an edited YAML or JSON document that is embedded in a string, as kustomize does. */
#pragma once

#include "yaml/node.h"

/* Returns YAML in the order and styles of the nodes, without a final newline. `source` is the text that
 * they were read from, starting at line 1 of no file; its comments are kept. It may be NULL. */
const char *write_embedded_yaml(Arena *arena, const Node *node, const char *source);
/* Returns JSON with sorted keys, compact or indented by two spaces. */
const char *write_embedded_json(Arena *arena, const Node *node, bool indented);
