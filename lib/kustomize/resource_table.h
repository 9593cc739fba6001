/* The objects of a kustomization, in order and with distinct ids. */
#pragma once

#include "kustomize/resource_index.h"

typedef struct {
    Arena *arena;
    MergeSchemas *schemas;
    Resources all;     /* in order, with the deleted ones */
    Resources renamed; /* since the last check that ids are unique */
    Map by_key;        /* every present and former id */
    ResourceIndex index;
} ResourceTable;

/* Declares `resource` as each one of the set that is not deleted. */
#define each_resource(resource, set)                                                                         \
    vec_each (resource, &(set)->all)                                                                         \
        if (!resource->node) {                                                                               \
        } else

/* Returns a resource that belongs to no set yet. */
Resource *resource_new(const ResourceTable *set, Node *object);
/* Fails if its id is taken. */
bool resources_add(ResourceTable *set, Resource *resource, Error *err);
/* Moves all of `from` into `set`. */
bool resources_take(ResourceTable *set, ResourceTable *from, Error *err);
/* To be called after an edit that may have changed the id, labels or annotations. */
void resources_refresh(ResourceTable *set, Resource *resource);
/* Fails if edits have left two resources with one id. */
bool resources_check_unique(ResourceTable *set, Error *err);

/* Returns the resources that have or had the id, in order. */
Resources resources_with_id(ResourceTable *set, const ResourceId *id);
/* Returns, in order, every resource whose indexed field is or was `word`, and perhaps others or deleted
 * ones. For "" it returns all. */
Resources resources_with(ResourceTable *set, IndexedField indexed, const char *word);
