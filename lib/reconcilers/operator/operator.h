/* The Flux Operator's kinds of owner. A ResourceSet is rendered. What a FluxInstance makes is not. */
#pragma once

#include "model/reconciler.h"

extern const Reconciler resource_set_reconciler, flux_instance_reconciler;
