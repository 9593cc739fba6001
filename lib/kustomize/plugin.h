/* kustomize's builtin plugins, configured by objects that `generators`, `transformers` and
 * `validators` name. No other plugin runs, as none does under Flux. */
#pragma once

#include "kustomize/layer.h"

bool plugin_generate(const Layer *layer, const Resource *config);
bool plugin_transform(const Layer *layer, const Resource *config);
/* Runs a transformer that must change nothing. */
bool plugin_validate(const Layer *layer, const Resource *config);
