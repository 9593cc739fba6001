/* A Kustomization's spec.ignore: the fields that Flux writes when it creates an object, and never again.
 * A broad rule takes in the marks against pruning, or the labels by which an owner takes an object over. */
#pragma once

#include "kustomize/selector.h"
#include "model/object.h"

typedef struct {
    const Nodes *pointers;
    Selector target;
} IgnoredFieldRule;

typedef VEC(IgnoredFieldRule) IgnoredFields;

/* Leaves out a rule whose target does not compile: with that, Flux applies nothing. */
IgnoredFields ignored_fields_read(Arena *arena, const Node *spec);
/* Whether a rule for the object names the field at a JSON pointer, or one above it. */
bool ignored_fields_cover(const IgnoredFields *rules, const Object *object, const char *pointer);
