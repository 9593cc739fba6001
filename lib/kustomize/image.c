/* The `images` transformer. */
#include "base/attempt.h"
#include "base/regex.h"
#include "kustomize/transform.h"
#include "kustomize/value.h"

typedef struct {
    FieldEdit edit;
    const Node *change;
    const Regex **pattern; /* compiled on first use, as a bad one is no error until then */
} SetImage;

typedef struct {
    const char *name, *tag, *digest;
} Image;

/* A colon before the first slash belongs to the registry's port. */
static Image split_image(Arena *arena, const char *text) {
    const char *slash = strchr(text, '/');
    const char *from = slash ? slash : text;
    const char *end = from + strcspn(from, ":@"), *at = strchrnul(end, '@');
    return (Image){str_copy_n(arena, text, end - text),
                   *end == ':' ? str_copy_n(arena, end + 1, at - end - 1) : "", *at ? at + 1 : ""};
}

static const char *changed_image(Arena *arena, const char *text, const Node *change) {
    Image image = split_image(arena, text);
    const char *tag = node_str(change, "newTag"), *digest = node_str(change, "digest"),
               *suffix = node_str(change, "tagSuffix");
    if (*tag || *digest)
        image = (Image){image.name, tag, digest};
    else if (*suffix)
        image = (Image){image.name, str_format(arena, "%s%s", image.tag, suffix), ""};
    return str_format(arena, "%s%s%s%s%s", str_or(node_str(change, "newName"), image.name),
                      *image.tag ? ":" : "", image.tag, *image.digest ? "@" : "", image.digest);
}

/* The name is a regular expression, though few who write one know it. */
static bool set_image(const FieldEdit *edit, Node *field) {
    const SetImage *set = (const SetImage *)edit;
    if (!field_expect_scalar(edit, field, "an image"))
        return false;
    if (!*set->pattern) {
        const char *pattern = str_format(edit->arena, "^%s(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?$",
                                         node_str(set->change, "name"));
        *set->pattern = regex_compile(edit->arena, pattern, node_location(set->change), edit->err);
    }
    if (*set->pattern && regex_matches(*set->pattern, value_text(field)))
        value_assign_untyped(field, changed_image(edit->arena, value_text(field), set->change));
    return *set->pattern != NULL;
}

static bool set_in_containers(const FieldEdit *edit, const Node *containers) {
    vec_each (container, node_items(containers)) {
        if (container->kind != NODE_MAP && container->kind != NODE_NULL)
            return fail_at(edit->err, node_location(container), "a container must be a map, not %s",
                           node_kind_name(container));
        Node *image = node_get(container, "image");
        if (image && !set_image(edit, image))
            return false;
    }
    return true;
}

static bool set_in_all_containers(const FieldEdit *edit, const Node *node) {
    vec_each (item, node_items(node))
        if (!set_in_all_containers(edit, item))
            return false;
    vec_each (field, node_fields(node)) {
        if (node_is_scalar(field.value))
            continue;
        bool holds_containers = str_eq(field.key, "containers") || str_eq(field.key, "initContainers");
        if (!set_in_all_containers(edit, field.value) ||
            (holds_containers && !set_in_containers(edit, field.value)))
            return false;
    }
    return true;
}

/* Both passes reach the usual places, so there a tagSuffix is added twice, as by kustomize. */
bool transform_image(const Layer *layer, const Node *image, const FieldSpecs *specs) {
    const Regex *pattern = NULL;
    SetImage set = {{layer->arena, set_image, NODE_NULL, layer->err}, image, &pattern};
    each_resource (resource, &layer->harvest->resources) {
        attempt_progress(resource->node->file);
        if (!str_eq(resource->id.gvk.kind, "CustomResourceDefinition") &&
            !(set_in_all_containers(&set.edit, resource->node) &&
              field_specs_edit(specs, resource->id.gvk, resource->node, &set.edit)))
            return layer_blame_resource(layer, resource);
    }
    return true;
}
