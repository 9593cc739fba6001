#include "kustomize/builtins.h"

#include "kustomize/generate.h"
#include "kustomize/origin.h"
#include "kustomize/patch.h"
#include "kustomize/replacement.h"
#include "kustomize/transform.h"
#include "kustomize/value.h"

static bool generate_each(const Layer *layer, const char *key, const char *kind, const char *plugin) {
    vec_each (spec, layer_list(layer, key))
        if (!generate_object(layer, kind, spec, node_get(layer->spec, "generatorOptions"),
                             origin_of_builtin(layer, plugin)))
            return layer_fail_from(layer, node_location(spec));
    return true;
}

static bool inflate_chart(const Layer *layer, const Node *entry) {
    const KustomizeRequest *request = layer->build->request;
    KustomizeChart chart = {entry, node_get(layer->spec, "helmGlobals"), layer->dir,
                            node_str(entry, "namespace")};
    for (const Layer *outer = layer; outer && !*chart.namespace; outer = outer->parent)
        chart.namespace = node_str(outer->spec, "namespace");
    Nodes objects = {0};
    bool partial = false;
    if (!request->inflate(request->context, &chart, &objects, &partial, layer->err))
        return false;
    if (partial && layer->output->unseen < UNSEEN_OBJECTS)
        layer->output->unseen = UNSEEN_OBJECTS;
    vec_each (object, &objects) {
        Node *metadata = node_ensure_map(layer->arena, object, "metadata");
        node_set_string(layer->arena, node_ensure_map(layer->arena, metadata, "annotations"),
                        "internal.config.kubernetes.io/helm-generated", "true");
        if (!layer_add_object(layer, object))
            return false;
    }
    return true;
}

/* The deprecated helmChartInflationGenerator has fields of its own, and is left unseen. */
static bool inflate_charts(const Layer *layer, const char *key) {
    const Node *charts = node_get(layer->spec, key);
    KustomizeResult *result = layer->build->result;
    if (value_is_empty(charts))
        return true;
    if (!layer->build->request->inflate)
        return fail_at(layer->err, node_location(charts), "Flux does not run %s: use a HelmRelease", key);
    if (!result->first_chart.file)
        result->first_chart = node_location(charts);
    vec_each (entry, node_items(charts)) {
        if (!str_eq(key, "helmCharts"))
            layer_note_unseen(layer, node_new_string(layer->arena, key, node_location(entry)), UNSEEN_OBJECTS,
                              "is deprecated, and custody runs only helmCharts");
        else if (!inflate_chart(layer, entry))
            return layer_fail_from(layer, node_location(entry));
    }
    return true;
}

bool builtins_generate(const Layer *layer) {
    return generate_each(layer, "configMapGenerator", "ConfigMap", "ConfigMapGenerator") &&
           generate_each(layer, "secretGenerator", "Secret", "SecretGenerator") &&
           inflate_charts(layer, "helmCharts") && inflate_charts(layer, "helmChartInflationGenerator");
}

static bool run_merges(const Layer *layer, const Node *entries) {
    return patch_apply_merges(layer, entries, NULL, node_location(entries));
}

static bool run_namespace(const Layer *layer, const Node *name) {
    return transform_namespace(
        layer, &(NamespaceChange){.name = name, .specs = layer_specs(layer, SPECS_NAMESPACE)});
}

static bool run_prefix(const Layer *layer, const Node *prefix) {
    return transform_affix(layer, prefix->text, true, layer_specs(layer, SPECS_PREFIX));
}

static bool run_suffix(const Layer *layer, const Node *suffix) {
    return transform_affix(layer, suffix->text, false, layer_specs(layer, SPECS_SUFFIX));
}

