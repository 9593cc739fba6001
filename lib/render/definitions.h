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

/* Adds the index keys under which definitions_serve finds a CRD. */
void definition_keys(Arena *arena, const Object *object, Strings *keys);
/* Whether a CRD in the index is seen to serve that version of a kind. With no `kind`, the group's first CRD
 * is asked. */
bool definitions_serve(Renderer *renderer, ObjectIndex *index, const char *group, const char *version,
                       const char *kind);
