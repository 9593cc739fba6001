/* What a live cluster shows of a rendered object that git cannot. kube/live.h finds it out, and
 * `custody tree --live` prints it. */
#pragma once

#include "base/map.h"
#include "model/fleet.h"

typedef VEC(Identity) Identities;

typedef struct {
    Identities released; /* of a HelmRelease: the objects in its Helm release */
    /* Set if the live object's labels do not name the owner that renders it: namespace/name of
     * the one that they do, or "" for none. */
    const char *live_owner;
} LiveObject;

typedef struct {
    Arena *arena;
    Map seen; /* of LiveObject */
} LiveObjects;

/* NULL if the cluster adds nothing, or if `live_objects` is NULL. */
const LiveObject *live_object_of(const LiveObjects *live_objects, const Owner *owner, const Object *object);
/* Adds an empty one if need be. */
LiveObject *live_object_ensure(LiveObjects *live_objects, const Owner *owner, const Object *object);
