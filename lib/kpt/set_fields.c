/* set-labels, set-annotations and set-image: edits at the fields that a table names. */
#include "base/regex.h"
#include "kpt/call.h"
#include "kustomize/spec_config.h"
#include "kustomize/value.h"

typedef struct {
    FieldEdit edit;
    const Node *pairs;
    bool adds; /* if not, only keys that are there get their new value */
} FunctionPairsEdit;

static bool set_pairs(const FieldEdit *edit, Node *map) {
    const FunctionPairsEdit *set = (const FunctionPairsEdit *)edit;
    if (map->kind == NODE_MAP)
        vec_each (pair, node_fields(set->pairs))
            if (set->adds || node_get(map, pair.key))
                node_set_string(edit->arena, map, pair.key, node_str(pair.value, ""));
    return true;
}

static Gvk gvk_of(Arena *arena, const Node *object) {
    return gvk_parse(arena, node_str(object, "apiVersion"), node_str(object, "kind"));
}

/* clang-format off */
#define FIELD(group, kind, path, create) {{group, "", kind}, path, create, {0}}
#define WORKLOAD(group, kind) \
    FIELD(group, kind, "spec/template/metadata/labels", true), \
    FIELD(group, kind, "spec/template/spec/topologySpreadConstraints/labelSelector/matchLabels", false)
/* clang-format on */

/* Fewer than kustomize has: the function leaves affinities alone. */
static const FieldSpec label_fields[] = {
    FIELD("", "", "metadata/labels", true),
    {{"", "v1", "Service"}, "spec/selector", true, {0}},
    FIELD("", "ReplicationController", "spec/selector", true),
    FIELD("", "Deployment", "spec/selector/matchLabels", true),
    FIELD("", "ReplicaSet", "spec/selector/matchLabels", true),
    FIELD("", "DaemonSet", "spec/selector/matchLabels", true),
    FIELD("apps", "StatefulSet", "spec/selector/matchLabels", true),
    FIELD("batch", "Job", "spec/selector/matchLabels", false),
    FIELD("policy", "PodDisruptionBudget", "spec/selector/matchLabels", false),
    WORKLOAD("", "ReplicationController"),
    WORKLOAD("", "Deployment"),
    WORKLOAD("", "ReplicaSet"),
    WORKLOAD("", "DaemonSet"),
    WORKLOAD("apps", "StatefulSet"),
    WORKLOAD("batch", "Job"),
    FIELD("apps", "StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels", true),
    FIELD("batch", "CronJob", "spec/jobTemplate/metadata/labels", true),
    FIELD("batch", "CronJob", "spec/jobTemplate/spec/selector/matchLabels", false),
    FIELD("batch", "CronJob", "spec/jobTemplate/spec/template/metadata/labels", true),
    FIELD("networking.k8s.io", "NetworkPolicy", "spec/podSelector/matchLabels", false),
    FIELD("networking.k8s.io", "NetworkPolicy", "spec/ingress/from/podSelector/matchLabels", false),
    FIELD("networking.k8s.io", "NetworkPolicy", "spec/egress/to/podSelector/matchLabels", false),
};

/* The function adds labels to a pod template, but makes no template. */
static bool reaches(const FieldSpec *spec, Gvk gvk, const Node *object) {
    return gvk_matches(spec->gvk, gvk) &&
           (!str_starts(spec->path, "spec/template/") || node_at(object, "spec.template"));
}

bool set_labels(Call *call) {
    FunctionPairsEdit set = {
        {call->arena, set_pairs, NODE_MAP, call->err}, call_arguments(call, "labels"), true};
    const char *kind = node_str(call->step->config, "kind");
    if (str_index(kind, WORDS("ConfigMap", "SetLabels", "SetLabelConfig")) < 0 ||
        !(node_is_nil(set.pairs) || set.pairs->kind == NODE_MAP))
        return fail_at(call->err, call->step->at,
                       "its config must be a ConfigMap or a SetLabels, with a map of labels");
    vec_each (item, &call->items) {
        if (is_local_config(item->node) || node_fields(set.pairs)->len == 0)
            continue;
        Gvk gvk = gvk_of(call->arena, item->node);
        for (const FieldSpec *spec = label_fields; spec < label_fields + COUNT_OF(label_fields); spec++) {
            set.adds = spec->create;
            if (reaches(spec, gvk, item->node) && !field_spec_edit(spec, item->node, &set.edit))
                return false;
        }
    }
    return true;
}

static bool edit_items(Call *call, const FieldSpecs *specs, const FieldEdit *edit) {
    vec_each (item, &call->items)
        if (!field_specs_edit(specs, gvk_of(call->arena, item->node), item->node, edit))
            return false;
    return true;
}

bool set_annotations(Call *call) {
    Arena *arena = call->arena;
    const Node *config = call->step->config;
    FunctionPairsEdit set = {
        {arena, set_pairs, NODE_MAP, call->err}, call_arguments(call, "annotations"), true};
    if (node_fields(set.pairs)->len == 0)
        return fail_at(call->err, call->step->at, "it needs a config with annotations");
    const Node *more = node_get(config, "additionalAnnotationFields");
    FieldSpecs specs = field_specs_read(arena, more ? more : node_get(config, "fieldSpecs"));
    SpecConfig defaults = spec_config_defaults();
    return edit_items(call, spec_config_get(arena, &defaults, SPECS_ANNOTATIONS), &set.edit) &&
           edit_items(call, &specs, &set.edit);
}

/* The function passes over jobs and init containers. */
static const FieldSpec image_fields[] = {
    FIELD("", "Pod", "spec/containers/image", false),
    FIELD("", "Deployment", "spec/template/spec/containers/image", false),
    FIELD("", "StatefulSet", "spec/template/spec/containers/image", false),
    FIELD("", "ReplicaSet", "spec/template/spec/containers/image", false),
    FIELD("", "DaemonSet", "spec/template/spec/containers/image", false),
};

typedef struct {
    FieldEdit edit;
    const Node *change;
    const Regex *name;
} SetImage;

static bool rewrite_image(const FieldEdit *edit, Node *field) {
    const SetImage *set = (const SetImage *)edit;
    const char *old = value_text(field), *name = image_name(edit->arena, old);
    if (!node_is_scalar(field) || !regex_matches(set->name, name))
        return true;
    const char *tag = node_str(set->change, "newTag"), *digest = node_str(set->change, "digest");
    const char *separator = *digest ? "@" : *tag ? ":" : "";
    value_assign_untyped(field,
                         str_format(edit->arena, "%s%s%s", str_or(node_str(set->change, "newName"), name),
                                    separator, str_or(digest, str_or(tag, old + strlen(name)))));
    return true;
}

bool set_image(Call *call) {
    Arena *arena = call->arena;
    const Node *change = call_arguments(call, "image");
    if (!*node_str(change, "name") ||
        !(*node_str(change, "newName") || *node_str(change, "newTag") || *node_str(change, "digest")))
        return fail_at(call->err, call->step->at, "it needs name, and one of newName, newTag and digest");
    SetImage set = {
        {arena, rewrite_image, NODE_NULL, call->err},
        change,
        regex_compile(arena, str_format(arena, "^%s$", node_str(change, "name")), call->step->at, call->err)};
    FieldSpecs specs = field_specs_read(arena, node_get(call->step->config, "additionalImageFields"));
    for (size_t i = 0; i < COUNT_OF(image_fields); i++)
        vec_push(arena, &specs, image_fields[i]);
    return set.name && edit_items(call, &specs, &set.edit);
}
