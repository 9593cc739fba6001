#include "kustomize/accumulate.h"

#include "base/limits.h"
#include "base/path.h"
#include "kustomize/builtins.h"
#include "kustomize/origin.h"
#include "kustomize/plugin.h"
#include "kustomize/value.h"
#include "kustomize/vars.h"
#include "yaml/read.h"

const char *const kustomization_file_names[] = {"kustomization.yaml", "kustomization.yml", "Kustomization",
                                                NULL};

static const char *dir_origin(const Layer *layer) {
    const Entry *dir = snapshot_find(layer->build->request->files, layer->dir);
    return path_display(dir && dir->origin ? dir->origin : layer->dir);
}

static Node *read_kustomization(Layer *layer, Location named_at) {
    KustomizeInput file = {0};
    Location at = named_at.file ? named_at : (Location){dir_origin(layer), 0};
    for (const char *const *name = kustomization_file_names; *name; name++) {
        const char *path = path_join(layer->arena, layer->dir, *name);
        const Entry *entry = snapshot_find(layer->build->request->files, path);
        if (!entry || entry->kind != ENTRY_FILE)
            continue;
        if (file.entry) {
            error_set(layer->err, ERROR_INVALID, at, "%s has both %s and %s", dir_origin(layer),
                      layer->file_name, *name);
            return NULL;
        }
        file = (KustomizeInput){entry, path};
        layer->file_name = *name;
    }
    if (!file.entry) {
        error_set(layer->err, ERROR_INVALID, at, "%s has no kustomization.yaml", dir_origin(layer));
        return NULL;
    }
    if (named_at.file)
        input_record(layer, file.entry, named_at);
    return input_config(layer, &file);
}

/* Whether the kustomization counts as empty. An empty list is content, unless its key is deprecated. */
static bool says_nothing(const Node *spec) {
    vec_each (field, node_fields(spec)) {
        bool deprecated =
            str_index(field.key, WORDS("bases", "imageTags", "helmChartInflationGenerator")) >= 0;
        if (!str_eq(field.key, "apiVersion") && !str_eq(field.key, "kind") &&
            !str_eq(node_text(field.value), "") && !(deprecated && value_is_empty(field.value)))
            return false;
    }
    return true;
}

static bool is_component(const Layer *layer) {
    return str_eq(node_str(layer->spec, "kind"), "Component");
}

static bool check_header(const Layer *layer) {
    const char *kind = str_or(node_str(layer->spec, "kind"), "Kustomization");
    const char *version =
        is_component(layer) ? "kustomize.config.k8s.io/v1alpha1" : "kustomize.config.k8s.io/v1beta1";
    if (says_nothing(layer->spec))
        return fail_at(layer->err, node_location(layer->spec),
                       "the kustomization is empty; \"resources: []\" says that on purpose");
    if (!is_component(layer) && !str_eq(kind, "Kustomization"))
        return fail_at(layer->err, node_location(node_get(layer->spec, "kind")),
                       "kind must be Kustomization or Component");
    return str_eq(str_or(node_str(layer->spec, "apiVersion"), version), version) ||
           fail_at(layer->err, node_location(node_get(layer->spec, "apiVersion")),
                   "the apiVersion of a %s must be %s", kind, version);
}

/* Leaves `*document` NULL if the file is outside git. If `strict`, no key may come twice. */
static bool read_definitions(const Layer *layer, const Node *path, bool strict, Node **document) {
    KustomizeInput file;
    *document = NULL;
    if (!input_find(layer, path, INPUT_FILE, UNSEEN_EDITS, &file))
        return false;
    if (!file.entry)
        return true;
    Bytes text = input_bytes(layer, &file);
    Location origin = {file.entry->origin, 1};
    *document = strict ? settings_read_strictly(layer->arena, text, origin, &layer->build->result->remarks,
                                                layer->err)
                       : input_parse_config(layer, text, origin, text.data[0] == '{');
    return *document || layer_fail_from(layer, node_location(path));
}

