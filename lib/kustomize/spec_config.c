#include "kustomize/spec_config.h"

#include "base/attempt.h"
#include "kustomize/frozen/field_specs.inc"
#include "kustomize/shape.h"
#include "kustomize/value.h"

static const char set_names[SPEC_SET_COUNT][sizeof "commonAnnotations"] = {
    [SPECS_PREFIX] = "namePrefix",
    [SPECS_SUFFIX] = "nameSuffix",
    [SPECS_NAMESPACE] = "namespace",
    [SPECS_COMMON_LABELS] = "commonLabels",
    [SPECS_LABELS] = "labels",
    [SPECS_TEMPLATE_LABELS] = "templateLabels",
    [SPECS_ANNOTATIONS] = "commonAnnotations",
    [SPECS_VARS] = "varReference",
    [SPECS_IMAGES] = "images",
    [SPECS_REPLICAS] = "replicas",
    [SPECS_NAME_REFERENCES] = "nameReference",
};

static Gvk frozen_gvk(int row) {
    return (Gvk){frozen_gvks[row].group, frozen_gvks[row].version, frozen_gvks[row].kind};
}

static FieldSpecs default_specs(Arena *arena, SpecSet set) {
    int number = 0;
    while (number < (int)COUNT_OF(frozen_sets) && !str_eq(frozen_sets[number].name, set_names[set]))
        number++;
    FieldSpecs specs = {0};
    for (size_t i = 0; i < COUNT_OF(frozen_specs); i++)
        specs.cap += frozen_specs[i].set == number;
    specs.items = NEW_ARRAY(arena, FieldSpec, specs.cap);
    for (size_t i = 0; i < COUNT_OF(frozen_specs); i++)
        if (frozen_specs[i].set == number)
            specs.items[specs.len++] =
                (FieldSpec){frozen_gvk(frozen_specs[i].gvk), frozen_paths + frozen_specs[i].path,
                            frozen_specs[i].create, frozen_gvk(frozen_specs[i].referent)};
    return specs;
}

SpecConfig spec_config_defaults(void) {
    SpecConfig config = {0};
    for (SpecSet set = 0; set < SPEC_SET_COUNT; set++)
        config.sets[set].is_default = true;
    return config;
}

const FieldSpecs *spec_config_get(Arena *arena, SpecConfig *config, SpecSet set) {
    if (config->sets[set].is_default && !config->sets[set].specs.items)
        config->sets[set].specs = default_specs(arena, set);
    return &config->sets[set].specs;
}

static void file_by_path(Arena *arena, Map *by_path, FieldSpec spec) {
    FieldSpecs *same = map_get(by_path, spec.path);
    if (!same)
        map_put(arena, by_path, spec.path, same = NEW(arena, FieldSpecs));
    vec_push(arena, same, spec);
}

static const FieldSpec *find_covered(const Map *by_path, const FieldSpec *spec) {
    const FieldSpecs *same = map_get(by_path, spec->path);
    if (same)
        vec_each_ref (other, same)
            if (gvk_matches(spec->gvk, other->gvk) && gvk_eq(spec->referent, other->referent))
                return other;
    return NULL;
}

bool field_specs_merge(Arena *arena, FieldSpecs *specs, const FieldSpecs *more, Location at, Error *err) {
    Arena *scratch = arena_new(arena, "field specs");
    Map by_path = {0};
    FieldSpecs merged = {0};
    vec_append(arena, &merged, specs);
    vec_each (spec, specs)
        file_by_path(scratch, &by_path, spec);
    vec_each (spec, more) {
        attempt_progress(at.file);
        const FieldSpec *covered = find_covered(&by_path, &spec);
        if (covered && covered->create != spec.create)
            return fail_at(err, at, "two field specs for %s disagree about create", spec.path);
        if (covered)
            continue;
        vec_push(arena, &merged, spec);
        /* kustomize takes the references to a new kind as they come. */
        if (!*spec.referent.kind)
            file_by_path(scratch, &by_path, spec);
    }
    arena_free(scratch);
    *specs = merged;
    return true;
}

typedef struct {
    FieldSpec spec;
    int rank;
    const char *key;
    size_t position;
} RankedSpec;

static int by_kind(const void *a, const void *b) {
    const RankedSpec *left = a, *right = b;
    int order = left->rank != right->rank ? left->rank - right->rank : strcmp(left->key, right->key);
    return order ? order : left->position < right->position ? -1 : 1;
}

/* The order decides which of two overlapping specs survives a later merge. */
static void sort_specs(Arena *arena, FieldSpecs *specs, SpecSet set) {
    Arena *scratch = arena_new(arena, "field specs");
    VEC(RankedSpec) ranked = {0};
    vec_each (spec, specs) {
        Gvk gvk = set == SPECS_NAME_REFERENCES ? spec.referent : spec.gvk;
        vec_push(scratch, &ranked,
                 (RankedSpec){spec, gvk_rank(gvk.kind), gvk_sort_key(scratch, gvk), ranked.len});
    }
    vec_sort(&ranked, by_kind);
    for (size_t i = 0; i < ranked.len; i++)
        specs->items[i] = ranked.items[i].spec;
    arena_free(scratch);
}

