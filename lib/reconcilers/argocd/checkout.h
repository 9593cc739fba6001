/* The files that a repoURL and a revision stand for. Argo CD reads a whole checkout, with its symlinks and
 * with no ignore rules. */
#pragma once

#include "render/clusters.h"

typedef struct {
    const char *url, *revision; /* as written */
    const char *name;           /* host/path */
    const Snapshot *files;      /* NULL if they are not here */
    const char *subject, *why;  /* then the subject of a REMARK_UNSEEN, and a clause */
} Checkout;

typedef VEC(const Checkout *) Checkouts;

/* As the controllers in the cluster of that name would find it. Never NULL. */
const Checkout *checkout_find(ClusterWalk *walk, const char *cluster, const char *url, const char *revision);

/* A job records its reads of one snapshot. Returns the first files among the checkouts, or empty ones, and
 * makes the job's key depend on all the others as a whole. */
const Snapshot *checkouts_prepare(Renderer *renderer, const Checkouts *checkouts, InventoryJob *job);

/* A Root.source which says that `url` is this repository, and that the root follows `revision`. */
const Object *checkout_root_source(const FleetRender *render, const char *url, const char *revision);
