/* What a chart holds, and the steps of rendering it. Private to lib/helm. */
#pragma once

#include <jansson.h>

#include "helm/helm.h"
#include "template/function.h"

typedef struct {
    const char *path; /* from the top of the chart */
    const Entry *entry;
    Bytes text;
    const Template *parsed; /* NULL until it is needed */
} HelmFile;

typedef VEC(HelmFile) HelmFiles;

struct HelmContents {
    Arena *arena;
    HelmFiles templates, files;
    HelmFile schema_file;
    json_t *schema; /* NULL until it is needed */
    Map patterns;   /* the schema's, compiled */
};

/* A chart in its place in one release: under its alias, and with only the subcharts that are on. */
typedef struct HelmPart HelmPart;

typedef struct {
    const HelmDependency *written;
    const char *name; /* its alias, if it has one */
    bool enabled, in_doubt;
} HelmRequirement;

struct HelmPart {
    const HelmChart *chart;
    const char *name;
    const char *path; /* such as "web/charts/db" */
    TemplateValue defaults;
    VEC(HelmRequirement) requirements;
    VEC(HelmPart *) parts;
    bool in_doubt; /* something unknown decided that it is on */
};

/* Chooses the subcharts, and gives the values that the templates see. Subcharts that may wrongly be
 * off are added to rendering->incomplete. */
HelmPart *helm_arrange(Arena *arena, const HelmChart *chart, const Node *given, TemplateValue *values,
                       HelmRendering *rendering, Error *err);
/* Sets contents->schema, once. */
bool helm_read_schema(HelmContents *contents, Error *err);
/* Gives a subchart its parent's schema if the two files are equal, as app-template's and its library's are.
 */
void helm_share_schema(const HelmContents *parent, HelmContents *subchart);
/* Checks the values of a chart and its subcharts against their values.schema.json. */
bool helm_check_schemas(Arena *arena, const HelmPart *part, TemplateValue values, HelmRendering *rendering,
                        Error *err);

/* It lasts as long as the process. Its functions take run->context for the HelmRequest. */
const TemplateDialect *helm_dialect(void);
extern const TemplateFunction helm_writer_functions[];
TemplateValue helm_from_toml(const TemplateCall *call);
extern const TemplateType helm_values_type;
/* .Files and .Capabilities. */
TemplateValue helm_files_value(Arena *arena, const HelmFiles *files);
TemplateValue helm_capabilities_value(Arena *arena, const HelmRequest *request);

/* Adds the documents of a template's output to the rendering. `common` has what they share. */
bool helm_add_manifests(Arena *arena, HelmRendering *rendering, HelmManifest common, TemplateValue output,
                        Error *err);
void helm_sort_manifests(Arena *arena, HelmRendering *rendering);
