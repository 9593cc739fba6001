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
    Map live;               /* of LiveOwner, by name */
} LiveCluster;

/* Returns the fleet when `ref` holds `commit`. */
const Fleet *handover_fleet(Arena *arena, Workspace *workspace, const char *ref, const char *commit,
                            Error *err);

/* Connects to the named cluster and reads its Kustomizations. `fleet` is that of `commit`. */
LiveCluster *live_cluster_read(Arena *arena, Workspace *workspace, const char *cluster, const Fleet *fleet,
                               const char *ref, const char *commit, Error *err);

/* Returns the live form of the owner with that name, or NULL. */
const LiveOwner *live_cluster_owner(const LiveCluster *seen, const char *name);
/* Returns that owner as git has it, or NULL. */
const Owner *live_cluster_wanted(const LiveCluster *seen, const char *name);

typedef enum {
    REVISION_CURRENT, /* the commit that the cluster is compared with */
    REVISION_OTHER,   /* another commit of the ref, or none yet */
    REVISION_OPAQUE,  /* it tells nothing: another ref, another repository, an artifact's digest */
} RevisionMatch;

RevisionMatch live_cluster_revision(const LiveCluster *seen, const LiveOwner *owner);

/* Returns why the named Kustomization may yet act on another commit or spec, as a sentence; NULL if it
 * will not. With REVISION_OPAQUE, NULL only means that no lag can be seen. */
const char *live_cluster_lag(const LiveCluster *seen, const char *name);
