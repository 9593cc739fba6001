/* Whether two manifests give a field the same value in the cluster: after defaults, and however
 * a quantity is spelled. */
#pragma once

#include "openapi/walk.h"

/* UNSURE: a variable, an encrypted value or a value that the server assigns may equal the other. */
typedef enum { VALUES_SAME, VALUES_UNSURE, VALUES_DIFFER } Likeness;

typedef struct {
    Likeness likeness;
    /* The first place inside that makes it so, if they are not the same. */
    const char *path;
    Location at;
    const Node *before, *after; /* either may be NULL */
} ValueDifference;

/* Compares `before` with the value at `after`. Fields whose names are among the words `ignored`
 * do not count, at any depth. */
ValueDifference compare_values(const SchemaWalk *walk, const Node *before, const SchemaPlace *after,
                               const char *const *ignored);
