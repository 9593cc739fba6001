/* ArtifactGenerators: artifacts put together by copying from other sources. */
#pragma once

#include "sources/artifact.h"

typedef struct {
    Renderer *renderer;
    const Object *object;
    /* The artifact of the source with this site_key. */
    Artifact (*source)(void *context, const char *key);
    void *context;
} Generator;

/* The generator's entries of spec.artifacts by name, with any spec.pathPattern filled in. */
Map generator_entries(const Generator *generator);
/* Runs the copies of one entry. */
Artifact generator_build(const Generator *generator, const Node *entry);
