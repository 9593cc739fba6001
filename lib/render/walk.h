/* Walking one cluster: from its root, through every Kustomization that some owner renders. */
#pragma once

#include "reconcilers/flux/owner.h"

/* Every Cluster whose owners are Flux's is the start of one of these. */
typedef struct {
    Cluster cluster;
    Setting *setting;
    Root root;
    Map vars;                /* from the config */
    const Cluster *previous; /* the same cluster in the fleet that this one replaces, or NULL */
    Map sites;               /* of Sources, by the name of the cluster: kubeConfig leads to others */
    Map cluster_scoped;      /* for render/scopes.h */
} FluxCluster;

/* A root that applies itself has the spec and source that it renders, not those first written.
 * Brings `root` up to date with them, and returns its inventory. */
const Inventory *walk_settle_root(Setting *setting, Root *root, const Map *vars);

/* Abandons the work if `count` passes limits.objects. */
void check_object_count(size_t count);

/* Fills in the cluster's owners, source and versions. */
void walk_cluster(FluxCluster *walk);
