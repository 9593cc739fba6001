#include "kustomize/plugin.h"

#include "base/path.h"
#include "kustomize/fieldpath.h"
#include "kustomize/generate.h"
#include "kustomize/input.h"
#include "kustomize/origin.h"
#include "kustomize/patch.h"
#include "kustomize/replacement.h"
#include "kustomize/round_trip.h"
#include "kustomize/selector.h"
#include "kustomize/transform.h"
#include "kustomize/value.h"

static bool refuse(const Layer *layer, const Resource *config, const char *role) {
    const Gvk *gvk = &config->id.gvk;
    if (layer->build->request->allows_plugins) {
        layer_note_unseen(layer, node_new_string(layer->arena, gvk->kind, node_location(config->node)),
                          str_eq(role, "generator") ? UNSEEN_OBJECTS : UNSEEN_EDITS,
                          "is a plugin of kustomize, which custody does not run");
        return true;
    }
    return fail_at(layer->err, node_location(config->node), "%s (%s) is not a builtin %s that Flux runs",
                   gvk->kind, str_or(node_str(config->node, "apiVersion"), "no apiVersion"), role);
}

static bool is_builtin(const Resource *config, const char *kind) {
    return gvk_eq(config->id.gvk, (Gvk){"", "builtin", kind});
}

static Node *read_config(const Layer *layer, const Resource *config, Shape shape) {
    if (!yaml_round_trip(layer->arena, config->node, layer->err))
        return NULL;
    return shape_read(layer->arena, config->node, shape, SHAPE_LENIENT, config->id.gvk.kind, layer->err);
}

static bool generate_data(const Layer *layer, const Resource *config, const char *kind) {
    Node *spec = read_config(layer, config, SHAPE_GENERATOR_PLUGIN);
    if (!spec)
        return false;
    node_remove(spec, "env");
    node_set_string(layer->arena, spec, "name", str_or(node_str(spec, "name"), config->id.name));
    node_set_string(layer->arena, spec, "namespace",
                    str_or(node_str(spec, "namespace"), config->id.namespace));
    return generate_object(layer, kind, spec, NULL, origin_of_plugin(layer, config));
}

static bool generate_service_account(const Layer *layer, const Resource *config) {
    Arena *arena = layer->arena;
    const Node *spec = read_config(layer, config, SHAPE_IAM_PLUGIN);
    if (!spec)
        return false;
    if (!str_eq(node_str(spec, "cloud"), "gke"))
        return fail_at(layer->err, node_location(spec), "cloud must be gke");
    if (!*node_str(spec, "serviceAccount.name"))
        return fail_at(layer->err, node_location(spec), "serviceAccount needs a name");
    Node *account = node_new(arena, NODE_MAP, node_location(spec));
    node_set_string(arena, account, "apiVersion", "v1");
    node_set_string(arena, account, "kind", "ServiceAccount");
    Node *metadata = node_ensure_map(arena, account, "metadata");
    node_set_string(arena, metadata, "name", node_str(spec, "kubernetesService.name"));
    if (*node_str(spec, "kubernetesService.namespace"))
        node_set_string(arena, metadata, "namespace", node_str(spec, "kubernetesService.namespace"));
    node_set_string(arena, node_ensure_map(arena, metadata, "annotations"), "iam.gke.io/gcp-service-account",
                    str_format(arena, "%s@%s.iam.gserviceaccount.com", node_str(spec, "serviceAccount.name"),
                               node_str(spec, "serviceAccount.projectId")));
    Resource *added = layer_add_object(layer, account);
    if (added)
        added->history.origin = origin_of_plugin(layer, config);
    return added != NULL;
}

bool plugin_generate(const Layer *layer, const Resource *config) {
    if (is_builtin(config, "ConfigMapGenerator"))
        return generate_data(layer, config, "ConfigMap");
    if (is_builtin(config, "SecretGenerator"))
        return generate_data(layer, config, "Secret");
    if (is_builtin(config, "IAMPolicyGenerator"))
        return generate_service_account(layer, config);
    return refuse(layer, config, "generator");
}

static const FieldSpecs *specs_of(const Layer *layer, const Node *spec) {
    FieldSpecs specs = field_specs_read(layer->arena, node_get(spec, "fieldSpecs"));
    return arena_copy(layer->arena, &specs, sizeof specs);
}

/* Returns a section of the config. An absent one acts as an empty one. */
static Node *section(const Layer *layer, const Node *spec, const char *key) {
    return node_get(spec, key) ? node_get(spec, key) : node_new(layer->arena, NODE_MAP, node_location(spec));
}

static bool run_annotations(const Layer *layer, const Node *spec) {
    return transform_pairs(layer, node_get(spec, "annotations"), specs_of(layer, spec));
}

