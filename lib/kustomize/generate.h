/* Generated ConfigMaps and Secrets, and the hashes in their names. */
#pragma once

#include "kustomize/layer.h"

/* Adds the object, or merges it into one that is there. `spec` has SHAPE_SECRET, and `defaults`
 * has SHAPE_GENERATOR_OPTIONS or is NULL. */
bool generate_object(const Layer *layer, const char *kind, const Node *spec, const Node *defaults,
                     const char *origin);

/* Appends a hash of its content to the name of each resource that asked for one. */
void generate_hashes(const Layer *layer);

/* How much the generators of one build may read. */
int64_t generate_most_bytes(void);
