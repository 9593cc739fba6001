/* Which chart a HelmRelease names: in a repository, in a registry, or in the files of a source. */
#pragma once

#include "reconcilers/helm/owner.h"

typedef struct {
    ChartPlace place;
    const char *version_metadata; /* what Flux adds to the chart's version, or NULL */
    const Node *template;         /* as in HelmSpec */
    const Object *source;
    const char *source_key;
    SourceState source_state;
    Remark unseen;        /* has a message if git does not show which chart it is */
    const Error *failure; /* why Flux cannot get it */
} FoundChart;

/* Sets Owner.source, path and chart, as far as the release's own spec shows them. */
void helm_read_chart(Arena *arena, Owner *owner);
/* `source` stands in for the repository or registry that the walk has; it may be NULL. */
FoundChart helm_find_chart(ClusterWalk *walk, const Owner *owner, const Object *source);
/* The inventory, or a failed one if the chart is published under the tag of another version. */
const Inventory *helm_check_tag(Arena *arena, const FoundChart *found, const Inventory *inventory);
