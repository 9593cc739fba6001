/* A summary of a set of objects, which can tell that a kind or a key is not among them. A question to a whole
 * cluster then looks only into the few inventories that may hold the answer. */
#pragma once

#include "model/object.h"

/* Bloom filters. A zeroed one is that of no objects. */
typedef struct {
    uint64_t kinds[4], keys[8];
} ObjectFilter;

void object_filter_add_kind(ObjectFilter *filter, const char *kind);
void object_filter_add_key(ObjectFilter *filter, const char *key);
ObjectFilter object_filter_of_kinds(const char *const *kinds);
ObjectFilter object_filter_of_objects(const Objects *objects);
/* False only if the two have neither a kind nor a key in common. */
bool object_filters_may_meet(const ObjectFilter *a, const ObjectFilter *b);