static bool run_labels(const Layer *layer, const Node *spec) {
    return transform_pairs(layer, node_get(spec, "labels"), specs_of(layer, spec));
}

static bool run_hashes(const Layer *layer, const Node *spec __attribute__((unused))) {
    generate_hashes(layer);
    return true;
}

static bool run_image(const Layer *layer, const Node *spec) {
    Node *change = section(layer, spec, "imageTag");
    return transform_images(layer, &(Nodes){.items = &change, .len = 1}, specs_of(layer, spec));
}

static bool run_replicas(const Layer *layer, const Node *spec) {
    return transform_replicas(layer, section(layer, spec, "replica"), specs_of(layer, spec));
}

static bool run_namespace(const Layer *layer, const Node *spec) {
    const char *const *modes = WORDS("defaultOnly", "allServiceAccounts", "none");
    int mode = str_index(str_or(node_str(spec, "setRoleBindingSubjects"), modes[0]), modes);
    if (mode < 0)
        return fail_at(layer->err, node_location(node_get(spec, "setRoleBindingSubjects")),
                       "setRoleBindingSubjects must be %s", str_alternatives(layer->arena, modes));
    NamespaceChange change = {node_at(spec, "metadata.namespace"), specs_of(layer, spec), mode,
                              node_true(spec, "unsetOnly")};
    return str_empty(node_text(change.name)) || transform_namespace(layer, &change);
}

static bool run_affix(const Layer *layer, const Node *spec, const char *key) {
    if (!node_get(spec, "fieldSpecs"))
        return fail_at(layer->err, node_location(spec), "a transformer that adds a %s needs fieldSpecs", key);
    return transform_affix(layer, node_str(spec, key), str_eq(key, "prefix"), specs_of(layer, spec));
}

static bool run_prefix(const Layer *layer, const Node *spec) {
    return run_affix(layer, spec, "prefix");
}

static bool run_suffix(const Layer *layer, const Node *spec) {
    return run_affix(layer, spec, "suffix");
}

static bool run_prefix_and_suffix(const Layer *layer, const Node *spec) {
    return run_prefix(layer, spec) && run_suffix(layer, spec);
}

static bool run_json_patch(const Layer *layer, const Node *spec) {
    return patch_apply_json(layer, spec, "jsonOp");
}

static bool run_merges(const Layer *layer, const Node *spec) {
    return patch_apply_merges(layer, node_get(spec, "paths"), node_get(spec, "patches"), node_location(spec));
}

static bool run_replacements(const Layer *layer, const Node *spec) {
    return replacements_apply(layer, node_get(spec, "replacements"));
}

/* `position` counts from 1, and stops at the end of the path. */
static const char *insert_path_part(Arena *arena, const char *path, int64_t position, const char *part) {
    const char *rest = path + (*path == '/');
    for (; position > 1 && *rest; position--) {
        rest += strcspn(rest, "/");
        rest += *rest == '/';
    }
    return path_clean(arena, str_format(arena, "%.*s%s%s/%s", (int)(rest - path), path,
                                        rest > path ? "/" : "", part, rest));
}

static bool add_value_to(const Layer *layer, Resource *resource, const Node *target, const Node *value,
                         int64_t position) {
    const char *path = node_str(target, "fieldPath");
    if (str_eq(path, "metadata/namespace"))
        return transform_namespace_of(layer, resource,
                                      &(NamespaceChange){.name = value, .specs = &(FieldSpecs){0}});
    PathQuery query = {layer->arena, NODE_STRING, node_location(target), layer->err};
    Strings parts = field_path_split_at(layer->arena, path, '/');
    Node *field;
    if (!value_check_nesting(NULL, parts.len, query.at, layer->err) ||
        !field_path_get(&query, resource->node, &parts, &field))
        return layer_fail_in_resource(layer, resource);
    if (field && !node_is_scalar(field))
        return fail_at(layer->err, query.at, "%s is %s, which cannot take a value", path,
                       node_kind_name(field));
    if (field)
        value_assign_untyped(
            field, position ? insert_path_part(layer->arena, value_text(field), position, value->text)
                            : value->text);
    resources_refresh(&layer->output->resources, resource);
    return true;
}

static bool add_value(const Layer *layer, const Node *target, const Node *value) {
    int64_t position = 0;
    node_int(node_get(target, "filePathPosition"), &position);
    if (!*node_str(target, "fieldPath") || position < 0)
        return fail_at(layer->err, node_location(target),
                       "a target needs a fieldPath, and its filePathPosition cannot be negative");
    Resources selected;
    if (!selector_select(&layer->output->resources, node_get(target, "selector"), &selected, layer->err))
        return false;
    vec_each (resource, &selected)
        if (!add_value_to(layer, resource, target, value, position))
            return false;
    return true;
}

