#include "kustomize/shape.h"

#include <strings.h>

#include "kustomize/kustomize.h"
#include "kustomize/round_trip.h"
#include "yaml/scalar.h"

enum { ONE, MANY };

typedef struct {
    uint8_t owner; /* a Shape */
    char name[28]; /* "" brings in all the keys of `shape` */
    uint8_t count;
    uint8_t shape;
} ShapeKey;

static const ShapeKey keys[] = {
    {SHAPE_KUSTOMIZATION, "apiVersion", ONE, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "kind", ONE, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "metadata", ONE, SHAPE_METADATA},
    {SHAPE_KUSTOMIZATION, "openapi", ONE, SHAPE_STRING_MAP},
    {SHAPE_KUSTOMIZATION, "resources", MANY, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "components", MANY, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "bases", MANY, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "crds", MANY, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "configurations", MANY, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "namespace", ONE, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "namePrefix", ONE, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "nameSuffix", ONE, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "commonLabels", ONE, SHAPE_STRING_MAP},
    {SHAPE_KUSTOMIZATION, "labels", MANY, SHAPE_LABEL},
    {SHAPE_KUSTOMIZATION, "commonAnnotations", ONE, SHAPE_STRING_MAP},
    {SHAPE_KUSTOMIZATION, "patches", MANY, SHAPE_PATCH},
    {SHAPE_KUSTOMIZATION, "patchesStrategicMerge", MANY, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "patchesJson6902", MANY, SHAPE_PATCH},
    {SHAPE_KUSTOMIZATION, "images", MANY, SHAPE_IMAGE},
    {SHAPE_KUSTOMIZATION, "imageTags", MANY, SHAPE_IMAGE},
    {SHAPE_KUSTOMIZATION, "replicas", MANY, SHAPE_REPLICA},
    {SHAPE_KUSTOMIZATION, "replacements", MANY, SHAPE_REPLACEMENT_ENTRY},
    {SHAPE_KUSTOMIZATION, "vars", MANY, SHAPE_VAR},
    {SHAPE_KUSTOMIZATION, "configMapGenerator", MANY, SHAPE_CONFIG_MAP},
    {SHAPE_KUSTOMIZATION, "secretGenerator", MANY, SHAPE_SECRET},
    {SHAPE_KUSTOMIZATION, "generatorOptions", ONE, SHAPE_GENERATOR_OPTIONS},
    {SHAPE_KUSTOMIZATION, "helmGlobals", ONE, SHAPE_HELM_GLOBALS},
    {SHAPE_KUSTOMIZATION, "helmCharts", MANY, SHAPE_ANY},
    {SHAPE_KUSTOMIZATION, "helmChartInflationGenerator", MANY, SHAPE_ANY},
    {SHAPE_KUSTOMIZATION, "generators", MANY, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "transformers", MANY, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "validators", MANY, SHAPE_STRING},
    {SHAPE_KUSTOMIZATION, "sortOptions", ONE, SHAPE_SORT},
    {SHAPE_KUSTOMIZATION, "buildMetadata", MANY, SHAPE_STRING},
    {SHAPE_METADATA, "name", ONE, SHAPE_STRING},
    {SHAPE_METADATA, "namespace", ONE, SHAPE_STRING},
    {SHAPE_METADATA, "labels", ONE, SHAPE_STRING_MAP},
    {SHAPE_METADATA, "annotations", ONE, SHAPE_STRING_MAP},
    {SHAPE_GVK, "group", ONE, SHAPE_STRING},
    {SHAPE_GVK, "version", ONE, SHAPE_STRING},
    {SHAPE_GVK, "kind", ONE, SHAPE_STRING},
    {SHAPE_ID, "", ONE, SHAPE_GVK},
    {SHAPE_ID, "name", ONE, SHAPE_STRING},
    {SHAPE_ID, "namespace", ONE, SHAPE_STRING},
    {SHAPE_SELECTOR, "", ONE, SHAPE_ID},
    {SHAPE_SELECTOR, "labelSelector", ONE, SHAPE_STRING},
    {SHAPE_SELECTOR, "annotationSelector", ONE, SHAPE_STRING},
    {SHAPE_FIELD_SPEC, "", ONE, SHAPE_GVK},
    {SHAPE_FIELD_SPEC, "path", ONE, SHAPE_STRING},
    {SHAPE_FIELD_SPEC, "create", ONE, SHAPE_BOOL},
    {SHAPE_LABEL, "pairs", ONE, SHAPE_STRING_MAP},
    {SHAPE_LABEL, "includeSelectors", ONE, SHAPE_BOOL},
    {SHAPE_LABEL, "includeTemplates", ONE, SHAPE_BOOL},
    {SHAPE_LABEL, "fields", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_PATCH, "path", ONE, SHAPE_STRING},
    {SHAPE_PATCH, "patch", ONE, SHAPE_STRING},
    {SHAPE_PATCH, "target", ONE, SHAPE_SELECTOR},
    {SHAPE_PATCH, "options", ONE, SHAPE_PATCH_OPTIONS},
    {SHAPE_PATCH_OPTIONS, "allowNameChange", ONE, SHAPE_BOOL},
    {SHAPE_PATCH_OPTIONS, "allowKindChange", ONE, SHAPE_BOOL},
    {SHAPE_IMAGE, "name", ONE, SHAPE_STRING},
    {SHAPE_IMAGE, "newName", ONE, SHAPE_STRING},
    {SHAPE_IMAGE, "newTag", ONE, SHAPE_STRING},
    {SHAPE_IMAGE, "tagSuffix", ONE, SHAPE_STRING},
    {SHAPE_IMAGE, "digest", ONE, SHAPE_STRING},
    {SHAPE_REPLICA, "name", ONE, SHAPE_STRING},
    {SHAPE_REPLICA, "count", ONE, SHAPE_INT},
    {SHAPE_REPLACEMENT, "source", ONE, SHAPE_SOURCE},
    {SHAPE_REPLACEMENT, "sourceValue", ONE, SHAPE_STRING},
    {SHAPE_REPLACEMENT, "targets", MANY, SHAPE_TARGET},
    {SHAPE_REPLACEMENT_ENTRY, "", ONE, SHAPE_REPLACEMENT},
    {SHAPE_REPLACEMENT_ENTRY, "path", ONE, SHAPE_STRING},
    {SHAPE_SOURCE, "", ONE, SHAPE_ID},
    {SHAPE_SOURCE, "fieldPath", ONE, SHAPE_STRING},
    {SHAPE_SOURCE, "options", ONE, SHAPE_FIELD_OPTIONS},
    {SHAPE_TARGET, "select", ONE, SHAPE_SELECTOR},
    {SHAPE_TARGET, "reject", MANY, SHAPE_SELECTOR},
    {SHAPE_TARGET, "fieldPaths", MANY, SHAPE_STRING},
    {SHAPE_TARGET, "options", ONE, SHAPE_FIELD_OPTIONS},
    {SHAPE_FIELD_OPTIONS, "delimiter", ONE, SHAPE_STRING},
    {SHAPE_FIELD_OPTIONS, "index", ONE, SHAPE_INT},
    {SHAPE_FIELD_OPTIONS, "encoding", ONE, SHAPE_STRING},
    {SHAPE_FIELD_OPTIONS, "create", ONE, SHAPE_BOOL},
    {SHAPE_VAR, "name", ONE, SHAPE_STRING},
    {SHAPE_VAR, "objref", ONE, SHAPE_VAR_OBJECT},
    {SHAPE_VAR, "fieldref", ONE, SHAPE_VAR_FIELD},
    {SHAPE_VAR_OBJECT, "", ONE, SHAPE_ID},
    {SHAPE_VAR_OBJECT, "apiVersion", ONE, SHAPE_STRING},
    {SHAPE_VAR_FIELD, "fieldPath", ONE, SHAPE_STRING},
    {SHAPE_SORT, "order", ONE, SHAPE_STRING},
    {SHAPE_SORT, "legacySortOptions", ONE, SHAPE_LEGACY_SORT},
    {SHAPE_LEGACY_SORT, "orderFirst", MANY, SHAPE_STRING},
    {SHAPE_LEGACY_SORT, "orderLast", MANY, SHAPE_STRING},
    {SHAPE_CONFIG_MAP, "name", ONE, SHAPE_STRING},
    {SHAPE_CONFIG_MAP, "namespace", ONE, SHAPE_STRING},
    {SHAPE_CONFIG_MAP, "behavior", ONE, SHAPE_STRING},
    {SHAPE_CONFIG_MAP, "literals", MANY, SHAPE_STRING},
    {SHAPE_CONFIG_MAP, "files", MANY, SHAPE_STRING},
    {SHAPE_CONFIG_MAP, "envs", MANY, SHAPE_STRING},
    {SHAPE_CONFIG_MAP, "env", ONE, SHAPE_STRING},
    {SHAPE_CONFIG_MAP, "options", ONE, SHAPE_GENERATOR_OPTIONS},
    {SHAPE_SECRET, "", ONE, SHAPE_CONFIG_MAP},
    {SHAPE_SECRET, "type", ONE, SHAPE_STRING},
    {SHAPE_GENERATOR_OPTIONS, "labels", ONE, SHAPE_STRING_MAP},
    {SHAPE_GENERATOR_OPTIONS, "annotations", ONE, SHAPE_STRING_MAP},
    {SHAPE_GENERATOR_OPTIONS, "disableNameSuffixHash", ONE, SHAPE_BOOL},
    {SHAPE_GENERATOR_OPTIONS, "immutable", ONE, SHAPE_BOOL},
    {SHAPE_HELM_GLOBALS, "chartHome", ONE, SHAPE_STRING},
    {SHAPE_HELM_GLOBALS, "configHome", ONE, SHAPE_STRING},
    {SHAPE_CONFIGURATION, "namePrefix", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_CONFIGURATION, "nameSuffix", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_CONFIGURATION, "namespace", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_CONFIGURATION, "commonLabels", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_CONFIGURATION, "labels", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_CONFIGURATION, "templateLabels", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_CONFIGURATION, "commonAnnotations", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_CONFIGURATION, "varReference", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_CONFIGURATION, "images", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_CONFIGURATION, "replicas", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_CONFIGURATION, "nameReference", MANY, SHAPE_NAME_REFERENCE},
    {SHAPE_NAME_REFERENCE, "", ONE, SHAPE_GVK},
    {SHAPE_NAME_REFERENCE, "fieldSpecs", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_GENERATOR_PLUGIN, "", ONE, SHAPE_SECRET},
    {SHAPE_GENERATOR_PLUGIN, "metadata", ONE, SHAPE_METADATA},
    {SHAPE_IAM_PLUGIN, "cloud", ONE, SHAPE_STRING},
    {SHAPE_IAM_PLUGIN, "kubernetesService", ONE, SHAPE_METADATA},
    {SHAPE_IAM_PLUGIN, "serviceAccount", ONE, SHAPE_IAM_ACCOUNT},
    {SHAPE_IAM_ACCOUNT, "name", ONE, SHAPE_STRING},
    {SHAPE_IAM_ACCOUNT, "projectId", ONE, SHAPE_STRING},
    {SHAPE_FIELDS_PLUGIN, "metadata", ONE, SHAPE_METADATA},
    {SHAPE_FIELDS_PLUGIN, "fieldSpecs", MANY, SHAPE_FIELD_SPEC},
    {SHAPE_FIELDS_PLUGIN, "annotations", ONE, SHAPE_STRING_MAP},
    {SHAPE_FIELDS_PLUGIN, "labels", ONE, SHAPE_STRING_MAP},
    {SHAPE_FIELDS_PLUGIN, "prefix", ONE, SHAPE_STRING},
    {SHAPE_FIELDS_PLUGIN, "suffix", ONE, SHAPE_STRING},
    {SHAPE_FIELDS_PLUGIN, "imageTag", ONE, SHAPE_IMAGE},
    {SHAPE_FIELDS_PLUGIN, "replica", ONE, SHAPE_REPLICA},
    {SHAPE_FIELDS_PLUGIN, "unsetOnly", ONE, SHAPE_BOOL},
    {SHAPE_FIELDS_PLUGIN, "setRoleBindingSubjects", ONE, SHAPE_STRING},
    {SHAPE_PATCH_PLUGIN, "", ONE, SHAPE_PATCH},
    {SHAPE_PATCH_PLUGIN, "jsonOp", ONE, SHAPE_STRING},
    {SHAPE_PATCH_PLUGIN, "paths", MANY, SHAPE_STRING},
    {SHAPE_PATCH_PLUGIN, "patches", ONE, SHAPE_STRING},
    {SHAPE_REPLACEMENT_PLUGIN, "replacements", MANY, SHAPE_REPLACEMENT_ENTRY},
    {SHAPE_VALUE_PLUGIN, "value", ONE, SHAPE_STRING},
    {SHAPE_VALUE_PLUGIN, "targets", MANY, SHAPE_VALUE_TARGET},
    {SHAPE_VALUE_PLUGIN, "targetFilePath", ONE, SHAPE_STRING},
    {SHAPE_VALUE_TARGET, "selector", ONE, SHAPE_SELECTOR},
    {SHAPE_VALUE_TARGET, "fieldPath", ONE, SHAPE_STRING},
    {SHAPE_VALUE_TARGET, "filePathPosition", ONE, SHAPE_INT},
};

