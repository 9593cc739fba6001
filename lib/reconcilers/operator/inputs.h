/* A ResourceSet's input sets: its own and its providers', flattened or permuted. */
#pragma once

#include "base/remark.h"
#include "model/object.h"
#include "template/value.h"

/* Stands in an object for a value that only the cluster knows, as a variable that git lacks does. */
#define UNKNOWN_INPUT "${unknown}"

/* A ResourceSetInputProvider that a ResourceSet takes inputs from. */
typedef struct {
    const char *name;
    const Object *object; /* NULL if it is not in git */
    Location at;          /* of the reference */
} InputProvider;

typedef VEC(InputProvider) InputProviders;

typedef struct {
    const Object *definition;
    InputProviders providers; /* by name */
    Strings secrets;          /* as Owner.secrets */
} ResourceSetSpec;

/* A provider whose inputs git does not hold gives one set, whose values are unknown, and a remark. */
bool input_sets(Arena *arena, const ResourceSetSpec *spec, TemplateValueList *sets, Remarks *remarks,
                Error *err);
