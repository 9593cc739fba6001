/* What a live cluster shows of a rendered object that git cannot. kube/live.h finds it out, and
 * `custody tree --live` prints it. */
#pragma once

#include "base/map.h"
#include "object/fleet.h"

typedef VEC(Identity) Identities;

typedef struct {
    Identities released; /* of a HelmRelease: the objects in its Helm release */
    /* Set if the live object's labels do not name the owner that renders it: namespace/name of
     * the one that they do, or "" for none. */
    const char *live_owner;
} Sighting;

typedef struct {
    Arena *arena;
    Map seen; /* of Sighting */
} Sightings;

/* NULL if the cluster adds nothing, or if `sightings` is NULL. */
const Sighting *sighting_of(const Sightings *sightings, const Owner *owner, const Object *object);
/* Adds an empty one if need be. */
Sighting *sighting_ensure(Sightings *sightings, const Owner *owner, const Object *object);
