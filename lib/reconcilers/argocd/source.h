/* One source of an Application, rendered as Argo CD's repo server does it: as a directory, with kustomize
 * or with Helm. It is a pure function of a SourceSpec and of files. */
#pragma once

#include "kustomize/kustomize.h"
#include "reconcilers/argocd/rendering.h"

/* The subjects of REMARK_NEEDS that are words of kustomize.buildOptions. */
#define NEEDS_HELM "--enable-helm"
#define NEEDS_ANY_FILE "LoadRestrictionsNone"

typedef struct {
    const Node *source;
    const Checkout *checkout; /* of its repoURL; NULL for a chart from a chart repository */
    Map refs;                 /* of Checkout: the sources that $NAME/ stands for in a file's name */
    const char *application, *project, *namespace;
    Strings unresolved; /* the variables in it that its parent had to leave as ${NAME} */
    bool has_secrets;   /* its parent has put values from Secrets into it */
    bool replaces;      /* the Application has the sync option Replace=true */
    Map releases;       /* of Inventory: the charts of its kustomizations, by order (orders.h) */
} SourceSpec;

/* `spec` has to last as long as the renderer. */
const Inventory *source_inventory(Renderer *renderer, const SourceSpec *spec);

/* For the three kinds of source. */
typedef struct {
    Rendering rendering;
    const SourceSpec *spec;
    const Node *source; /* with the overrides that lie in its path */
    const char *path;
} ArgoSourceRun;

/* Adds a manifest, or the items of a List. `marks` are added to those of its annotations. */
bool source_add(ArgoSourceRun *run, const Node *manifest, unsigned marks);
/* Fills in the variables of Argo CD's build environment, such as $ARGOCD_APP_NAME. The commit's id stays
 * ${ARGOCD_APP_REVISION}, since a render stands for every commit with the same files. */
const char *source_expand(const ArgoSourceRun *run, const char *text);

bool source_read_directory(ArgoSourceRun *run);
bool source_run_kustomize(ArgoSourceRun *run);
bool source_run_helm(ArgoSourceRun *run);
/* A KustomizeInflate whose context is the ArgoSourceRun. */
bool source_inflate_chart(void *context, const KustomizeChart *chart, Nodes *objects, bool *partial,
                          Error *err);
/* Remarks that kustomize reads a file outside a kustomization's directory. */
void source_needs_any_file(ArgoSourceRun *run, Location at);
