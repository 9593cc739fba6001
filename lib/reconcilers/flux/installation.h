/* Flux's own installation as git shows it: the manifests of `flux bootstrap`, or a FluxInstance of the
 * Flux Operator, which may be written as the values of a HelmRelease. */
#pragma once

#include "model/fleet.h"

/* Whether an object of this identity can bear on how Flux's controllers run. */
bool may_configure_flux(Identity id);
/* The object that makes this controller deny references across namespaces; NULL unless git shows that. */
const Object *flux_lockdown(const Cluster *cluster, const char *controller);

/* Whether `flux bootstrap` wrote the object: a part of Flux, or the cluster's root or its source. */
bool is_bootstrap_object(Arena *arena, const Owner *owner, const Object *object);
/* Whether the operator applies the same object for this FluxInstance. It then takes Flux's labels off
 * the live object and marks it against pruning. False if `instance` is none. */
bool instance_takes_over(const Object *instance, const Object *object);
