/* kpt packages with an inventory, as owners of what `kpt live apply` would apply. With its default
 * policy it applies and prunes only what it owns.
 *
 * Git does not say where a package is applied. It joins the cluster that its Kptfile's annotation
 * names, else the only cluster that has a controller, else one that is called "kpt". */
#pragma once

#include "model/reconciler.h"

extern const Reconciler kpt_reconciler;
