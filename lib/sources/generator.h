/* ArtifactGenerators: artifacts put together by copying from other sources. */
#pragma once

#include "sources/artifact.h"

typedef struct {
    Renderer *renderer;
    const Object *object;
    /* The artifact of the source with this index_key. */
    Artifact (*source)(void *context, const char *key);
    void *context;
} ArtifactGenerator;

/* The generator's entries of spec.artifacts by name, with any spec.pathPattern filled in. */
Map generator_entries(const ArtifactGenerator *generator);
/* Runs the copies of one entry. */
Artifact generator_build(const ArtifactGenerator *generator, const Node *entry);
