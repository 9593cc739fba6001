/* Name references: a field that names a renamed object gets its new name. */
#pragma once

#include "kustomize/layer.h"

bool references_fix(const Layer *top);
