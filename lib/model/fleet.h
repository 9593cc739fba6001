/* The fleet: who owns what in every cluster, according to one snapshot. Renderers make it; the
 * plan, the checks and the commands only read it. */
#pragma once

#include "base/remark.h"
#include "model/object_filter.h"
#include "snapshot/readset.h"

/* An object's absence is evidence only where it could have been seen. */
typedef enum {
    INVENTORY_WHOLE,
    INVENTORY_PARTIAL, /* REMARK_UNSEEN says what is missing */
    INVENTORY_FOREIGN, /* its source is not here; REMARK_UNSEEN says which */
    INVENTORY_FAILED,
} InventoryState;

/* One step by which a file or directory entered a render. */
typedef struct {
    const char *path; /* in the repository */
    Location from;    /* where it is named; no line if a directory scan found it */
} Inclusion;

typedef VEC(Inclusion) Inclusions;

/* The result of one render. Two fleets share the same Inventory when nothing it read changed. */
typedef struct {
    InventoryState state;
    Objects objects; /* in the order of the build; none if foreign or failed */
    Error failure;   /* if failed */
    Remarks remarks;
    Inclusions inclusions; /* the cache does not keep them */
    const ReadSet *reads;  /* NULL if foreign */
    Digest digest;         /* equal digests mean equal state, objects, locations and remarks */
    /* For inventory_candidates. It counts only while `objects` is the list that it was made of. */
    ObjectFilter filter;
    Objects filtered;
} Inventory;

typedef enum {
    SOURCE_FETCHES,
    SOURCE_SUSPENDED, /* it gets no new files at all */
    SOURCE_UNDEFINED, /* no inventory holds it, so it is a slip or was made by hand */
    SOURCE_STRANDED,  /* it selects a ref that its repository lacks */
} SourceState;

/* An owner that another waits for. */
typedef struct {
    const char *key, *name;
    /* The wait lasts until that owner has applied the same revision, provided that both read one source. */
    bool checks_revision;
    Location at;
} Dependency;

typedef struct Reconciler Reconciler; /* model/reconciler.h */
typedef struct Cluster Cluster;
typedef struct Owner Owner;
typedef VEC(const Owner *) Owners;

/* Whatever applies a set of objects, and deletes those that leave the set. */
struct Owner {
    const Reconciler *reconciler;
    const char
        *key; /* its group, kind, namespace and name: unique in its cluster, and the same in every fleet */
    const char *name; /* as people read it. Owners of two kinds may share one. */
    const Cluster *cluster;
    const Owner *parent;      /* the owner that renders its definition; NULL for a root */
    int depth;                /* the number of its ancestors */
    const Object *definition; /* made up for a root that is not in git */
    const Inventory *inventory;

    /* Its reconciler sets the rest. */
    void *spec;              /* the reconciler's own */
    const char *target;      /* the cluster that its objects go to */
    bool cluster_is_guessed; /* git does not say which, so the guess may change while the owner does not */
    const char *source; /* Kind/namespace/name of what hands it its files; "" for the repository itself */
    const char *path;   /* clean, within those files */
    SourceState source_state;
    /* The objects whose specs shape those files: the source's own, then those that it is made from. */
    Objects source_definitions;
    /* Equal for two specs of the source that give one revision for one commit, whatever their files.
     * NULL if other files are another revision. */
    const char *source_revision;
    const char *source_suspended; /* Kind/namespace/name of one among them that is suspended, or NULL */
    bool prune;                   /* it deletes an object that leaves its inventory */
    bool cascades;                /* deleting its definition deletes its objects */
    bool suspended;               /* it applies and prunes nothing for now */
    bool force;                   /* it deletes and recreates an object whose update is refused */
    bool uninstalls_on_failure;   /* if an update is refused, it deletes all its objects and starts anew */
    const char *chart;            /* the Helm chart that gives its objects, as people read it; or NULL */
    VEC(Dependency) depends_on;
    bool refuses_empty; /* it prunes nothing if that would leave it no object */
    Strings inputs;     /* the keys of the live objects that its spec takes values from */
    Strings secrets;    /* values from Secrets, which may stand in any of its objects: never to be shown */
};

/* The cluster in which its controller runs, and looks up what the spec names. */
const char *owner_controller_cluster(const Owner *owner);
/* False if its objects go to another cluster than its root's. */
bool owner_is_local(const Owner *owner);
/* Whether two owners apply to one cluster, even if that changes its name between their fleets. */
bool owners_share_target(const Owner *a, const Owner *b);

static inline bool owner_lacks_source(const Owner *owner) {
    return owner->source_state >= SOURCE_UNDEFINED;
}

/* Whether a run with its inventory deletes what that lacks. */
static inline bool owner_is_pruning(const Owner *owner) {
    const Inventory *inventory = owner->inventory;
    return owner->prune && !owner->suspended && inventory->state <= INVENTORY_PARTIAL &&
           !(owner->refuses_empty && inventory->state == INVENTORY_WHOLE && inventory->objects.len == 0);
}

