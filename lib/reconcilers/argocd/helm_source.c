/* A source that is a chart. Argo CD only runs `helm template`: there is no release in the cluster, and each
 * object is pruned by itself. Later values win: valueFiles, then inline values, then parameters. */
#include "base/path.h"
#include "helm/helm.h"
#include "reconcilers/argocd/orders.h"

typedef struct {
    ArgoSourceRun *run;
    Arena *arena;
    Error *err;
    const Node *options;
    Node *values, *integers;
    ChartOrder order;
    bool has_files; /* `values` has those of a file in git */
} HelmSource;

/* A file of values, or of one value. */
typedef struct {
    const Snapshot *files; /* NULL if it is not in a checkout that is here */
    const char *path;
    bool in_chart; /* a remote one */
} ValuesFile;

static void leave_unseen(const HelmSource *helm, const Node *name, const char *subject, const char *why) {
    helm->run->rendering.foreign = true;
    rendering_remark(&helm->run->rendering, REMARK_UNSEEN, node_location(name), subject, why);
    if (helm->order.path)
        rendering_may_read(&helm->run->rendering, helm->order.at, helm->order.path, true);
}

static ValuesFile find_file(const HelmSource *helm, const Node *name) {
    Arena *arena = helm->arena;
    ArgoSourceRun *run = helm->run;
    const char *text = node_str(name, ""), *slash = strchrnul(text, '/');
    const Checkout *referred =
        *text == '$' ? map_get(&run->spec->refs, str_copy_n(arena, text + 1, (size_t)(slash - text - 1)))
                     : NULL;
    if (referred && !referred->files)
        leave_unseen(helm, name, referred->subject, referred->why);
    if (referred)
        return (ValuesFile){rendering_files_of(&run->rendering, referred),
                            path_confine(arena, source_expand(run, slash)), false};
    text = source_expand(run, text);
    if (strstr(text, "://")) {
        leave_unseen(helm, name, UNSEEN_PROGRAM "values",
                     "it takes values from a URL, and custody never fetches those");
        return (ValuesFile){0};
    }
    if (!run->spec->checkout)
        return (ValuesFile){.path = text, .in_chart = true};
    return (ValuesFile){run->rendering.files,
                        path_confine(arena, *text == '/' ? text : path_join(arena, run->path, text)), false};
}

static bool add_values_file(HelmSource *helm, const Node *name) {
    ValuesFile file = find_file(helm, name);
    Bytes text;
    if (file.in_chart && helm->has_files)
        leave_unseen(helm, name, UNSEEN_PROGRAM "order",
                     "a file of values in its chart comes after one in git");
    if (file.in_chart)
        vec_push(helm->arena, &helm->order.own_files, file.path);
    if (!file.files)
        return true;
    if (!snapshot_read(file.files, file.path, &text))
        return helm->order.own_files_optional ||
               fail_at(helm->err, node_location(name), "there is no file of values at %s", file.path);
    const char *origin = snapshot_find(file.files, file.path)->origin;
    vec_push(helm->arena, &helm->run->rendering.inclusions, (Inclusion){origin, node_location(name)});
    helm->has_files = true;
    return helm_values_add(helm->arena, helm->values, text, origin, helm->err);
}

static bool add_inline_values(const HelmSource *helm) {
    const Node *object = node_get(helm->options, "valuesObject"), *text = node_get(helm->options, "values");
    if (node_is_nil(object) && node_is(text, NODE_STRING) &&
        !(object = document_read(helm->arena, bytes_of(text->text), (Location){text->file, text->line + 1},
                                 READ_KUBECTL | READ_LAST_KEY_WINS, helm->err)))
        return false;
    if (node_is(object, NODE_MAP))
        helm_values_merge(helm->arena, helm->values, node_clone(helm->arena, object));
    return node_is_nil(object) || node_is(object, NODE_MAP) ||
           fail_at(helm->err, node_location(object), "the values must be a map, not %s",
                   node_kind_name(object));
}