static bool add_specs(Arena *arena, SpecConfig *config, SpecSet set, const FieldSpecs *more, Location at,
                      Error *err) {
    if (more->len == 0)
        return true;
    spec_config_get(arena, config, set);
    config->sets[set].is_default = false;
    if (!field_specs_merge(arena, &config->sets[set].specs, more, at, err))
        return false;
    sort_specs(arena, &config->sets[set].specs, set);
    return true;
}

bool spec_config_merge(Arena *arena, SpecConfig *config, SpecConfig *more, Location at, Error *err) {
    for (SpecSet set = 0; set < SPEC_SET_COUNT; set++) {
        if (more->sets[set].is_default && config->sets[set].is_default)
            continue;
        if (more->sets[set].is_default && config->sets[set].specs.len == 0)
            config->sets[set] = more->sets[set];
        else if (!add_specs(arena, config, set, spec_config_get(arena, more, set), at, err))
            return false;
    }
    return true;
}

static FieldSpecs read_name_references(Arena *arena, const Node *list) {
    FieldSpecs all = {0};
    vec_each (entry, node_items(list)) {
        FieldSpecs specs = field_specs_read(arena, node_get(entry, "fieldSpecs"));
        vec_each_ref (spec, &specs)
            spec->referent = gvk_read(entry);
        vec_append(arena, &all, &specs);
    }
    return all;
}

bool spec_config_add_file(Arena *arena, SpecConfig *config, const Node *document, Error *err) {
    const Node *file =
        shape_read(arena, document, SHAPE_CONFIGURATION, SHAPE_COERCE, "the configuration", err);
    for (SpecSet set = 0; file && set < SPEC_SET_COUNT; set++) {
        const Node *list = node_get(file, set_names[set]);
        FieldSpecs specs =
            (set == SPECS_NAME_REFERENCES ? read_name_references : field_specs_read)(arena, list);
        sort_specs(arena, &specs, set);
        if (!add_specs(arena, config, set, &specs, node_location(list), err))
            return false;
    }
    return file != NULL;
}

typedef struct {
    Arena *arena;
    FieldFinder types;
    Gvk gvk;
    FieldSpecs found[SPEC_SET_COUNT];
    Error *err;
} CrdScan;

static const Node *type_properties(const Node *type) {
    const Node *schema = node_get(type, "Schema");
    return node_get(schema ? schema : node_get(type, "schema"), "properties");
}

static const char *extension(const Node *property, const char *name) {
    const Node *value = node_get(property, name);
    return node_is(value, NODE_STRING) ? value->text : NULL;
}

static void note_property(CrdScan *scan, const Node *property, const char *path) {
    FieldSpec spec = {scan->gvk, path, false, {"", "", ""}};
    if (extension(property, "x-kubernetes-annotation"))
        vec_push(scan->arena, &scan->found[SPECS_ANNOTATIONS], spec);
    if (extension(property, "x-kubernetes-label-selector"))
        vec_push(scan->arena, &scan->found[SPECS_COMMON_LABELS], spec);
    if (extension(property, "x-kubernetes-identity"))
        vec_push(scan->arena, &scan->found[SPECS_PREFIX], spec);
    spec.referent.version = extension(property, "x-kubernetes-object-ref-api-version");
    spec.referent.kind = extension(property, "x-kubernetes-object-ref-kind");
    if (spec.referent.version && spec.referent.kind) {
        const char *key = extension(property, "x-kubernetes-object-ref-name-key");
        spec.path = str_format(scan->arena, "%s/%s", path, key ? key : "name");
        vec_push(scan->arena, &scan->found[SPECS_NAME_REFERENCES], spec);
    }
}

/* A type that contains itself ends at the limit on nesting, as it overflows kustomize's stack. */
static bool scan_type(CrdScan *scan, const Node *type, const char *prefix, size_t depth) {
    attempt_progress(type->file);
    if (!value_check_nesting(NULL, depth, node_location(type), scan->err))
        return false;
    vec_each (property, node_fields(type_properties(type))) {
        const char *path = depth ? str_format(scan->arena, "%s/%s", prefix, property.key) : property.key;
        note_property(scan, property.value, path);
        const Field *nested = field_find(&scan->types, node_str(property.value, "$ref"));
        if (nested && !scan_type(scan, nested->value, path, depth + 1))
            return false;
    }
    return true;
}

bool spec_config_add_crds(Arena *arena, SpecConfig *config, const Node *document, Error *err) {
    static const char expected[] = "a crds file must map type names to OpenAPI definitions";
    if (document->kind != NODE_MAP && document->kind != NODE_NULL)
        return fail_at(err, node_location(document), expected);
    CrdScan scan = {.arena = arena, .types = field_finder(arena, document, SIZE_MAX), .err = err};
    vec_each (type, node_fields(document)) {
        if (!node_is(type.value, NODE_MAP) && !node_is_nil(type.value))
            return fail_at(err, field_location(&type), expected);
        const Node *properties = type_properties(type.value);
        if (!node_get(properties, "apiVersion") || !node_get(properties, "kind") ||
            !node_get(properties, "metadata"))
            continue;
        const char *dot = strrchr(type.key, '.');
        scan.gvk = (Gvk){"", "", dot ? dot + 1 : type.key};
        if (!scan_type(&scan, type.value, "", 0))
            return false;
    }
    for (SpecSet set = 0; set < SPEC_SET_COUNT; set++)
        if (!add_specs(arena, config, set, &scan.found[set], node_location(document), err))
            return false;
    return true;
}
