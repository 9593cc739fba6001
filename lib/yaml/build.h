/* Building one document's nodes from its events: types, aliases and merge keys, none of which
 * libyaml resolves. Private to lib/yaml. */
#pragma once

#include "base/map.h"
#include "yaml/events.h"
#include "yaml/read.h"

typedef struct {
    Arena *arena, *scratch;
    Events *events;
    unsigned flags;
    Remarks *remarks;
    int64_t *values;      /* read so far from this file */
    int64_t *alias_nodes; /* spent so far in this file */
    Error *err;
    Map anchors;
    Nodes open_items;          /* of the lists being built, innermost last */
    Fields open_fields;        /* of the maps being built */
    const char *outer_keys[2]; /* the first keys on the way from the root */
    int depth, deepest, flow_depth;
    int64_t nodes;
} NodeBuilder;

/* Abandons the work if the count passes limits.nodes. */
void count_values(int64_t *values, int64_t more);

/* Returns the node that starts at the current event; its last event is current afterwards. */
Node *build_node(NodeBuilder *builder);