static bool choose_schemas(const Layer *layer) {
    MergeSchemas *schemas = &layer->build->schemas;
    const Node *path = node_at(layer->spec, "openapi.path"),
               *version = node_at(layer->spec, "openapi.version");
    Node *document = NULL;
    if (path && !read_definitions(layer, path, false, &document))
        return false;
    if (schemas->chosen)
        return true;
    schemas->chosen = path || !str_empty(node_text(version));
    if (path && version)
        return fail_at(layer->err, node_location(version), "openapi takes a path or a version, not both");
    if (!str_eq(str_or(node_text(version), "v1.21.2"), "v1.21.2"))
        return fail_at(layer->err, node_location(version),
                       "the only OpenAPI version that kustomize has is v1.21.2");
    if (!node_is_nil(document) && document->kind != NODE_MAP)
        return fail_at(layer->err, node_location(document), "an OpenAPI document must be a map");
    if (document)
        merge_schemas_load(layer->arena, schemas, document);
    return true;
}

bool accumulate_open(Layer *layer, const Node *document, Location named_at) {
    if (document) {
        int known = document->file ? str_index(path_base(document->file), kustomization_file_names) : -1;
        layer->file_name = kustomization_file_names[known < 0 ? 0 : known];
    } else if (!(document = read_kustomization(layer, named_at))) {
        return false;
    }
    layer->spec = shape_read(layer->arena, document, SHAPE_KUSTOMIZATION, 0, "the kustomization", layer->err);
    return layer->spec && check_header(layer) && choose_schemas(layer);
}

/* kustomize refuses any directory above one that is being built, whatever it includes. */
static bool check_descent(const Layer *layer, const Node *reference, const char *dir) {
    Location at = node_location(reference);
    for (const Layer *outer = layer; outer; outer = outer->parent)
        if (path_within(dir, outer->dir))
            return fail_at(layer->err, at, "%s makes a cycle: it %s %s, which is being built",
                           reference->text, str_eq(dir, outer->dir) ? "is" : "contains", dir_origin(outer));
    return layer->depth < limits.include_depth ||
           fail_as(layer->err, ERROR_LIMIT, at,
                   "kustomizations nest more than %lld deep (limits.include_depth)",
                   (long long)limits.include_depth);
}

static bool take_harvest(const Layer *layer, BuildOutput *inner, Location at) {
    BuildOutput *output = layer->output;
    if (inner->unseen > output->unseen)
        output->unseen = inner->unseen;
    return resources_take(&output->resources, &inner->resources, layer->err) &&
           spec_config_merge(layer->arena, &output->specs, &inner->specs, at, layer->err) &&
           vars_adopt(layer, &inner->vars);
}

/* kustomize merges a component's result into an empty one, which drops field specs that overlap. */
static bool drop_overlapping_specs(const Layer *layer, Location at) {
    SpecConfig specs = layer->output->specs;
    layer->output->specs = (SpecConfig){0};
    return resources_check_unique(&layer->output->resources, layer->err) &&
           spec_config_merge(layer->arena, &layer->output->specs, &specs, at, layer->err);
}

bool accumulate_enter(const Layer *layer, const Node *reference, const KustomizeInput *dir, bool as_component,
                      Layer *inner) {
    Location at = node_location(reference);
    *inner = *layer;
    inner->parent = layer;
    inner->depth++;
    inner->dir = snapshot_real_path(layer->arena, layer->build->request->files, dir->path);
    inner->origin_dir = path_join(layer->arena, layer->origin_dir, reference->text);
    inner->output = as_component ? layer->output : build_output_new(layer->arena, layer->build);
    if (!check_descent(layer, reference, inner->dir) || !accumulate_open(inner, NULL, at))
        return false;
    return is_component(inner) == as_component ||
           fail_at(layer->err, at,
                   as_component ? "%s is not a Component: list it under resources"
                                : "%s is a Component: list it under components",
                   reference->text);
}

static bool include_directory(const Layer *layer, const Node *reference, const KustomizeInput *dir,
                              bool as_component) {
    Location at = node_location(reference);
    Layer inner;
    return accumulate_enter(layer, reference, dir, as_component, &inner) && accumulate(&inner) &&
           (as_component ? drop_overlapping_specs(layer, at) : take_harvest(layer, inner.output, at));
}