typedef struct {
    Arena *arena;
    unsigned flags;
    Error *err;
} ShapeReader;

static const ShapeKey *find_key(Shape owner, const char *name) {
    for (const ShapeKey *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (key->owner != owner)
            continue;
        const ShapeKey *found = !key->name[0]                      ? find_key(key->shape, name)
                                : strcasecmp(key->name, name) == 0 ? key
                                                                   : NULL;
        if (found)
            return found;
    }
    return NULL;
}

static void list_keys(Arena *arena, Shape owner, Strings *names) {
    for (const ShapeKey *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (key->owner == owner && key->name[0])
            vec_push(arena, names, key->name);
        else if (key->owner == owner)
            list_keys(arena, key->shape, names);
    }
}

static Node *unknown_key(const ShapeReader *reader, const Field *field, Shape owner, const char *what) {
    Strings names = {0};
    list_keys(reader->arena, owner, &names);
    vec_push(reader->arena, &names, NULL);
    error_set(reader->err, ERROR_INVALID, field_location(field),
              "unknown key \"%s\" in %s; did you mean \"%s\"?", field->key, what,
              str_nearest(field->key, names.items));
    return NULL;
}

static Node *wrong_type(const ShapeReader *reader, const Node *node, const char *what, const char *wanted) {
    bool quotes_help = node_is_scalar(node) && str_eq(wanted, "a string");
    error_set(reader->err, ERROR_INVALID, node_location(node), "%s must be %s, not %s%s", what, wanted,
              node_kind_name(node), quotes_help ? ": put it in quotes" : "");
    return NULL;
}