/* Argo CD escapes the commas of a value, unless it is a list in braces. */
static Node *parameter_value(const HelmSource *helm, const Node *parameter) {
    Arena *arena = helm->arena;
    Location at = node_location(parameter);
    const char *text = source_expand(helm->run, node_str(parameter, "value"));
    bool is_list = *text == '{' && str_ends(text, "}");
    Node *list = node_new(arena, NODE_LIST, at);
    do {
        text += is_list;
        const char *item = helm_read_until(arena, &text, is_list ? ",}" : "");
        node_append(arena, list,
                    node_true(parameter, "forceString") ? node_new_string(arena, item, at)
                                                        : helm_typed_scalar(arena, item, at));
    } while (*text == ',');
    return is_list ? list : list->list.items[0];
}

static bool add_parameters(const HelmSource *helm, bool as_strings) {
    vec_each (parameter, node_items(node_get(helm->options, "parameters"))) {
        if (node_true(parameter, "forceString") != as_strings)
            continue;
        const char *name = node_str(parameter, "name");
        Node *value = parameter_value(helm, parameter);
        node_remove(helm->integers, name);
        if (node_is(value, NODE_INT))
            node_set(helm->arena, helm->integers, name, value);
        if (!helm_values_set(helm->arena, helm->values, name, value, helm->err))
            return false;
    }
    return true;
}

static bool add_file_parameter(const HelmSource *helm, const Node *parameter) {
    ValuesFile file = find_file(helm, node_get(parameter, "path"));
    Bytes text;
    if (file.in_chart)
        leave_unseen(helm, parameter, UNSEEN_PROGRAM "file", "a fileParameter names a file in its chart");
    if (!file.files)
        return true;
    if (!snapshot_read(file.files, file.path, &text))
        return fail_at(helm->err, node_location(parameter), "there is no file at %s", file.path);
    return helm_values_set(helm->arena, helm->values, node_str(parameter, "name"),
                           node_new_string(helm->arena, text.data, node_location(parameter)), helm->err);
}

static ChartOrder order_for(const ArgoSourceRun *run, const Node *options) {
    const Node *source = run->source;
    ChartOrder order = {.release = str_or(node_str(options, "releaseName"), run->spec->application),
                        .namespace =
                            str_or(node_str(options, "namespace"), str_or(run->spec->namespace, "default")),
                        .own_files_optional = node_true(options, "ignoreMissingValueFiles"),
                        .skip_crds = node_true(options, "skipCrds"),
                        .skip_schema = node_true(options, "skipSchemaValidation")};
    const Node *named = node_get(source, run->spec->checkout ? "path" : "targetRevision");
    order.at = node_location(named ? named : source);
    if (run->spec->checkout) {
        order.path = run->path;
        return order;
    }
    /* A registry is written without its scheme. */
    const char *url = node_str(source, "repoURL");
    order.url = strstr(url, "://") ? url : str_concat(run->rendering.arena, WORDS("oci://", url));
    order.name = node_str(source, "chart");
    order.version = node_str(source, "targetRevision");
    return order;
}

bool source_run_helm(ArgoSourceRun *run) {
    Arena *arena = run->rendering.arena;
    HelmSource helm = {.run = run,
                       .arena = arena,
                       .err = run->rendering.err,
                       .options = node_get(run->source, "helm"),
                       .values = node_new(arena, NODE_MAP, node_location(run->source))};
    helm.order = order_for(run, helm.options);
    helm.order.values = helm.values;
    helm.order.integers = helm.integers = node_new(arena, NODE_MAP, NOWHERE);
    vec_each (name, node_items(node_get(helm.options, "valueFiles")))
        if (!add_values_file(&helm, name))
            return false;
    if (!add_inline_values(&helm) || !add_parameters(&helm, false) || !add_parameters(&helm, true))
        return false;
    vec_each (parameter, node_items(node_get(helm.options, "fileParameters")))
        if (!add_file_parameter(&helm, parameter))
            return false;
    run->rendering.hidden = node_digest(helm.values);
    return run->rendering.foreign || order_place(run, &helm.order);
}
