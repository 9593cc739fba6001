/* Kubernetes' label selectors in their text form: "app=web,tier in (a,b),!legacy". */
#pragma once

#include "yaml/node.h"

typedef struct LabelSelector LabelSelector;

/* `at` is where the text was written. The empty selector matches everything. */
const LabelSelector *label_selector_parse(Arena *arena, const char *text, Location at, Error *err);
/* `labels` is a map of labels or annotations, or NULL. */
bool label_selector_matches(const LabelSelector *selector, const Node *labels);
/* Returns the keys and values that every matching object has; none if `selector` is NULL. */
const Strings *label_selector_needs(const LabelSelector *selector);
