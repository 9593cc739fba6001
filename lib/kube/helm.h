/* Reading Helm's own record of a release, which it keeps in a Secret. */
#pragma once

#include "kube/client.h"
#include "model/live_object.h"

/* Lists the objects that a live HelmRelease has installed; none if it, or its release, does not exist.
 * Only their identities are kept: the record also holds values and rendered Secrets. */
bool helm_released(Arena *arena, Kube *kube, Identity helm_release, Identities *released, Error *err);
