/* A fleet under construction: its clusters, each with its id, name and settings. */
#pragma once

#include "render/walk.h"

typedef VEC(ClusterWalk *) ClusterWalks;

struct FleetRender {
    Fleet fleet;
    Renderer *renderer;
    RenderRequest request;
    Layout own_layout; /* from .custody.yaml */
    Layout layout;     /* the server's, over that */
    Map followed;      /* the refs of this repository that some source selects */
    Map followed_of_tenant;
    RenderTrace trace;

    Map clusters; /* of Cluster, by name */
    ClusterWalks walks;
    Map roots;          /* of ClusterWalk, by each text that names its root */
    Map continued;      /* the names of the previous fleet's clusters that have a successor */
    Map claimed;        /* the directories whose manifests an owner from add_owners has taken */
    size_t objects;     /* in all walks */
    PointerMap trials;  /* of ClusterWalk, by root definition: those that a cluster may take over */
    PointerMap carried; /* of ClusterWalk: those of other fleets, over this one's files */
};

/* Reads the layout, and leaves the fleet without clusters. */
FleetRender *render_begin(Renderer *renderer, const RenderRequest *request);
/* The same request and layout with no clusters and no previous fleet, for trying roots out. */
FleetRender render_trial(const FleetRender *render);

/* Walks a root's cluster, which is known by `text`. `settled` is where the root turned out to be, which
 * may differ. Returns NULL if `text` is taken already. */
ClusterWalk *render_add_cluster(FleetRender *render, Root root, const char *text, const char *settled);
/* The cluster of that name. One that has to be added gets the evidence, and has no controller. */
Cluster *render_named_cluster(FleetRender *render, const char *name, const char *evidence, Location at);
/* The nearest directory among `claimed` that holds the path, or NULL. */
const char *render_claimant(const FleetRender *render, const char *path);
/* The variables that the config gives the cluster whose root is at `text`. */
Map render_cluster_vars(const FleetRender *render, const char *text);
/* Likewise the source that it says is this repository, or NULL. */
const char *render_cluster_source(const FleetRender *render, const char *text);

/* The directory from which the OCI artifact at `url` is made, or NULL. */
const char *layout_artifact_dir(Arena *arena, const Layout *layout, const char *url);

/* A root is written PATH or DIR//PATH. The first returns the PATH, and the last cleans a person's text. */
const char *root_text_split(Arena *arena, const char *text, const char **dir);
const char *root_text_join(Arena *arena, const char *dir, const char *path);
const char *root_text_clean(Arena *arena, const char *text);
