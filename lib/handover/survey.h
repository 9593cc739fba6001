/* A survey: one cluster as git says it should be at a commit, beside what Flux reports of it now. */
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
} Survey;

/* The fleet when `ref` holds `commit`. */
const Fleet *survey_fleet(Arena *arena, Workspace *workspace, const char *ref, const char *commit,
                          Error *err);

/* Connects to the named cluster and reads its Kustomizations. `fleet` is that of `commit`. */
Survey *survey_take(Arena *arena, Workspace *workspace, const char *cluster, const Fleet *fleet,
                    const char *ref, const char *commit, Error *err);

/* The live form of the owner with that name, or NULL. */
const LiveOwner *survey_live(const Survey *survey, const char *name);
/* Git's form of it, or NULL. */
const Owner *survey_wanted(const Survey *survey, const char *name);

typedef enum {
    REVISION_CURRENT, /* the surveyed commit */
    REVISION_OTHER,   /* another commit of the ref, or none yet */
    REVISION_OPAQUE,  /* it tells nothing: another ref, another repository, an artifact's digest */
} RevisionMatch;

RevisionMatch survey_revision(const Survey *survey, const LiveOwner *owner);

/* Why the named Kustomization may yet act on another commit or spec, as a sentence; NULL if it
 * will not. With REVISION_OPAQUE, NULL only means that nothing shows it. */
const char *survey_lag(const Survey *survey, const char *name);
