/* Flux Kustomizations as owners: what kustomize-controller applies and prunes. */
#pragma once

#include "model/reconciler.h"

extern const Reconciler flux_reconciler;

#define FLUX_PROTECTION GROUP_FLUX_KUSTOMIZE "/prune: disabled"

static inline bool owner_is_flux(const Owner *owner) {
    return owner->reconciler == &flux_reconciler;
}

/* The Kustomization that Flux's labels name as NAMESPACE/NAME. NULL if there is none, or no cluster. */
const Owner *flux_owner_named(Arena *arena, const Cluster *cluster, const char *name);
