/* From a Flux Kustomization to an owner with its inventory. model/reconciler.h describes the flux_
 * functions. */
#pragma once

#include "sources/sources.h"

static inline bool is_kustomization(Identity id) {
    return identity_is(id, GROUP_FLUX_KUSTOMIZE, "Kustomization");
}

void flux_read_spec(Arena *arena, Owner *owner);
bool flux_is_ready(ClusterWalk *walk, const Owner *owner);
void flux_render(ClusterWalk *walk, Owner *owner);
bool flux_is_outdated(const Owner *owner);
const Inventory *flux_render_again(ClusterWalk *walk, const Owner *owner);

/* Whether its deletionPolicy deletes its objects whatever `prune` says. */
bool deletes_without_pruning(const Object *definition);
