/* The objects that a Flux object names: what it waits for, reads from, or wakes. */
#pragma once

#include "model/object.h"

typedef enum { REFERENCE_DEPENDS_ON, REFERENCE_SOURCE, REFERENCE_RECEIVER } ReferenceKind;

typedef struct {
    ReferenceKind kind;
    Identity target;
    const char *key; /* identity_key(target) */
    Location at;
} Reference;

typedef VEC(Reference) References;

/* Leaves out wildcards, names that hold a variable, and kinds that controllers make. */
References references_of(Arena *arena, const Object *object);
/* Whether a reference can name an object of this kind. */
bool can_be_referenced(Identity id);
