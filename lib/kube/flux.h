/* Flux's status in a live cluster: its Kustomizations and HelmReleases, and which of them owns each object.
 */
#pragma once

#include "base/map.h"
#include "kube/client.h"
#include "model/fleet.h"

#define FLUX_PRUNE_KEY GROUP_FLUX_KUSTOMIZE "/prune"
#define FLUX_NAME_KEY GROUP_FLUX_KUSTOMIZE "/name"
#define FLUX_NAMESPACE_KEY GROUP_FLUX_KUSTOMIZE "/namespace"

/* A HelmRelease has no source, path or revision here. */
typedef struct {
    const char *name; /* as Owner.name */
    Identity source;
    const char *path; /* clean */
    bool suspended, deleting;

    const char *revision; /* the last that it began to build, or "" */
    const char *origin; /* of the artifact that it last applied: the revision that it was made from, or "" */
    /* It has applied and pruned that revision with its present spec, whatever its health. */
    bool applied;
    bool ready;          /* and it is healthy too */
    bool spec_seen;      /* no run with an earlier spec is still going */
    bool busy;           /* building, applying or pruning just now */
    const char *failure; /* Flux's error, or NULL */
    Map inventory;       /* of Identity, by identity_key */
    bool has_inventory;  /* a HelmRelease has none before Flux 2.8, or before its first install */
} LiveOwner;

const LiveOwner *live_owner_of(Arena *arena, const Node *object);
const LiveOwner *live_release_of(Arena *arena, const Node *object);
/* Reads every Kustomization in the cluster at one instant, as LiveOwner by name. */
bool live_owners_read(Arena *arena, Kube *kube, Map *owners, Error *err);

typedef struct {
    const char *revision, *origin; /* of its artifact; "" if it has none */
    const char *failure;           /* its error or its generator's, with the object's name; or NULL */
} LiveSource;

/* Returns NULL if the source does not exist or may not be read. */
const LiveSource *live_source_read(Arena *arena, Kube *kube, Identity id);

/* Whether it is a Kustomization that applies to its own cluster: no kpt package, and no spec.kubeConfig. */
bool flux_applies_here(const Owner *owner);

/* The live form of an owner in git, or NULL. A root may run under another name than git suggests. */
const LiveOwner *live_owner_for(const Map *owners, const Owner *owner);

/* Fails unless a Kustomization runs with the path of one of the cluster's roots. The kubeconfig
 * then leads somewhere else, and nothing that is absent there is evidence. */
bool live_confirm_cluster(const Map *owners, const Cluster *cluster, Error *err);

/* Returns the Kustomization that an object's labels name, or NULL. */
const char *live_object_owner(Arena *arena, const Node *object);
/* The same for the HelmRelease. */
const char *live_object_release(Arena *arena, const Node *object);
/* Whether helm-controller itself has put `keep` on the object, so that the release's record has it too. */
bool live_object_kept_by_helm(const Node *object);

/* Returns the commit in a revision such as "main@sha1:0f3a...", or NULL if it names none. */
const char *revision_commit(const char *revision);
/* Whether the revision is a commit of the ref with this full name. */
bool revision_follows(Arena *arena, const char *revision, const char *ref);
