/* Indexes from a name, a label and the like to the resources that have it, so that selecting a target need
 * not test every resource. Each index is made on first use and never shrinks, so the caller must test the
 * resources that it gets. */
#pragma once

#include "kustomize/resource.h"

/* Labels and annotations are indexed both by key and by value. */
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

/* Returns the resources indexed under `word`, in the order of `all`. Adding one of them again does not
 * change the returned list. */
Resources resource_index_find(Arena *arena, ResourceIndex *index, const Resources *all, IndexedField indexed,
                              const char *word);
/* Indexes a resource that is new or was edited. */
void resource_index_add(Arena *arena, ResourceIndex *index, Resource *resource);
/* Drops the indexes of labels and annotations, after an edit of many resources that leaves ids alone. */
void resource_index_drop_metadata(ResourceIndex *index);
