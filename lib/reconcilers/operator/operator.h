/* The Flux Operator's kinds. What they make is not rendered, so each is reported as unseen. */
#pragma once

#include "model/reconciler.h"

extern const Reconciler resource_set_reconciler, flux_instance_reconciler;
