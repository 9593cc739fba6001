/* The objects of a kustomization, in order and with distinct ids. */
#pragma once

#include "kustomize/traits.h"

typedef struct {
    Arena *arena;
    MergeSchemas *schemas;
    Resources all;     /* in order, with the deleted ones */
    Resources renamed; /* since the last check that ids are unique */
    Map by_key;        /* every present and former id */
    Traits traits;
} ResourceSet;

/* Declares `resource` as each one of the set that is not deleted. */
#define each_resource(resource, set)                                                                         \
    vec_each (resource, &(set)->all)                                                                         \
        if (!resource->node) {                                                                               \
        } else

/* A resource that belongs to no set yet. */
Resource *resource_new(const ResourceSet *set, Node *object);
/* Fails if its id is taken. */
bool resources_add(ResourceSet *set, Resource *resource, Error *err);
/* Moves all of `from` into `set`. */
bool resources_take(ResourceSet *set, ResourceSet *from, Error *err);
/* To be called after an edit that may have changed the id, labels or annotations. */
void resources_refresh(ResourceSet *set, Resource *resource);
/* Fails if edits have left two resources with one id. */
bool resources_check_unique(ResourceSet *set, Error *err);

/* Those that have or had the id, in order. */
Resources resources_with_id(ResourceSet *set, const ResourceId *id);
/* In order, at least those that have or had `word` as the trait; some may be deleted. With "", all. */
Resources resources_with(ResourceSet *set, Trait trait, const char *word);
