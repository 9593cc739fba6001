/* HelmReleases as owners: what helm-controller does to a release when one is deleted or edited. */
#pragma once

#include "model/reconciler.h"

extern const Reconciler helm_reconciler;

#define HELM_POLICY "helm.sh/resource-policy"

bool is_helm_release(Identity id);

/* Where a release is, with the defaults filled in. */
typedef struct {
    const char *name, *namespace, *storage_namespace;
} HelmTarget;

HelmTarget helm_target(Arena *arena, const Object *release);

/* A HelmRelease, with the OCIRepository that its chartRef names; NULL if none is in git. */
typedef struct {
    const Object *release, *chart_source;
    const Remark *chart; /* the REMARK_CHART of its inventory, or NULL */
} HelmSide;

/* The key of the OCIRepository that chartRef names, or NULL. */
const char *helm_chart_source_key(Arena *arena, const Object *release);
/* The last part of an OCIRepository's URL, which is the name of a chart that Helm pushed there. */
const char *helm_published_name(const Object *chart_source);
/* NULL if the release is upgraded in place. */
const Reinstall *helm_reinstall(Arena *arena, HelmSide before, HelmSide after);

/* Reconciler.find_reinstalls */
void helm_find_reinstalls(Planner *planner);

/* A place in a release's values that asks the chart for a PersistentVolumeClaim which Helm would delete. */
typedef struct {
    const char *path; /* "persistence.config" */
    Location at;
} HelmClaim;

typedef VEC(HelmClaim) HelmClaims;

/* With `kept_too`, also those that the values tell Helm to keep. */
HelmClaims helm_claims(Arena *arena, const Node *values, bool kept_too);

/* Reconciler.edits */
SpecEdits helm_edits(Arena *arena, const Owner *before, const Owner *after);
