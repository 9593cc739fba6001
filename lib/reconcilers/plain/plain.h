/* Manifests in a repository where no controller is found: they are validated, and nothing prunes them.
 * Each outermost kustomize directory, and each directory of loose manifests, counts as a cluster, since
 * any two may be alternatives. */
#pragma once

#include "model/reconciler.h"

extern const Reconciler plain_reconciler;
