/* The targets of patches and replacements: patterns for an object's id, labels and annotations. */
#pragma once

#include "kustomize/label_selector.h"
#include "kustomize/pattern.h"
#include "kustomize/resource_set.h"

typedef struct {
    Pattern group, version, kind, name, namespace;
    const LabelSelector *labels, *annotations; /* NULL if not given */
} Selector;

/* `spec` has SHAPE_SELECTOR. A selector is whole after both. */
bool selector_compile_id(Arena *arena, const Node *spec, Selector *selector, Error *err);
bool selector_compile_metadata(Arena *arena, const Node *spec, Selector *selector, Error *err);

bool selector_constrains_id(const Selector *selector);
/* Whether one of its present and former ids matches in every part. */
bool selector_matches_any_id(const Selector *selector, const Resource *resource);
bool selector_matches_metadata(const Selector *selector, const Resource *resource);
/* A list, short if it can be, that has all the resources that match. Some may be deleted. */
Resources selector_candidates(const Selector *selector, ResourceSet *set);

/* What a patch's target selects: name and namespace may each be the original or the present one. */
bool selector_select(ResourceSet *set, const Node *spec, Resources *selected, Error *err);
