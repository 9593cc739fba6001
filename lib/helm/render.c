/* Running a chart's templates. Those of all its subcharts share one set of names, and their maps are
 * shared too, so the order matters: the deepest path goes first, and so a parent's `define` wins. */
#include <ctype.h>

#include "base/attempt.h"
#include "base/path.h"
#include "base/semver.h"
#include "helm/contents.h"
#include "template/convert.h"
#include "template/format.h"

enum { LONGEST_RELEASE = 53, STEPS_PER_TEMPLATE = 32 };

typedef struct {
    const char *name;
    size_t depth;
    const HelmPart *part;
    HelmFile *file;
    TemplateValue dot, output;
} TemplateJob;

typedef struct {
    Arena *arena;
    TemplateRun *run;
    TemplateValue release, capabilities;
    VEC(TemplateJob) jobs;
    HelmRendering *rendering;
} Renderer;

/* Helm reads `appVersion: 1.10` as a number first, and so has "1.1". */
static TemplateValue text_at(Arena *arena, const Node *node, const char *key) {
    const Node *found = key ? node_get(node, key) : node;
    TemplateValue text = node_text(found)
                             ? format_string(arena, value_of_node(arena, found, NUMBERS_AS_WRITTEN))
                             : value_string("");
    text.firm = false;
    return text;
}

/* `names` are pairs: the field as templates see it, and its key in Chart.yaml. */
static TemplateValue text_fields(Arena *arena, const Node *node, const char *const *names) {
    TemplateValue map = value_new_map(arena, NULL);
    for (; *names; names += 2)
        value_put(arena, map, names[0], text_at(arena, node, names[1]));
    return map;
}

static TemplateValue text_list(Arena *arena, const Node *list) {
    TemplateValueList items = {0};
    vec_each (item, node_items(list))
        vec_push(arena, &items, text_at(arena, item, NULL));
    return value_list(items, NULL);
}

static TemplateValue dependency_value(Arena *arena, const HelmRequirement *requirement) {
    const Node *entry = requirement->written->entry;
    TemplateValue map = text_fields(
        arena, entry,
        WORDS("Version", "version", "Repository", "repository", "Condition", "condition", "Alias", "alias"));
    TemplateValueList imports = {0};
    vec_each (import, node_items(node_get(entry, "import-values"))) {
        TemplateValue paths = text_fields(arena, import, WORDS("child", "child", "parent", "parent"));
        if (import->kind != NODE_MAP) {
            value_put(arena, paths, "child",
                      value_string(str_concat(arena, WORDS("exports.", node_str(import, "")))));
            value_put(arena, paths, "parent", value_string("."));
        }
        vec_push(arena, &imports, paths);
    }
    value_put(arena, map, "Name", value_string(requirement->name));
    value_put(arena, map, "Enabled", value_bool(requirement->enabled));
    value_put(arena, map, "Tags", text_list(arena, node_get(entry, "tags")));
    value_put(arena, map, "ImportValues", value_list(imports, NULL));
    return map;
}

static TemplateValue chart_value(Arena *arena, const HelmPart *part, bool is_root) {
    const Node *metadata = part->chart->metadata;
    TemplateValue chart = text_fields(arena, metadata,
                                      WORDS("AppVersion", "appVersion", "Condition", "condition",
                                            "Description", "description", "Home", "home", "Icon", "icon",
                                            "KubeVersion", "kubeVersion", "Tags", "tags", "Type", "type"));
    TemplateValue annotations = value_new_map(arena, &go_string_map);
    TemplateValueList maintainers = {0}, dependencies = {0};
    vec_each (field, node_fields(node_get(metadata, "annotations")))
        value_put(arena, annotations, field.key, text_at(arena, field.value, NULL));
    vec_each (maintainer, node_items(node_get(metadata, "maintainers")))
        vec_push(arena, &maintainers,
                 text_fields(arena, maintainer, WORDS("Name", "name", "Email", "email", "URL", "url")));
    vec_each_ref (requirement, &part->requirements)
        vec_push(arena, &dependencies, dependency_value(arena, requirement));
    value_put(arena, chart, "APIVersion", value_string(str_or(node_str(metadata, "apiVersion"), "v1")));
    value_put(arena, chart, "Name", value_string(part->name));
    value_put(
        arena, chart, "Version",
        value_marked(value_string(part->chart->version), part->chart->version_unknown ? MARK_UNKNOWN : 0));
    value_put(arena, chart, "Annotations", annotations);
    value_put(arena, chart, "Maintainers", value_list(maintainers, NULL));
    value_put(arena, chart, "Dependencies", value_list(dependencies, NULL));
    value_put(arena, chart, "Keywords", text_list(arena, node_get(metadata, "keywords")));
    value_put(arena, chart, "Sources", text_list(arena, node_get(metadata, "sources")));
    value_put(arena, chart, "Deprecated", value_bool(node_true(metadata, "deprecated")));
    value_put(arena, chart, "IsRoot", value_bool(is_root));
    return chart;
}

