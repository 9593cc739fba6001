/* Laying one map over another, in the two ways that Argo CD does it. Maps merge, and all else replaces. */
#pragma once

#include "yaml/node.h"

typedef enum {
    MERGE_AS_PATCH,    /* a null deletes, as in a JSON merge patch */
    MERGE_SKIPS_EMPTY, /* a null, false, an empty string and an empty list change nothing that is there */
    MERGE_ALL,
} MergeRule;

/* `into` is changed, and gets clones. Either may be no map, and then nothing happens. */
void merge_maps(Arena *arena, Node *into, const Node *over, MergeRule rule);
/* The same for one key. */
void merge_field(Arena *arena, Node *into, const Node *over, const char *key, MergeRule rule);
