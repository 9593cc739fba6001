/* The targets of patches and replacements: patterns for an object's id, labels and annotations. */
#pragma once

#include "base/regex.h"
#include "kustomize/label_selector.h"
#include "kustomize/resource_table.h"

/* A part of a target, such as its name: a regular expression that must match the whole text. */
typedef struct {
    const char *text;       /* "" matches anything */
    const Regex *regex;     /* NULL if `text` can only match itself */
    Strings required_texts; /* if any, each match contains one of them: a quick first test */
} SelectorPattern;

bool pattern_compile(Arena *arena, const char *text, Location at, SelectorPattern *pattern, Error *err);
bool pattern_matches(const SelectorPattern *pattern, const char *text);
/* Returns the only text that the pattern matches, or "" if there may be others. */
const char *pattern_literal(const SelectorPattern *pattern);

typedef struct {
    SelectorPattern group, version, kind, name, namespace;
    const LabelSelector *labels, *annotations; /* NULL if not given */
} Selector;

/* Each compiles one half of a selector from `spec`, which has SHAPE_SELECTOR. */
bool selector_compile_id(Arena *arena, const Node *spec, Selector *selector, Error *err);
bool selector_compile_metadata(Arena *arena, const Node *spec, Selector *selector, Error *err);

bool selector_constrains_id(const Selector *selector);
/* Whether one of its present and former ids matches in every part. */
bool selector_matches_any_id(const Selector *selector, const Resource *resource);
bool selector_matches_metadata(const Selector *selector, const Resource *resource);
/* Returns every resource that matches, and perhaps others or deleted ones. */
Resources selector_candidates(const Selector *selector, ResourceTable *set);

/* Lists the resources that a patch's target selects: name and namespace may each be the original or the
 * present one. */
bool selector_select(ResourceTable *set, const Node *spec, Resources *selected, Error *err);
