/* Walking the tree of kustomizations: each gathers what it includes, and then edits it. */
#pragma once

#include "kustomize/input.h"

/* Reads the kustomization file of layer->dir into layer->spec, or takes `document` for it if that
 * is not NULL. `named_at` is where the directory was named, if anywhere. */
bool accumulate_open(Layer *layer, const Node *document, Location named_at);
/* Opens the directory that `reference` names, as the layer `inner`. */
bool accumulate_enter(const Layer *layer, const Node *reference, const KustomizeInput *dir, bool as_component,
                      Layer *inner);
/* Builds an opened layer into layer->output. */
bool accumulate(const Layer *layer);
