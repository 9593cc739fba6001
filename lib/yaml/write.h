/* Writing nodes as text, byte for byte as Kubernetes' Go libraries do. */
#pragma once

#include "base/buf.h"
#include "yaml/scalar.h"

/* One document as kustomize prints it and as Flux substitutes in it: by way of JSON, so with keys
 * sorted, quotes only where needed, and long strings folded after column 80. */
void node_write_yaml(Buf *out, const Node *node);

/* For a writer with a layout of its own: a string as it follows "- " in the first column, with its last
 * newline. It is not folded. */
void string_write_yaml(Buf *out, Bytes text);
/* The order in which the go-yaml of that dialect writes keys. */
int compare_yaml_keys(const char *left, const char *right, Dialect dialect);

/* Compact JSON with sorted keys, as Go's encoding/json writes it (so "<" is \u003c). */
void node_write_json(Buf *out, const Node *node);

/* Fails for what YAML allows and JSON does not: a key that is no string, .inf and .nan. kustomize
 * fails on these only once an object is written. */
bool node_fits_json(const Node *node, Error *err);

Fields fields_in_byte_order(Arena *arena, const Node *map);
