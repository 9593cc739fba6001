/* Telling a cluster's Flux and Kubernetes versions from the objects that install them. */
#pragma once

#include "model/fleet.h"

/* Sets a version that is still unknown, if `object` shows it. */
void versions_learn(Cluster *cluster, const Object *object);
/* Whether two copies of an object show the same versions, or none. */
bool versions_agree(const Object *a, const Object *b);
/* The spec of a FluxInstance, be it an object, a HelmRelease's values or a values file; or NULL. */
const Node *instance_spec(const Node *document);