static bool add_objects(const Layer *layer, const Nodes *objects, const char *origin) {
    vec_each (object, objects) {
        Resource *resource = layer_add_object(layer, node_clone(layer->arena, object));
        if (!resource)
            return false;
        resource->history.origin = origin;
    }
    return true;
}

static bool include(const Layer *layer, const Node *reference, unsigned kinds, Unseen reach) {
    KustomizeInput input;
    Nodes objects = {0};
    if (!input_find(layer, reference, kinds, reach, &input))
        return false;
    if (!input.entry)
        return true;
    bool ok = input.entry->kind == ENTRY_DIR
                  ? include_directory(layer, reference, &input, kinds == INPUT_DIR)
                  : input_objects(layer, &input, &objects) &&
                        add_objects(layer, &objects, origin_of_file(layer, reference->text));
    return ok || layer_fail_from(layer, node_location(reference));
}

static bool include_each(const Layer *layer, const char *key, unsigned kinds, Unseen reach) {
    vec_each (reference, layer_list(layer, key))
        if (!include(layer, reference, kinds, reach))
            return false;
    return true;
}

typedef bool AddSpecs(Arena *arena, SpecConfig *config, const Node *document, Error *err);

static bool add_spec_files(const Layer *layer, const char *key, AddSpecs *add, SpecConfig *base) {
    const Nodes *paths = layer_list(layer, key);
    SpecConfig added = {0};
    vec_each (path, paths) {
        Node *document;
        if (!read_definitions(layer, path, str_eq(key, "configurations"), &document) ||
            (document && !add(layer->arena, &added, document, layer->err)))
            return layer_fail_from(layer, node_location(path));
    }
    return paths->len == 0 ||
           spec_config_merge(layer->arena, base, &added, node_location(paths->items[0]), layer->err);
}

static bool configure(const Layer *layer) {
    SpecConfig own = spec_config_defaults();
    return add_spec_files(layer, "configurations", spec_config_add_file, &own) &&
           spec_config_merge(layer->arena, &layer->output->specs, &own, node_location(layer->spec),
                             layer->err) &&
           add_spec_files(layer, "crds", spec_config_add_crds, &layer->output->specs);
}

/* Configs are objects, built like any others. Those written inline come first. */
static bool gather_configs(const Layer *side, const Nodes *entries, Unseen reach) {
    vec_each (entry, entries) {
        Nodes objects = {0};
        if (input_is_inline(entry) && !(input_parse_objects(side, (Bytes){entry->text, entry->text_len},
                                                            input_text_origin(entry), 0, &objects) &&
                                        add_objects(side, &objects, origin_of_file(side, side->file_name))))
            return false;
    }
    vec_each (entry, entries)
        if (!input_is_inline(entry) && !include(side, entry, INPUT_FILE | INPUT_DIR, reach))
            return false;
    return true;
}

static bool run_plugins(const Layer *layer, const char *key, Unseen reach,
                        bool (*run)(const Layer *, const Resource *)) {
    const Node *entries = node_get(layer->spec, key);
    if (value_is_empty(entries))
        return true;
    Layer side = *layer;
    side.output = build_output_new(layer->arena, layer->build);
    if (!gather_configs(&side, &entries->list, reach))
        return false;
    if (side.output->unseen && reach > layer->output->unseen)
        layer->output->unseen = reach;
    each_resource (config, &side.output->resources) {
        if (!run(layer, config)) {
            layer_fail_from(layer, node_location(config->node));
            return layer_fail_from(layer, node_location(entries));
        }
    }
    return true;
}

bool accumulate(const Layer *layer) {
    return include_each(layer, "resources", INPUT_FILE | INPUT_DIR, UNSEEN_OBJECTS) &&
           include_each(layer, "bases", INPUT_FILE | INPUT_DIR, UNSEEN_OBJECTS) && configure(layer) &&
           builtins_generate(layer) && run_plugins(layer, "generators", UNSEEN_OBJECTS, plugin_generate) &&
           include_each(layer, "components", INPUT_DIR, UNSEEN_EDITS) && builtins_transform(layer) &&
           run_plugins(layer, "transformers", UNSEEN_EDITS, plugin_transform) &&
           run_plugins(layer, "validators", UNSEEN_NOTHING, plugin_validate) && vars_declare(layer);
}