static TemplateValue release_value(Arena *arena, const HelmRequest *request) {
    TemplateValue release = value_new_map(arena, NULL);
    value_put(arena, release, "Name", value_string(request->release));
    value_put(arena, release, "Namespace", value_string(request->namespace));
    value_put(arena, release, "Service", value_string("Helm"));
    value_put(arena, release, "Revision", value_marked(value_int(1), request->no_cluster ? 0 : MARK_UNKNOWN));
    value_put(arena, release, "IsInstall", value_bool(true));
    value_put(arena, release, "IsUpgrade", value_bool(false));
    return release;
}

static bool is_library(const HelmChart *chart) {
    return str_eq(node_str(chart->metadata, "type"), "library");
}

static bool is_partial(const char *path) {
    return *path_base(path) == '_';
}

static void add_crds(Renderer *renderer, const HelmPart *part) {
    vec_each (file, &part->chart->contents->files) {
        const char *extension = str_starts(file.path, "crds/") ? strrchr(file.path, '.') : NULL;
        if (extension &&
            words_contain(WORDS(".yaml", ".yml", ".json"), str_lower(renderer->arena, extension)))
            vec_push(renderer->arena, &renderer->rendering->manifests,
                     (HelmManifest){.template_name = path_append(renderer->arena, part->path, file.path),
                                    .source = file.entry,
                                    .role = HELM_FROM_CRDS,
                                    .text = file.text,
                                    .may_not_exist = part->in_doubt});
    }
}

/* Adds the jobs of a chart and its subcharts, and returns the dot of its templates. */
static TemplateValue add_part(Renderer *renderer, const HelmPart *part, TemplateValue values, bool is_root) {
    Arena *arena = renderer->arena;
    HelmContents *contents = part->chart->contents;
    TemplateValue dot = value_new_map(arena, NULL), subcharts = value_new_map(arena, NULL);
    add_crds(renderer, part);
    vec_each (child, &part->parts)
        value_put(arena, subcharts, child->name,
                  add_part(renderer, child, value_get(values, child->name), false));
    values.type = &helm_values_type;
    value_put(arena, dot, "Capabilities", renderer->capabilities);
    value_put(arena, dot, "Chart", chart_value(arena, part, is_root));
    value_put(arena, dot, "Files", helm_files_value(arena, &contents->files));
    value_put(arena, dot, "Release", renderer->release);
    value_put(arena, dot, "Subcharts", subcharts);
    value_put(arena, dot, "Values", values);
    bool library = is_library(part->chart);
    vec_each_ref (file, &contents->templates) {
        TemplateJob job = {
            .name = path_append(arena, part->path, file->path), .part = part, .file = file, .dot = dot};
        job.dot.type = &helm_values_type;
        for (const char *c = job.name; *c; c++)
            job.depth += *c == '/';
        attempt_steps(STEPS_PER_TEMPLATE);
        if (!library || is_partial(file->path))
            vec_push(arena, &renderer->jobs, job);
    }
    return dot;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const TemplateJob *)a)->name, ((const TemplateJob *)b)->name);
}

static int in_running_order(const void *left, const void *right) {
    const TemplateJob *a = left, *b = right;
    return a->depth != b->depth ? (a->depth < b->depth ? 1 : -1) : by_name(b, a);
}

/* A subchart that may be off fails nothing. */
static bool excused(Renderer *renderer, const TemplateJob *job) {
    if (job->part->in_doubt)
        vec_push(renderer->arena, &renderer->rendering->incomplete, (HelmGap){job->name, job->file->entry});
    return job->part->in_doubt;
}

static bool define(Renderer *renderer, const TemplateJob *job, Error *err) {
    HelmFile *file = job->file;
    attempt_progress(file->entry->origin);
    if (!file->parsed)
        file->parsed = template_parse(job->part->chart->contents->arena, renderer->run->dialect,
                                      value_of_bytes(file->text), (Location){file->entry->origin, 1}, err);
    if (!file->parsed ||
        (renderer->run->all_functions_known && !template_has_all_functions(file->parsed, err)))
        return false;
    template_define(renderer->run, job->name, file->parsed);
    return true;
}

