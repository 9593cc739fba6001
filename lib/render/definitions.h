/* What a CustomResourceDefinition defines. Its manifest may be a megabyte of schemas, so the little that a
 * render needs of it is kept apart in the cache. */
#pragma once

#include "render/index.h"
#include "render/renderer.h"

typedef struct {
    const char *kind;
    bool cluster_scoped;
    Strings versions; /* those that are served */
} DefinedKind;

const DefinedKind *defined_kind(Renderer *renderer, const Object *crd);

/* Adds the index keys under which definitions_find finds a CRD. */
void definition_keys(Arena *arena, const Object *object, Strings *keys);
/* What the index has for a kind; NULL if it lacks the CRD. With no `kind`, that of the group's first CRD. */
const DefinedKind *definitions_find(Renderer *renderer, ObjectIndex *index, const char *group,
                                    const char *kind);
