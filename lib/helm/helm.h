/* Helm's charts, rendered in process as Helm 4.2 installs them.
 *
 * A chart is loaded once and may be rendered any number of times; each of its templates is parsed
 * when it is first needed. Values go in, and objects come out, as nodes whose `marks` say what is
 * unknown or secret (yaml/node.h). An unknown value causes no failure, and no error quotes a secret.
 *
 * Passing a limit abandons the work (base/attempt.h). The clock has to run, or loops are not bounded. */
#pragma once

#include "base/buf.h"
#include "base/clock.h"
#include "snapshot/snapshot.h"

#define HELM_KUBE_VERSION "v1.36.0"

typedef struct HelmChart HelmChart;
typedef struct HelmContents HelmContents; /* helm/contents.h */

/* An entry of Chart.yaml's `dependencies`, or of requirements.yaml's. */
typedef struct {
    const char *name, *version, *repository, *alias, *condition; /* "" if not given */
    const Node *entry;
} HelmDependency;

typedef VEC(HelmDependency) HelmDependencies;

struct HelmChart {
    const char *name, *version;
    bool version_unknown; /* for a copy whose version has a part that git cannot know */
    const Node *metadata; /* Chart.yaml */
    const Node *lock;     /* Chart.lock or requirements.lock; may be NULL */
    const Node *values;   /* values.yaml; a copy of the chart may be given others, or another version */
    HelmDependencies dependencies;
    VEC(const HelmChart *) subcharts;
    HelmContents *contents;
};

/* The chart whose directory or archive is at `path`. It lives as long as the snapshot's store, and
 * all that it depends on is read, and so recorded, now. */
const HelmChart *helm_chart_load(const Snapshot *files, const char *path, Error *err);
/* The origins of its files start with `name`. */
const HelmChart *helm_chart_of_archive(Store *store, Bytes archive, const char *name, Error *err);
/* The dependencies that its charts/ lacks. It cannot be rendered without them. */
HelmDependencies helm_chart_lacks(Arena *arena, const HelmChart *chart);
/* A copy of the chart that has one more subchart. */
HelmChart *helm_chart_with(Arena *arena, const HelmChart *chart, const HelmChart *subchart);
/* A file that .Files shows, such as a further file of values; false if there is none. */
bool helm_chart_file(const HelmChart *chart, const char *path, Bytes *content);

/* Lays the map `over` on the map `values`, which is changed: maps merge, and all else replaces. */
void helm_values_merge(Arena *arena, Node *values, const Node *over);
/* The same for each document of a file of values. */
bool helm_values_add(Arena *arena, Node *values, Bytes text, const char *file, Error *err);

/* Sets the value that `name` stands for, as `--set a.b[0].c=` does. */
bool helm_values_set(Arena *arena, Node *values, const char *name, Node *value, Error *err);
/* A value as `--set` types it. */
Node *helm_typed_scalar(Arena *arena, const char *text, Location at);
/* Returns the text up to one of `stops` that no backslash escapes, without the backslashes, and moves there.
 */
const char *helm_read_until(Arena *arena, const char **text, const char *stops);

typedef enum { HELM_API_ABSENT, HELM_API_SERVED, HELM_API_UNKNOWN } HelmApiAnswer;

typedef struct {
    const char *release, *namespace;
    /* May be NULL. Where a map is NODE_OPEN, whatever it leaves unset is unknown, defaults included. */
    const Node *values;
    const char *kube_version; /* NULL for HELM_KUBE_VERSION */
    bool kube_version_unknown;
    /* Answers .Capabilities.APIVersions.Has for "apps/v1" or "apps/v1/Deployment". If it is NULL, the
     * cluster serves what `helm template` assumes and nothing else. */
    HelmApiAnswer (*serves)(void *context, const char *api);
    void *context;
    /* As `helm template`: `lookup` is known to find nothing, and a function that Helm 4.2 lacks is an
     * error. Otherwise both are unknown. */
    bool no_cluster;
    bool skip_schema;
    Millis now; /* only a stand-in: the time is unknown */
} HelmRequest;

typedef enum { HELM_FROM_CRDS, HELM_RESOURCE, HELM_HOOK } HelmRole;

typedef struct {
    const char *template_name; /* as Helm's "# Source:" gives it */
    const Entry *source;       /* the template, or the file in crds/ */
    HelmRole role;
    Bytes text;
    /* NULL for a file of crds/, which is not templated: entry_documents reads its `source`. It is
     * NODE_NULL if the text has only comments. Its lines count from the start of `text`. */
    Node *object;
    uint8_t marks;         /* all that occur in `object` */
    bool may_not_exist;    /* something unknown decided that it is here, or is no hook */
    bool identity_unknown; /* something unknown reached its apiVersion, kind, name or namespace */
} HelmManifest;

/* A template or subchart that may give further objects, as something unknown decides. */
typedef struct {
    const char *name;
    const Entry *source; /* NULL for a subchart */
} HelmGap;

typedef struct {
    VEC(HelmManifest) manifests; /* in Helm's order */
    VEC(HelmGap) incomplete;
    Strings causes;     /* the functions that gave unknown values */
    Strings unfollowed; /* references in schemas that leave the chart */
} HelmRendering;

/* The rendering lives as long as `arena` and the chart. */
bool helm_render(Arena *arena, const HelmChart *chart, const HelmRequest *request, HelmRendering *rendering,
                 Error *err);
/* As `helm template --include-crds` prints it. Secrets are not hidden. */
void helm_print(Buf *out, const HelmRendering *rendering);
