/* The dotted paths of replacements and vars: "spec.containers.[name=app].ports.0.name". */
#pragma once

#include "yaml/node.h"

/* Splits at dots, but not at "\." or within brackets. */
Strings field_path_split(Arena *arena, const char *path);
/* Splits at `separator`, but not where a backslash precedes it. */
Strings field_path_split_at(Arena *arena, const char *path, char separator);

typedef struct {
    Arena *arena;
    NodeKind creates; /* what a missing last field starts as; NODE_NULL: nothing is made */
    Location at;      /* of the path */
    Error *err;
} PathQuery;

/* Sets `*found` to the node that the parts lead to, or to NULL. "[key=value]" is the first entry with just
 * that value, and "-" the last entry. */
bool field_path_get(const PathQuery *query, Node *root, const Strings *parts, Node **found);

/* Lists all nodes that the parts lead to. The value in "[key=value]" is a regular expression, and "*" is
 * every entry. A path that goes on into a string finds nodes of a copy. */
bool field_path_match(const PathQuery *query, Node *root, const Strings *parts, Nodes *found);

/* Returns the document that a scalar holds, read without a file name. */
Node *field_path_parse_embedded(const PathQuery *query, const Node *scalar);