static bool execute(Renderer *renderer, TemplateJob *job, Error *err) {
    Arena *arena = renderer->arena;
    TemplateValue template = value_new_map(arena, &helm_values_type);
    value_put(arena, template, "Name", value_string(job->name));
    value_put(arena, template, "BasePath", value_string(path_append(arena, job->part->path, "templates")));
    value_put(arena, job->dot, "Template", template);
    if (!template_execute(renderer->run, job->name, job->dot, &job->output, err))
        return false;
    job->output = value_replace(arena, job->output, bytes_of("<no value>"), value_string(""));
    return true;
}

static bool run_jobs(Renderer *renderer, Error *err) {
    vec_sort(&renderer->jobs, in_running_order);
    vec_each_ref (job, &renderer->jobs)
        if (!define(renderer, job, err) && !excused(renderer, job))
            return false;
    vec_each_ref (job, &renderer->jobs)
        if (!is_partial(job->name) && job->file->parsed && !execute(renderer, job, err) &&
            !excused(renderer, job))
            return false;
    vec_sort(&renderer->jobs, by_name);
    vec_each_ref (job, &renderer->jobs) {
        HelmManifest common = {
            .template_name = job->name, .source = job->file->entry, .may_not_exist = job->part->in_doubt};
        if (job->output.kind == VALUE_STRING && !str_ends(job->name, "NOTES.txt") &&
            !helm_add_manifests(renderer->arena, renderer->rendering, common, job->output, err) &&
            !excused(renderer, job))
            return false;
    }
    return true;
}

static bool is_release_name(const char *name) {
    for (const char *c = name; *c; c++) {
        bool inner = c > name && c[1] && c[-1] != '.' && c[1] != '.';
        if (!islower((unsigned char)*c) && !isdigit((unsigned char)*c) &&
            !(inner && (*c == '-' || *c == '.')))
            return false;
    }
    return *name && strlen(name) <= LONGEST_RELEASE;
}

static bool can_install(Arena *arena, const HelmChart *chart, const HelmRequest *request, Error *err) {
    Location at = {chart->metadata->file, 0};
    HelmDependencies lacking = helm_chart_lacks(arena, chart);
    const char *range = node_str(chart->metadata, "kubeVersion"),
               *given = str_or(request->kube_version, HELM_KUBE_VERSION);
    Semver version;
    bool inside;
    if (is_library(chart))
        return fail_at(err, at, "a library chart cannot be installed");
    if (lacking.len)
        return fail_at(err, node_location(lacking.items[0].entry), "the dependency %s is not in charts/",
                       lacking.items[0].name);
    if (!is_release_name(request->release))
        return fail_at(err, NOWHERE, "'%s' is no name for a release, which is a DNS name of up to %d bytes",
                       request->release, LONGEST_RELEASE);
    if (*range && !request->kube_version_unknown &&
        !(semver_parse(arena, str_copy_n(arena, given, strcspn(given, "-+")), &version) &&
          semver_within(arena, range, &version, &inside) && inside))
        return fail_at(err, node_location(node_get(chart->metadata, "kubeVersion")),
                       "the chart needs Kubernetes %s, and this is %s", range, given);
    return true;
}

bool helm_render(Arena *arena, const HelmChart *chart, const HelmRequest *request, HelmRendering *rendering,
                 Error *err) {
    *rendering = (HelmRendering){0};
    if (!can_install(arena, chart, request, err))
        return false;
    TemplateRun *run = template_run_new(arena, helm_dialect());
    run->context = (void *)request;
    run->now = request->now;
    run->all_functions_known = request->no_cluster;
    TemplateValue values;
    attempt_progress(chart->metadata->file);
    const HelmPart *root = helm_arrange(run->arena, chart, request->values, &values, rendering, err);
    if (!root || (!request->skip_schema && !helm_check_schemas(run->arena, root, values, rendering, err)))
        return false;
    Renderer renderer = {.arena = run->arena,
                         .run = run,
                         .release = release_value(run->arena, request),
                         .capabilities = helm_capabilities_value(run->arena, request),
                         .rendering = rendering};
    add_part(&renderer, root, values, true);
    if (!run_jobs(&renderer, err))
        return false;
    helm_sort_manifests(run->arena, rendering);
    rendering->causes = run->causes;
    return true;
}
