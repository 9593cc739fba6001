/* Argo CD's kinds. What they apply is not rendered, so each is reported as unseen. */
#pragma once

#include "model/reconciler.h"

extern const Reconciler application_reconciler, application_set_reconciler;