static bool run_labels(const Layer *layer, const Node *entry) {
    Arena *arena = layer->arena;
    Location at = node_location(entry);
    FieldSpecs specs = field_specs_read(arena, node_get(entry, "fields"));
    FieldSpec own = {{"", "", ""}, "metadata/labels", true, {"", "", ""}};
    bool selectors = node_true(entry, "includeSelectors"), templates = node_true(entry, "includeTemplates");
    const FieldSpecs *wider =
        selectors || templates ? layer_specs(layer, selectors ? SPECS_COMMON_LABELS : SPECS_TEMPLATE_LABELS)
                               : NULL;
    return field_specs_merge(arena, &specs, layer_specs(layer, SPECS_LABELS), at, layer->err) &&
           (!wider || field_specs_merge(arena, &specs, wider, at, layer->err)) &&
           (selectors ||
            field_specs_merge(arena, &specs, &(FieldSpecs){.items = &own, .len = 1}, at, layer->err)) &&
           transform_pairs(layer, node_get(entry, "pairs"), &specs);
}

static bool run_common_labels(const Layer *layer, const Node *pairs) {
    return transform_pairs(layer, pairs, layer_specs(layer, SPECS_COMMON_LABELS));
}

static bool run_annotations(const Layer *layer, const Node *pairs) {
    return transform_pairs(layer, pairs, layer_specs(layer, SPECS_ANNOTATIONS));
}

static bool run_json_patch(const Layer *layer, const Node *entry) {
    return patch_apply_json(layer, entry, "patch");
}

static bool run_replicas(const Layer *layer, const Node *replica) {
    return transform_replicas(layer, replica, layer_specs(layer, SPECS_REPLICAS));
}

typedef bool Step(const Layer *layer, const Node *value);

static bool run(const Layer *layer, const Node *value, Step *step, const char *plugin) {
    if (!step(layer, value))
        return layer_fail_from(layer, node_location(value));
    origin_note_transformer(layer, origin_of_builtin(layer, plugin));
    return true;
}

static bool is_set(const Node *value) {
    return !value_is_empty(value) && !str_eq(node_text(value), "");
}

static bool once(const Layer *layer, const char *key, Step *step, const char *plugin) {
    const Node *value = node_get(layer->spec, key);
    return !is_set(value) || run(layer, value, step, plugin);
}

static bool each(const Layer *layer, const char *key, Step *step, const char *plugin) {
    vec_each (entry, layer_list(layer, key))
        if (!run(layer, entry, step, plugin))
            return false;
    return true;
}

/* After `labels`, commonLabels counts as a transformation even if it is empty. */
static bool all_labels(const Layer *layer) {
    const Node *common = node_get(layer->spec, "commonLabels");
    return each(layer, "labels", run_labels, "LabelTransformer") &&
           ((!is_set(common) && layer_list(layer, "labels")->len == 0) ||
            run(layer, common, run_common_labels, "LabelTransformer"));
}

static bool all_images(const Layer *layer, const char *key) {
    const Nodes *changes = layer_list(layer, key);
    if (changes->len && !transform_images(layer, changes, layer_specs(layer, SPECS_IMAGES)))
        return layer_fail_from(layer, node_location(changes->items[0]));
    for (size_t i = 0; i < changes->len; i++)
        origin_note_transformer(layer, origin_of_builtin(layer, "ImageTagTransformer"));
    return true;
}

bool builtins_transform(const Layer *layer) {
    return once(layer, "patchesStrategicMerge", run_merges, "PatchStrategicMergeTransformer") &&
           each(layer, "patches", patch_apply, "PatchTransformer") &&
           once(layer, "namespace", run_namespace, "NamespaceTransformer") &&
           once(layer, "namePrefix", run_prefix, "PrefixTransformer") &&
           once(layer, "nameSuffix", run_suffix, "SuffixTransformer") && all_labels(layer) &&
           once(layer, "commonAnnotations", run_annotations, "AnnotationsTransformer") &&
           each(layer, "patchesJson6902", run_json_patch, "PatchJson6902Transformer") &&
           each(layer, "replicas", run_replicas, "ReplicaCountTransformer") && all_images(layer, "images") &&
           all_images(layer, "imageTags") &&
           once(layer, "replacements", replacements_apply, "ReplacementTransformer");
}
