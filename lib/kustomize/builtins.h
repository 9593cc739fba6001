/* The keys of a kustomization that generate and transform, in the order that kustomize runs them. */
#pragma once

#include "kustomize/layer.h"

bool builtins_generate(const Layer *layer);
bool builtins_transform(const Layer *layer);
