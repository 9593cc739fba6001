/* The two template syntaxes of an ApplicationSet, which apply to each string by itself: {{key}}, and Go's.
 *
 * Parameters are a map. For the first syntax it is flat, with dots in its keys. If it is NODE_OPEN, git
 * does not show all its keys. */
#pragma once

#include "template/template.h"

typedef struct {
    Arena *arena;
    Error *err;
    TemplateRun *run;  /* NULL for {{key}} */
    PointerMap parsed; /* of Template, by the address of its text */
} Expander;

/* `spec` is the ApplicationSet's. */
Expander expander_new(Arena *arena, const Node *spec, Error *err);

static inline bool expander_is_flat(const Expander *expander) {
    return !expander->run;
}

/* Returns a copy of `node` with its strings and keys expanded, or NULL on failure. A string that depends on
 * something unknown is NODE_UNKNOWN, and has only the text before that. */
Node *expand_node(Expander *expander, const Node *node, const Node *parameters);
/* Whether anything in the node is NODE_UNKNOWN. */
bool has_unknown(const Node *node);

/* Adds what `node` holds to the map `flat` as strings, under keys that are joined by dots. */
void flatten_parameters(Arena *arena, Node *flat, const char *prefix, const Node *node);
/* What the template function `normalize` makes of a name. */
const char *normalize_name(Arena *arena, const char *name);
