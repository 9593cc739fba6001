/* Charts that a source needs rendered.
 *
 * A source's render sees only files, but a chart may come from the store, and may ask which APIs the cluster
 * serves. So the source leaves an order in its inventory: a REMARK_NEEDS with the chart's place and its
 * merged values. Each order is then rendered, and cached, as a release of its own. */
#pragma once

#include "reconcilers/argocd/source.h"

typedef struct {
    const char *path;                 /* of a chart in the source's checkout; NULL for a remote one */
    const char *url, *name, *version; /* of a remote one */
    const char *release, *namespace;
    Strings own_files; /* files of values in a remote chart, which come before `values` */
    const Node *values;
    const Node *integers; /* those of `values` that parameters set, by name; may be NULL */
    bool own_files_optional, skip_crds, skip_hooks, skip_schema;
    bool for_kustomize; /* its objects are a build's input, and not the source's result */
    Location at;
} ChartOrder;

/* Leaves the order, and returns the key of its result in SourceSpec.releases. NULL on failure. */
const char *order_place(ArgoSourceRun *run, const ChartOrder *order);

bool is_order(const Remark *remark);
/* Whether its release is all that the source renders. */
bool order_is_whole_source(const Remark *remark);
/* `remark` has to last as long as the renderer. */
const Inventory *order_render(ClusterWalk *walk, const Owner *owner, const SourceSpec *spec,
                              const Remark *remark);
/* The chart, as people read it. */
const char *order_chart_name(Renderer *renderer, const Remark *remark);

typedef struct {
    const char *name; /* "" for a chart in git */
    const Node *values;
} UnseenChart;

typedef VEC(UnseenChart) UnseenCharts;

/* The charts that an Application's inventory orders and cannot see. */
UnseenCharts orders_unseen(Arena *arena, const Inventory *inventory);
/* An object of a release for kustomize, as its template wrote it. */
Node *order_object_for_kustomize(Arena *arena, const Object *object);
