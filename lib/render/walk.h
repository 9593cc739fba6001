/* Walking one cluster: from its root, through every owner that another defines. */
#pragma once

#include "render/index.h"
#include "render/renderer.h"

/* A controller would flap for ever on definitions that keep redefining each other. */
enum { MOST_PASSES = 8 };

/* An owner that nothing else has to define, and what it reads. */
typedef struct {
    const char *dir; /* from which its artifact is made; "" for the whole repository */
    const Object *definition;
    const Object *source; /* the object that hands it its files; NULL if its kind has none */
    bool assumed;         /* git shows only the path: the names are those that its kind gives by default */
    bool bootstrapped;    /* so those names are sure */
    bool named;           /* by the server's config or --root */
    bool is_patched;      /* it renders another spec for itself or its source than its evidence has */
    bool is_sure;         /* it stays a root while its path exists, whatever it renders */
    bool is_guess;        /* what its cluster does not read is still validated as plain manifests */
    Objects others;       /* the definitions of further owners with no parent, which are applied with it */
    const Cluster *was;   /* its cluster in the previous fleet, where neither path nor file would tell */
    const char *evidence;
    Location at;
} Root;

struct ClusterWalk {
    Cluster cluster;
    FleetRender *fleet;
    Root root;
    Map vars;                /* from the config */
    const char *own_source;  /* likewise: a source that is this repository, or NULL */
    const Cluster *previous; /* the same cluster in the fleet that this one replaces, or NULL */
    Map indexes;             /* of ObjectIndex, by the name of the cluster: owners may apply to others */
    Map cluster_scoped;      /* for render/scopes.h */
    /* For walk_take_over. */
    VEC(Map) unbuilt;                   /* for each pass, the keys of the failed and foreign owners */
    VEC(const Inventory *) as_rendered; /* each owner's, before the scopes were corrected */
    bool asks_previous;                 /* a reconciler has looked into `previous`, or would have */
};

/* The walk that made a cluster of any fleet. NULL if `cluster` is, or if no controller runs its root. */
ClusterWalk *cluster_walk(const Cluster *cluster);

/* Fills in the cluster's owners and versions. */
void walk_cluster(ClusterWalk *walk);
/* Makes `trial`, a finished walk of the same root and request with no previous cluster, into what
 * walk_cluster would make of `walk`. Returns false, and changes nothing, if the previous cluster could make a
 * difference. */
bool walk_take_over(ClusterWalk *trial, const ClusterWalk *walk);
/* A walk with the same definitions, no owners, and the files of another fleet. */
ClusterWalk *walk_carry_over(const ClusterWalk *walk, FleetRender *fleet);

/* What the controllers in the cluster of that name can look up. */
ObjectIndex *walk_index(ClusterWalk *walk, const char *cluster);
/* Whether `key` names the root's source, as seen from that cluster. */
bool walk_is_root_source(const ClusterWalk *walk, const char *cluster, const char *key);
/* Whether the key is the root's source's, or has been rendered. Asking this is no look-up. */
bool walk_knows(const ClusterWalk *walk, const char *cluster, const char *key);
/* Notes in the renderer's trace what has been looked up. */
void walk_trace(const ClusterWalk *walk);

/* The owner that an object defines, with its spec read and no inventory yet. */
Owner *owner_read(Arena *arena, const Cluster *cluster, const Owner *parent, const Object *definition);
/* Whether all that it will look up has been rendered. */
bool owner_is_ready(ClusterWalk *walk, const Owner *owner);
/* Gives it its inventory. */
void walk_render(ClusterWalk *walk, Owner *owner);

/* Abandons the work if `count` passes limits.objects. */
void check_object_count(size_t count);
