/* The fleet: who owns what in every cluster, according to one snapshot. Renderers make it; the
 * plan, the checks and the commands only read it. */
#pragma once

#include "base/remark.h"
#include "model/object.h"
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
    Objects objects; /* in Flux's order; none if foreign or failed */
    Error failure;   /* if failed */
    Remarks remarks;
    Inclusions inclusions;
    const ReadSet *reads; /* NULL if foreign */
    Digest digest;        /* equal digests mean equal state, objects, locations and remarks */
} Inventory;

typedef enum {
    OWNER_FLUX,
    OWNER_KPT,
    OWNER_PLAIN, /* manifests in a repository without Flux: validated, but nothing prunes them */
} OwnerKind;

typedef enum { DELETION_MIRROR_PRUNE, DELETION_DELETE, DELETION_ORPHAN } DeletionPolicy;

typedef enum {
    SOURCE_FETCHES,
    SOURCE_SUSPENDED,
    SOURCE_UNDEFINED, /* no inventory holds it, so it is a slip or was made by hand */
    SOURCE_STRANDED,  /* it selects a ref that its repository lacks */
} SourceState;

typedef struct {
    const char *owner; /* namespace/name */
    bool ready_expr;   /* which replaces the check of the revision */
    Location at;
} Dependency;

typedef struct Cluster Cluster;
typedef struct Owner Owner;
typedef VEC(const Owner *) Owners;

struct Owner {
    OwnerKind kind;
    const char *name; /* namespace/name */
    const Cluster *cluster;
    const Owner *parent;      /* who renders its definition; NULL for a root, even one that applies itself */
    const Object *definition; /* the Kustomization or inventory object; made up for a root not in git */
    const Inventory *inventory;

    /* The cluster that its objects go to: cluster->name, unless spec.kubeConfig names another. */
    const char *target;
    const char *source; /* Kind/namespace/name */
    const char *path;   /* clean, within the source's artifact */
    SourceState source_state;
    bool prune, suspended, force;
    bool substitutes_secrets; /* its objects may hold values that postBuild read from a Secret */
    DeletionPolicy deletion;  /* WaitForTermination counts as DELETION_DELETE */
    VEC(Dependency) depends_on;
};

static inline bool owner_lacks_source(const Owner *owner) {
    return owner->source_state >= SOURCE_UNDEFINED;
}

/* Whether git no longer shows the Kustomizations that it applied, though they run on. */
static inline bool owner_hides_children(const Owner *owner) {
    return owner->inventory->state == INVENTORY_FAILED || owner->source_state == SOURCE_STRANDED;
}

typedef struct {
    int major, minor; /* 0.0 when unknown */
} Version;

struct Cluster {
    const char *name;
    const char *fleet;    /* the name of the repository that holds its root; NULL for this one */
    const char *root;     /* PATH or DIR//PATH */
    const char *evidence; /* why this is a root, as a phrase */
    Location evidence_at;
    bool discovered;          /* not named by the server's config or --root */
    const char *source_url;   /* where the root reads this repository; NULL if git does not show it */
    const char *source_ref;   /* the full name of the ref that the root follows, or NULL */
    Version flux, kubernetes; /* configured, or shown by the repository */
    Owners owners;            /* parents before children */
    Map owners_by_name;
};

typedef struct {
    const Snapshot *snapshot;
    VEC(const Cluster *) clusters; /* by name */
    Strings followed_refs;         /* refs of this repository that some source selects */
    Strings unapplied;             /* gitignore patterns for paths never applied on purpose */
    Error layout_failure;          /* has a message if .custody.yaml is wrong */
    /* It keeps something of the fleet that it replaced, so its snapshot alone would give another. */
    bool inherits;
    Map parts; /* of a tenant: the Fleets that were joined, by Cluster.fleet; "" for its own */
} Fleet;

/* Sorts its clusters and followed refs. */
void fleet_sort(Fleet *fleet);
/* The fleet without the clusters of other repositories. NULL stays NULL. */
const Fleet *fleet_own_part(const Fleet *fleet);
const Cluster *fleet_cluster(const Fleet *fleet, const char *name);
const Owner *cluster_owner(const Cluster *cluster, const char *name);
/* The owner as another fleet has it, or NULL. */
const Owner *fleet_owner(const Fleet *fleet, const Owner *owner);
/* Searches the inventory; NULL if absent. */
const Object *inventory_find(const Inventory *inventory, Identity id);
/* Sets the digest, once everything else is final. */
void inventory_seal(Inventory *inventory);
/* "whole", "partial", "foreign" or "failed". */
const char *inventory_state_name(InventoryState state);

/* How much of a fleet could be seen. */
typedef struct {
    size_t clusters, owners, objects;
    size_t owners_by_state[INVENTORY_FAILED + 1];
} Coverage;

Coverage fleet_coverage(const Fleet *fleet);
/* "2 clusters, 8 owners (6 whole, 2 foreign), 24 objects". */
const char *coverage_format(Arena *arena, Coverage coverage);

/* Reads "2.8", "v1.34.3" and the like. */
bool version_parse(const char *text, Version *version);
/* False for an unknown version. */
bool version_at_least(Version version, int major, int minor);
