/* Indexes from a name, a label and the like to the resources that have it, so that a target costs
 * what it selects. Each is made on first use and only grows: whoever reads one tests what it finds. */
#pragma once

#include "kustomize/resource.h"

/* A label's key and its value each count as the trait, and likewise an annotation's. */
typedef enum { TRAIT_NAME, TRAIT_NAMESPACE, TRAIT_KIND, TRAIT_LABEL, TRAIT_ANNOTATION, TRAIT_COUNT } Trait;

/* A zeroed one has no index yet. */
typedef struct {
    Map *indexes[TRAIT_COUNT]; /* of Resources */
} Traits;

/* In the order of `all`. Noting one of them again does not disturb the result. */
Resources traits_find(Arena *arena, Traits *traits, const Resources *all, Trait trait, const char *word);
/* For a resource that is new or was edited. */
void traits_note(Arena *arena, Traits *traits, Resource *resource);
/* In place of noting each resource, after an edit that leaves ids alone. */
void traits_forget_metadata(Traits *traits);
