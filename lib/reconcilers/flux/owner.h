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
void flux_read_source(ClusterWalk *walk, Owner *owner);
bool flux_awaits(const Owner *owner, const Object *object);

/* Whether its spec.ignore keeps it from changing the field at a JSON pointer, once the object exists. */
bool flux_ignores(const Owner *owner, const Object *object, const char *pointer);
/* Whether its deletionPolicy deletes its objects whatever `prune` says. */
bool deletes_without_pruning(const Object *definition);
/* Whether git shows all of its live spec. It does not if the root is only assumed, if a patch that git
 * lacks may reach the spec, or if Flux leaves the live spec as it is. */
bool flux_spec_is_known(const Owner *owner);

/* For any of Flux's owners. */

/* Owner.target for a spec that may have a kubeConfig, and whose controller runs in `cluster`. */
const char *flux_target_of(Arena *arena, const char *cluster, const char *namespace, const Node *spec);
/* The variables in its spec that its parent had to leave as text. */
Strings flux_unresolved(Arena *arena, const Owner *owner);
/* The same, searching each definition only once for all walks. */
Strings flux_unresolved_in_walk(ClusterWalk *walk, const Owner *owner);