static bool run_value_add(const Layer *layer, const Node *spec) {
    Arena *arena = layer->arena;
    Nodes targets = {0};
    vec_append(arena, &targets, node_items(node_get(spec, "targets")));
    if (*node_str(spec, "targetFilePath")) {
        KustomizeInput file;
        if (!input_find(layer, node_get(spec, "targetFilePath"), INPUT_FILE, UNSEEN_EDITS, &file))
            return false;
        if (!file.entry)
            return true;
        const Node *more = input_config(layer, &file);
        if (!more || !(more = shape_read(arena, more, SHAPE_VALUE_PLUGIN, SHAPE_LENIENT,
                                         "the file of targets", layer->err)))
            return false;
        vec_append(arena, &targets, node_items(node_get(more, "targets")));
    }
    const char *text = str_or(str_trim(arena, node_str(spec, "value")), path_base(layer->dir));
    if (!*text) {
        layer_note_unseen(layer, node_new_string(arena, "the ValueAddTransformer", node_location(spec)),
                          UNSEEN_EDITS,
                          "adds the name of the repository's directory, which git does not hold");
        return true;
    }
    vec_each (target, &targets)
        if (!add_value(layer, target, node_new_string(arena, text, node_location(spec))))
            return false;
    return targets.len > 0 || fail_at(layer->err, node_location(spec), "a ValueAddTransformer needs targets");
}

static const struct {
    char kind[sizeof "PatchStrategicMergeTransformer"];
    uint8_t shape;
    bool (*run)(const Layer *layer, const Node *spec);
} transformers[] = {
    {"AnnotationsTransformer", SHAPE_FIELDS_PLUGIN, run_annotations},
    {"HashTransformer", SHAPE_ANY, run_hashes},
    {"ImageTagTransformer", SHAPE_FIELDS_PLUGIN, run_image},
    {"LabelTransformer", SHAPE_FIELDS_PLUGIN, run_labels},
    {"NamespaceTransformer", SHAPE_FIELDS_PLUGIN, run_namespace},
    {"PatchJson6902Transformer", SHAPE_PATCH_PLUGIN, run_json_patch},
    {"PatchStrategicMergeTransformer", SHAPE_PATCH_PLUGIN, run_merges},
    {"PatchTransformer", SHAPE_PATCH_PLUGIN, patch_apply},
    {"PrefixSuffixTransformer", SHAPE_FIELDS_PLUGIN, run_prefix_and_suffix},
    {"PrefixTransformer", SHAPE_FIELDS_PLUGIN, run_prefix},
    {"ReplacementTransformer", SHAPE_REPLACEMENT_PLUGIN, run_replacements},
    {"ReplicaCountTransformer", SHAPE_FIELDS_PLUGIN, run_replicas},
    {"SuffixTransformer", SHAPE_FIELDS_PLUGIN, run_suffix},
    {"ValueAddTransformer", SHAPE_VALUE_PLUGIN, run_value_add},
};

static bool run_transformer(const Layer *layer, const Resource *config) {
    for (size_t i = 0; i < COUNT_OF(transformers); i++) {
        if (is_builtin(config, transformers[i].kind)) {
            const Node *spec = read_config(layer, config, transformers[i].shape);
            return spec && transformers[i].run(layer, spec);
        }
    }
    return refuse(layer, config, "transformer");
}

bool plugin_transform(const Layer *layer, const Resource *config) {
    if (!run_transformer(layer, config))
        return false;
    origin_note_transformer(layer, origin_of_plugin(layer, config));
    return true;
}

/* A validator may leave this one label. */
static Digest digest_for_validator(Arena *arena, const Resource *resource) {
    if (!resource->node)
        return (Digest){{0}};
    Node *copy = node_clone(arena, resource->node), *metadata = node_get(copy, "metadata");
    node_remove(node_get(metadata, "labels"), "validated-by");
    value_stringify_map(arena, metadata, "labels");
    value_stringify_map(arena, metadata, "annotations");
    return node_digest(copy);
}

bool plugin_validate(const Layer *layer, const Resource *config) {
    const Resources *all = &layer->output->resources.all;
    Digest *before = NEW_ARRAY(layer->arena, Digest, all->len);
    for (size_t i = 0; i < all->len; i++)
        before[i] = digest_for_validator(layer->arena, all->items[i]);
    if (!run_transformer(layer, config))
        return false;
    for (size_t i = 0; i < all->len; i++)
        if (!digest_eq(before[i], digest_for_validator(layer->arena, all->items[i])))
            return fail_at(layer->err, node_location(config->node),
                           "a validator must change nothing, but this one changes %s",
                           resource_id_format(layer->arena, &all->items[i]->id));
    return true;
}
