/* Indexes from a name, a label and the like to the resources that have it, so that a target costs
 * what it selects. Each is made on first use and only grows: whoever reads one tests what it finds. */
#pragma once

#include "kustomize/resource.h"

/* A label's key and its value each count as the trait, and likewise an annotation's. */
typedef enum {
    INDEX_NAME,
    INDEX_NAMESPACE,
    INDEX_KIND,
    INDEX_LABEL,
    INDEX_ANNOTATION,
    INDEX_COUNT
} IndexedField;

/* A zeroed one has no index yet. */
typedef struct {
    Map *indexes[INDEX_COUNT]; /* of Resources */
} ResourceIndex;

/* In the order of `all`. Noting one of them again does not disturb the result. */
Resources resource_index_find(Arena *arena, ResourceIndex *index, const Resources *all, IndexedField indexed,
                              const char *word);
/* For a resource that is new or was edited. */
void resource_index_add(Arena *arena, ResourceIndex *index, Resource *resource);
/* In place of noting each resource, after an edit that leaves ids alone. */
void resource_index_drop_metadata(ResourceIndex *index);
