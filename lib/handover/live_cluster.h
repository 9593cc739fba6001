/* One cluster as git says it should be at a commit, beside what Flux reports of it now. */
#pragma once

#include "kube/flux.h"
#include "workspace/workspace.h"

typedef struct {
    Arena *arena;
    Kube *kube;
    const Repo *repo;
    const char *ref, *commit;
    const Cluster *cluster; /* NULL if the commit has no such cluster */
    Map live;               /* the Kustomizations: of LiveOwner, by name */
    Map *releases;          /* likewise the HelmReleases that were asked for; NULL for one that is absent */
} LiveCluster;

/* Returns the fleet when `ref` holds `commit`. */
const Fleet *handover_fleet(Arena *arena, Workspace *workspace, const char *ref, const char *commit,
                            Error *err);

/* Connects to the named cluster and reads its Kustomizations. `fleet` is that of `commit`. */
LiveCluster *live_cluster_read(Arena *arena, Workspace *workspace, const char *cluster, const Fleet *fleet,
                               const char *ref, const char *commit, Error *err);

/* Reads the HelmReleases among the named owners, once each, so that the functions below can answer for them.
 * That is after the Kustomizations, so a release has the spec that its parent is seen to have applied. */
bool live_cluster_read_releases(const LiveCluster *seen, const Strings *names, Error *err);

/* Whether an Owner.name is that of a Kustomization, or of a HelmRelease. The progress of any other kind of
 * owner is not read. */
bool is_kustomization_name(const char *name);
bool is_release_name(const char *name);

/* Returns the live form of the owner with that name, or NULL. */
const LiveOwner *live_cluster_owner(const LiveCluster *seen, const char *name);
/* Returns that owner as git has it, or NULL. */
const Owner *live_cluster_wanted(const LiveCluster *seen, const char *name);

typedef enum {
    REVISION_CURRENT, /* the commit that the cluster is compared with */
    REVISION_OTHER,   /* another commit of the ref, or none yet */
    REVISION_OPAQUE,  /* it tells nothing: another ref, another repository, a digest, a chart */
} RevisionMatch;

RevisionMatch live_cluster_match(const LiveCluster *seen, const char *revision);
/* The same for the revision that the owner last began to build. */
RevisionMatch live_cluster_revision(const LiveCluster *seen, const LiveOwner *owner);

/* Returns why the named owner may yet act on another commit or spec, as a sentence; NULL if it
 * will not. With REVISION_OPAQUE, NULL only means that no lag can be seen. */
const char *live_cluster_lag(const LiveCluster *seen, const char *name);
