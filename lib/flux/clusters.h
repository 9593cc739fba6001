/* The clusters of a fleet under construction: giving each root its name and settings, and walking it. */
#pragma once

#include "flux/walk.h"

/* A fleet, with what only this module knows of it. */
typedef struct {
    Fleet fleet;
    Setting setting;
    Layout own_layout;     /* from .custody.yaml */
    const Fleet *previous; /* may be NULL */
    VEC(FluxCluster *) walks;
    Map roots, names; /* of FluxCluster: those that are taken */
    Map continued;    /* the names of the previous fleet's clusters that have a successor */
    Map crossings;    /* of Sources: another fleet's source definitions, over this one's trees */
} FluxFleet;

/* Reads the layout, and leaves the fleet without clusters. */
FluxFleet *clusters_begin(Renderer *renderer, const RenderRequest *request);

/* Settles a root, as walk_settle_root does, with the variables that are configured for it. */
const Inventory *clusters_settle(FluxFleet *state, Root *root);
/* Walks a root's cluster. `named` is the path by which the server's config or --root names it, or
 * NULL. Returns NULL if the root is taken already. */
FluxCluster *clusters_add(FluxFleet *state, Root root, const char *named);
