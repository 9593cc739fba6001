/* The clusters of a fleet under construction: giving each root its name and settings, and walking it. */
#pragma once

#include "render/walk.h"

/* A fleet, with what only this module knows of it. */
typedef struct {
    Fleet fleet;
    Setting setting;
    Layout own_layout;     /* from .custody.yaml */
    const Fleet *previous; /* may be NULL */
    bool is_tenant;
    Strings only; /* the roots to take in place of config and discovery */
    Trace trace;
    VEC(FluxCluster *) walks;
    size_t objects;   /* in all of them */
    Map roots, names; /* of FluxCluster: those that are taken */
    Map continued;    /* the names of the previous fleet's clusters that have a successor */
    Map crossings;    /* of Sources: another fleet's source definitions, over this one's trees */
} FluxFleet;

/* Reads the layout, and leaves the fleet without clusters. */
FluxFleet *clusters_begin(Renderer *renderer, const RenderRequest *request);

/* Settles a root, as walk_settle_root does, with the variables that are configured for it. */
const Inventory *clusters_settle(FluxFleet *state, Root *root);
/* Walks a root's cluster. It is known by `text` or, if that is NULL, by the path that the root has
 * settled on. Returns NULL if that is taken already. */
FluxCluster *clusters_add(FluxFleet *state, Root root, const char *text);

/* Whether a cluster of some fleet was made here, and so is the start of a FluxCluster. */
bool is_flux_cluster(const Cluster *cluster);
