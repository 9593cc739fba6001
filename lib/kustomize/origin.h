/* buildMetadata: the annotations that say where an object came from and what has edited it. */
#pragma once

#include "kustomize/layer.h"

/* Each returns an origin as YAML text, or NULL if the build tracks no origins. */
const char *origin_of_file(const Layer *layer, const char *reference);
/* For a key of the kustomization, which stands for the plugin `kind`. */
const char *origin_of_builtin(const Layer *layer, const char *kind);
const char *origin_of_plugin(const Layer *layer, const Resource *config);

/* Notes on every resource that a transformer has run. */
void origin_note_transformer(const Layer *layer, const char *origin);

/* Leaves the annotations as kustomize prints them: strings only, none of its own bookkeeping, and
 * what the top kustomization's buildMetadata asks for. */
void origin_finish_annotations(const Layer *top, Resource *resource);
bool origin_is_requested(const Layer *top, const char *option);
