/* A Helm chart as an owner's inventory, whichever tool installs it.
 *
 * The tool's reconciler says where the chart is, what the values are, and what its annotations mean:
 *
 *     ReleaseJob *job = NEW(renderer->arena, ReleaseJob);
 *     *job = (ReleaseJob){.chart = {.files = artifact, .path = "charts/web"}, .name = "web", ...};
 *     owner->inventory = release_inventory(walk, owner, job);
 *
 * A release is rendered once for all the fleets and processes that share a cache. A chart that is not in
 * the store gives a foreign inventory. An object whose name or existence depends on something unknown is
 * left out, and makes the inventory partial. Any other unknown value reads ${UNKNOWN}, and one that
 * derives from a Secret keeps NODE_SECRET.
 *
 * Objects are located at their template, with no line. Outside git that is "chart:NAME/templates/FILE". */
#pragma once

#include "helm/helm.h"
#include "render/walk.h"

#define UNKNOWN_TEXT "${UNKNOWN}"

typedef struct {
    const RemoteChart *remote; /* from charts_find; NULL for a chart in `files` */
    const Snapshot *files;     /* may be NULL for a remote chart */
    const char *path;          /* of the chart's directory or archive in `files` */
    /* Further files of values, in order: in `files`, or in the chart if there are none. */
    Strings values_files;
    bool values_files_optional;
    Location at; /* where the chart is named */
} ChartPlace;

typedef struct ReleaseJob ReleaseJob;

struct ReleaseJob {
    ChartPlace chart;
    bool replaces_defaults;       /* values_files stand in for the chart's values.yaml, as in Flux */
    const char *version_metadata; /* replaces what follows the "+" in .Chart.Version; may be NULL */
    const char *name, *namespace;
    bool skip_schema;
    bool no_cluster; /* the tool runs `helm template`, in which `lookup` finds nothing; `key` has to cover
                        that */

    /* The functions below may depend on `context` only as far as `key` covers it. */
    const void *context;
    Digest key;
    bool has_secrets; /* values from Secrets reach its objects without NODE_SECRET, so nothing is cached */
    /* Merges the tool's values into `values`, which has those of values_files. */
    bool (*add_values)(Arena *arena, const ReleaseJob *job, Node *values, Error *err);
    /* Edits or replaces the objects of the templates. It may be NULL. */
    bool (*post_render)(Arena *arena, const ReleaseJob *job, Nodes *objects, Error *err);
    /* Sets the MARK_ bits of an object. It returns false to leave the object out. */
    bool (*admit)(const ReleaseJob *job, const Node *manifest, HelmRole role, unsigned *marks);
};

/* The job has to last as long as the renderer. */
const Inventory *release_inventory(ClusterWalk *walk, const Owner *owner, const ReleaseJob *job);
/* The version of Kubernetes that the owner's chart is rendered for. It may be unknown. */
Version release_kubernetes(const Owner *owner);

/* A foreign inventory with these remarks. Those with the same `key` and reason count as equal. */
const Inventory *release_unseen(Renderer *renderer, Digest key, Remark reason);

/* The inventory's REMARK_CHART; NULL unless a chart was rendered. */
const Remark *release_chart(const Inventory *inventory);
/* Whether a place is a file of a chart that is not in git. */
bool is_in_remote_chart(Location at);
/* Gives NODE_VARIABLES to the strings in `values` that hold a ${NAME}, and NODE_UNKNOWN to those that are
 * encrypted. `names` are those that stand for unknown values; NULL for all. */
void values_mark_unknown(Node *values, const Strings *names);
/* The texts of the scalars that have NODE_SECRET. */
Strings manifest_secrets(Arena *arena, const Node *manifest);