/* Whether git no longer shows the owners that it defined, though they run on. */
static inline bool owner_hides_children(const Owner *owner) {
    return owner->inventory->state == INVENTORY_FAILED || owner->source_state == SOURCE_STRANDED;
}

typedef struct {
    int major, minor; /* 0.0 when unknown */
} Version;

struct Cluster {
    /* Its root as it was first seen. Naming the cluster or repointing its root leaves this as it is,
     * in the fleet that replaces this one; over longer spans the ledger keeps a cluster's identity. */
    const char *id;
    const char *name;      /* a label for people */
    const char *next_name; /* the name that it has once the previous fleet no longer counts; may be NULL */
    const char *fleet;     /* the name of the repository that holds its root; NULL for this one */
    const char *root;      /* PATH or DIR//PATH */
    const char *evidence;  /* why this is a root, as a phrase */
    Location evidence_at;
    const char *config_line;  /* if it is one of several readings of a root: the config that chooses it */
    bool discovered;          /* not named by the server's config or --root */
    const char *source_url;   /* where the root reads this repository; NULL if git does not show it */
    const char *source_ref;   /* the full name of the ref that the root follows, or NULL */
    Version flux, kubernetes; /* configured, or shown by the repository */
    Owners roots;             /* the owners with no parent; the first is the one at `root` */
    Owners owners;            /* parents before children */
    Map owners_by_key;
};

typedef struct {
    const Snapshot *snapshot;
    VEC(const Cluster *) clusters; /* by name */
    Strings followed_refs;         /* refs of this repository that some source selects */
    Strings unapplied;             /* gitignore patterns for paths never applied on purpose */
    Error layout_failure;          /* has a message if .custody.yaml is wrong */
    /* Something in it comes from the fleet that it replaced: its snapshot alone gives another fleet. */
    bool inherits;
    Map parts; /* of a tenant: the Fleets that were joined, by Cluster.fleet; "" for its own */
} Fleet;

/* Sorts its clusters and followed refs. */
void fleet_sort(Fleet *fleet);
/* The fleet without the clusters of other repositories. NULL stays NULL. */
const Fleet *fleet_own_part(const Fleet *fleet);
const Cluster *fleet_cluster(const Fleet *fleet, const char *name);
/* The cluster as another fleet has it, or NULL: the one with its id, or else with its name. */
const Cluster *fleet_same_cluster(const Fleet *fleet, const Cluster *cluster);
/* Whether the tree has a directory at the cluster's root. */
bool cluster_has_root_in(Arena *arena, const Cluster *cluster, const Snapshot *tree);
/* Whether it is a root that the server's config or --root names, and the fleet has no such path. */
bool is_missing_root(Arena *arena, const Fleet *fleet, const Owner *owner);
void cluster_add_owner(Arena *arena, Cluster *cluster, const Owner *owner);
/* The owner with that Owner.key. NULL if there is none, or if `cluster` is NULL. */
const Owner *cluster_find_owner(const Cluster *cluster, const char *key);
/* The owner as another fleet has it, or NULL. */
const Owner *fleet_owner(const Fleet *fleet, const Owner *owner);
/* Searches the inventory; NULL if absent. */
const Object *inventory_find(const Inventory *inventory, Identity id);
/* Returns the inventory's objects, or none if it surely has no object with a kind or key of `wanted`. */
const Objects *inventory_candidates(const Inventory *inventory, const ObjectFilter *wanted);
/* Inventories of owners that never come to be rendered. */
const Inventory *inventory_foreign(Arena *arena, Location at, const char *subject, const char *reason);
const Inventory *inventory_failed(Arena *arena, const Error *failure);
/* Sets the digest and the filter, once everything else is final. */
void inventory_seal(Inventory *inventory);
/* "whole", "partial", "foreign" or "failed". */
const char *inventory_state_name(InventoryState state);
/* The same for people, to follow "it is": "not visible to custody", for example. */
const char *inventory_state_words(InventoryState state);

enum { MOST_RECONCILERS = 16 };

/* How much of a fleet could be seen. */
typedef struct {
    size_t clusters, owners, objects;
    size_t owners_by_state[INVENTORY_FAILED + 1];
    size_t owners_by_kind[MOST_RECONCILERS]; /* in the order of all_reconcilers */
} Coverage;

Coverage fleet_coverage(const Fleet *fleet);
/* "2 clusters, 24 objects, from 6 Kustomizations and 2 HelmReleases (2 out of sight)". */
const char *coverage_format(Arena *arena, Coverage coverage);

/* Reads "2.8", "v1.34.3" and the like. */
bool version_parse(const char *text, Version *version);
/* False for an unknown version. */
bool version_at_least(Version version, int major, int minor);
