/* Strategic merge as kustomize does it, which is not quite as the API server does. It walks the
 * whole object, so it also tidies lists and drops empty values that the patch does not mention. */
#pragma once

#include "base/remark.h"
#include "kustomize/merge_schema.h"

typedef struct {
    Arena *arena;
    MergeSchemas *schemas;
    Remarks *remarks; /* gets one for each list entry that lacks its merge key */
    Error *err;
    bool no_short_cuts; /* as in KustomizeRequest */
} Merger;

/* Merges `patch` into `dest`; either may be NULL. Both are changed, and `*result` is made of their
 * nodes. It is NULL if the value is deleted. `name` is the field that they are values of. */
bool merge_value(const Merger *merger, const char *name, Node *dest, Node *patch, MergeSchema schema,
                 Node **result);

/* Merges two lists entry by entry, into `dest`. With no keys, entries are scalars. */
bool merge_entries(const Merger *merger, const char *name, Node *dest, const Node *patch, MergeSchema items,
                   const Strings *keys);
