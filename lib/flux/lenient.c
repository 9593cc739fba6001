#include "flux/lenient.h"

#include <strings.h>

#include "yaml/scalar.h"

/* The keys of one of kustomize's types; a list takes the shape of its items. */
typedef struct Shape Shape;
struct Shape {
    const char *const *texts;  /* strings, or lists or maps of them: other scalars are converted */
    const char *const *others; /* left as they are */
    const struct Nested {
        const char *key;
        const Shape *shape;
    } * nested;
};

#define NESTED(...) ((const struct Nested[]){__VA_ARGS__, {0}})
#define SELECTOR_KEYS "group", "version", "kind", "name", "namespace"
#define GENERATOR_KEYS "name", "namespace", "behavior", "literals", "files", "envs", "env"

static const Shape selector = {.texts = WORDS(SELECTOR_KEYS, "annotationSelector", "labelSelector")};
static const Shape patch = {WORDS("path", "patch"), WORDS("options"), NESTED({"target", &selector})};
static const Shape image = {.texts = WORDS("name", "newName", "tagSuffix", "newTag", "digest")};
static const Shape replica = {.texts = WORDS("name"), .others = WORDS("count")};
static const Shape options = {.texts = WORDS("labels", "annotations"),
                              .others = WORDS("disableNameSuffixHash", "immutable")};
static const Shape config_map = {.texts = WORDS(GENERATOR_KEYS), .nested = NESTED({"options", &options})};
static const Shape secret = {.texts = WORDS(GENERATOR_KEYS, "type"), .nested = NESTED({"options", &options})};
static const Shape field_spec = {.texts = WORDS("group", "version", "kind", "path"),
                                 .others = WORDS("create")};
static const Shape label = {WORDS("pairs"), WORDS("includeSelectors", "includeTemplates"),
                            NESTED({"fields", &field_spec})};
static const Shape metadata = {.texts = WORDS("name", "namespace", "labels", "annotations")};
static const Shape field_options = {.texts = WORDS("delimiter", "encoding"),
                                    .others = WORDS("index", "create")};
static const Shape source = {.texts = WORDS(SELECTOR_KEYS, "fieldPath"),
                             .nested = NESTED({"options", &field_options})};
static const Shape target = {
    .texts = WORDS("fieldPaths"),
    .nested = NESTED({"select", &selector}, {"reject", &selector}, {"options", &field_options})};
static const Shape replacement = {.texts = WORDS("path", "sourceValue"),
                                  .nested = NESTED({"source", &source}, {"targets", &target})};
static const Shape object_ref = {.texts = WORDS("apiVersion", SELECTOR_KEYS)};
static const Shape field_ref = {.texts = WORDS("fieldPath")};
static const Shape var = {.texts = WORDS("name"),
                          .nested = NESTED({"objref", &object_ref}, {"fieldref", &field_ref})};
static const Shape sort_options = {.texts = WORDS("order"), .others = WORDS("legacySortOptions")};

static const Shape kustomization = {
    WORDS("apiVersion", "kind", "openapi", "namePrefix", "nameSuffix", "namespace", "commonLabels",
          "commonAnnotations", "patchesStrategicMerge", "resources", "components", "crds", "bases",
          "configurations", "generators", "transformers", "validators", "buildMetadata"),
    WORDS("helmGlobals", "helmCharts", "helmChartInflationGenerator"),
    NESTED({"metadata", &metadata}, {"labels", &label}, {"patchesJson6902", &patch}, {"patches", &patch},
           {"images", &image}, {"imageTags", &image}, {"replacements", &replacement}, {"replicas", &replica},
           {"vars", &var}, {"sortOptions", &sort_options}, {"configMapGenerator", &config_map},
           {"secretGenerator", &secret}, {"generatorOptions", &options}),
};

static const char *spelling(const char *key, const char *const *keys) {
    for (; keys && *keys; keys++) {
        if (strcasecmp(key, *keys) == 0)
            return *keys;
    }
    return NULL;
}

static void convert_to_text(Arena *arena, Node *node) {
    if (node_is_scalar(node) && !node_is_nil(node) && !node_is(node, NODE_STRING)) {
        const char *text = node_is(node, NODE_TIMESTAMP) ? node->text : scalar_canonical(arena, node);
        *node = *node_new_string(arena, text, node_location(node));
    }
    vec_each (item, node_items(node))
        convert_to_text(arena, item);
    vec_each (field, node_fields(node))
        convert_to_text(arena, field.value);
}

static void conform(Arena *arena, Node *node, const Shape *shape, Remarks *remarks);

/* Returns the key as kustomize spells it, or NULL if the shape lacks it. */
static const char *conform_field(Arena *arena, const Field *field, const Shape *shape, Remarks *remarks) {
    for (const struct Nested *nested = shape->nested; nested && nested->key; nested++) {
        if (strcasecmp(field->key, nested->key) == 0) {
            conform(arena, field->value, nested->shape, remarks);
            return nested->key;
        }
    }
    const char *key = spelling(field->key, shape->texts);
    if (key)
        convert_to_text(arena, field->value);
    return key ? key : spelling(field->key, shape->others);
}

static void conform(Arena *arena, Node *node, const Shape *shape, Remarks *remarks) {
    vec_each (item, node_items(node))
        conform(arena, item, shape, remarks);
    if (!node_is(node, NODE_MAP))
        return;
    Fields written = node->map;
    node->map = (Fields){0};
    vec_each (field, &written) {
        const char *key = conform_field(arena, &field, shape, remarks);
        if (key) {
            node_remove(node, key);
            field.key = key;
            vec_push(arena, &node->map, field);
        } else {
            vec_push(arena, remarks,
                     (Remark){REMARK_DROPPED, field_location(&field), field.key,
                              str_format(arena, "Flux silently ignores the unknown key \"%s\"", field.key)});
        }
    }
}

Node *lenient_read(Arena *arena, Bytes text, Location at, Remarks *remarks, Error *err) {
    Documents documents = {0};
    if (!documents_read(arena, text, at, READ_KUBECTL | READ_LAST_KEY_WINS, &documents, err))
        return NULL;
    vec_each (extra, &documents.roots) {
        if (extra_index > 0 && !node_is_nil(extra))
            vec_push(arena, remarks,
                     (Remark){REMARK_AMBIGUOUS_YAML, node_location(extra), "documents",
                              "only the first document of a kustomization file is read"});
    }
    Node *root = documents.roots.len > 0 ? documents.roots.items[0] : NULL;
    if (node_is_nil(root))
        return node_new(arena, NODE_MAP, at);
    if (!node_is(root, NODE_MAP)) {
        error_set(err, ERROR_INVALID, node_location(root), "a kustomization file must be a map, not %s",
                  node_kind_name(root));
        return NULL;
    }
    conform(arena, root, &kustomization, remarks);
    return root;
}