static Node *read_string(const ShapeReader *reader, const Node *node, const char *what) {
    if (node->kind == NODE_STRING) {
        Node *string = node_clone(reader->arena, node);
        fold_next_line_characters(reader->arena, string);
        return string;
    }
    if (node->kind == NODE_NULL)
        return node_new_string(reader->arena, "", node_location(node));
    if (node->kind == NODE_TIMESTAMP || (node_is_scalar(node) && reader->flags & SHAPE_COERCE))
        return node_new_string(reader->arena, scalar_canonical(reader->arena, node), node_location(node));
    return wrong_type(reader, node, what, "a string");
}

/* 2.0 is an integer once it has been through JSON. */
static Node *read_int(const ShapeReader *reader, const Node *node, const char *what) {
    const char *text =
        node->kind == NODE_INT || node->kind == NODE_FLOAT ? scalar_canonical(reader->arena, node) : "";
    int64_t value;
    return str_to_int(text, &value) ? node_new_scalar(reader->arena, NODE_INT, text, node_location(node))
                                    : wrong_type(reader, node, what, "an integer");
}

static Node *read_string_map(const ShapeReader *reader, const Node *node, const char *what) {
    Node *map = node_new(reader->arena, NODE_MAP, node_location(node));
    vec_each (field, node_fields(node)) {
        if (field.key_kind != NODE_STRING && field.key_kind != NODE_NULL)
            field.key = scalar_canonical(reader->arena,
                                         node_new_scalar(reader->arena, field.key_kind, field.key, NOWHERE));
        field.key_kind = NODE_STRING;
        field.value =
            read_string(reader, field.value, str_format(reader->arena, "\"%s\" in %s", field.key, what));
        if (!field.value)
            return NULL;
        vec_push(reader->arena, &map->map, field);
    }
    return map;
}

static Node *read_one(const ShapeReader *reader, const Node *node, Shape shape, const char *what);

static Node *read_many(const ShapeReader *reader, const Node *node, Shape shape, const char *what) {
    if (node->kind != NODE_LIST && node->kind != NODE_NULL)
        return wrong_type(reader, node, what, "a list");
    Node *list = node_new(reader->arena, NODE_LIST, node_location(node));
    const char *entry = str_format(reader->arena, "an entry of %s", what);
    vec_each (item, node_items(node)) {
        Node *read = read_one(reader, item, shape, entry);
        if (!read)
            return NULL;
        node_append(reader->arena, list, read);
    }
    return list;
}

static Node *read_keys(const ShapeReader *reader, const Node *node, Shape shape, const char *what) {
    Node *map = node_new(reader->arena, NODE_MAP, node_location(node));
    vec_each_ref (field, node_fields(node)) {
        const ShapeKey *key = find_key(shape, field->key);
        if (!key && !(reader->flags & SHAPE_SKIP_UNKNOWN))
            return unknown_key(reader, field, shape, what);
        if (!key || node_is_nil(field->value))
            continue;
        Node *value =
            (key->count == MANY ? read_many : read_one)(reader, field->value, key->shape, key->name);
        if (!value)
            return NULL;
        node_set(reader->arena, map, key->name, value);
    }
    return map;
}

static Node *read_one(const ShapeReader *reader, const Node *node, Shape shape, const char *what) {
    switch (shape) {
    case SHAPE_ANY:
        return node_clone(reader->arena, node);
    case SHAPE_STRING:
        return read_string(reader, node, what);
    case SHAPE_INT:
        return read_int(reader, node, what);
    case SHAPE_BOOL:
        return node->kind == NODE_BOOL ? node_clone(reader->arena, node)
                                       : wrong_type(reader, node, what, "true or false");
    default:
        if (node->kind != NODE_MAP && node->kind != NODE_NULL)
            return wrong_type(reader, node, what, "a map");
        return shape == SHAPE_STRING_MAP ? read_string_map(reader, node, what)
                                         : read_keys(reader, node, shape, what);
    }
}

Node *shape_read(Arena *arena, const Node *node, Shape shape, unsigned flags, const char *what, Error *err) {
    ShapeReader reader = {arena, flags, err};
    return (flags & SHAPE_LIST ? read_many : read_one)(&reader, node, shape, what);
}

Node *kustomization_read_leniently(Arena *arena, const Node *document, Error *err) {
    return shape_read(arena, document, SHAPE_KUSTOMIZATION, SHAPE_LENIENT, "the kustomization", err);
}
