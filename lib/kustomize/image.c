/* The `images` transformer. The fields that hold images are found once, for all its entries. */
#include "base/attempt.h"
#include "base/path.h"
#include "base/regex.h"
#include "kustomize/transform.h"
#include "kustomize/value.h"

typedef struct {
    FieldEdit edit;
    Map *fields; /* of Nodes, by short_name of their image */
} ImageFieldSearch;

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

/* Returns "app" for "registry:5000/team/app:1". */
static const char *short_name(Arena *arena, const char *image) {
    const char *base = path_base(image);
    return str_copy_n(arena, base, strcspn(base, ":@"));
}

static void file_field(Arena *arena, Map *fields, Node *field) {
    const char *key = short_name(arena, value_text(field));
    Nodes *list = map_get(fields, key);
    if (!list)
        map_put(arena, fields, key, list = NEW(arena, Nodes));
    vec_push(arena, list, field);
}

static bool note_field(const FieldEdit *edit, Node *field) {
    if (!field_expect_scalar(edit, field, "an image"))
        return false;
    file_field(edit->arena, ((const ImageFieldSearch *)edit)->fields, field);
    return true;
}

static bool find_in_containers(const FieldEdit *edit, const Node *containers) {
    vec_each (container, node_items(containers)) {
        if (container->kind != NODE_MAP && container->kind != NODE_NULL)
            return fail_at(edit->err, node_location(container), "a container must be a map, not %s",
                           node_kind_name(container));
        Node *image = node_get(container, "image");
        if (image && !note_field(edit, image))
            return false;
    }
    return true;
}

static bool find_in_all_containers(const FieldEdit *edit, const Node *node) {
    enum { STEPS_PER_NODE = 3 };
    attempt_steps(STEPS_PER_NODE + node_fields(node)->len);
    vec_each (item, node_items(node))
        if (!find_in_all_containers(edit, item))
            return false;
    vec_each (field, node_fields(node)) {
        if (node_is_scalar(field.value))
            continue;
        bool holds_containers = str_eq(field.key, "containers") || str_eq(field.key, "initContainers");
        if (!find_in_all_containers(edit, field.value) ||
            (holds_containers && !find_in_containers(edit, field.value)))
            return false;
    }
    return true;
}

/* Both passes reach the usual places, so there a tagSuffix is added twice, as by kustomize. */
static bool find_fields(const Layer *layer, const FieldSpecs *specs, Map *fields) {
    ImageFieldSearch search = {{layer->arena, note_field, NODE_NULL, layer->err}, fields};
    each_resource (resource, &layer->output->resources) {
        attempt_progress(resource->node->file);
        if (!str_eq(resource->id.gvk.kind, "CustomResourceDefinition") &&
            !(find_in_all_containers(&search.edit, resource->node) &&
              field_specs_edit(specs, resource->id.gvk, resource->node, &search.edit)))
            return layer_fail_in_resource(layer, resource);
    }
    return true;
}

/* Returns the lists of fields that `name` may match. It is a regular expression, though few who write one
 * know it; most have no more than the dots of a host. */
static Map lists_for(Arena *arena, const Map *fields, const char *name) {
    if (strpbrk(name, "\\+*?()|[]{}^$") || strchr(path_base(name), '.'))
        return *fields;
    Map lists = {0};
    const char *key = short_name(arena, name);
    if (map_has(fields, key))
        map_put(arena, &lists, key, map_get(fields, key));
    return lists;
}

static bool apply_change(const Layer *layer, const Node *change, Map *fields) {
    Arena *arena = layer->arena;
    const char *name = node_str(change, "name");
    const Regex *pattern =
        regex_compile(arena, str_format(arena, "^%s(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?$", name),
                      node_location(change), layer->err);
    if (!pattern)
        return false;
    Nodes changed = {0};
    Map lists = lists_for(arena, fields, name);
    vec_each (entry, &lists) {
        Nodes *list = entry.value;
        size_t kept = 0;
        vec_each (field, list) {
            if (regex_matches(pattern, value_text(field)))
                vec_push(arena, &changed, field);
            else
                list->items[kept++] = field;
        }
        list->len = kept;
    }
    /* A field that is listed twice may no longer match. */
    vec_each (field, &changed)
        if (regex_matches(pattern, value_text(field)))
            value_assign_untyped(field, changed_image(arena, value_text(field), change));
    vec_each (field, &changed)
        file_field(arena, fields, field);
    return true;
}

bool transform_images(const Layer *layer, const Nodes *changes, const FieldSpecs *specs) {
    Map fields = {0};
    if (!find_fields(layer, specs, &fields))
        return false;
    resource_index_drop_metadata(&layer->output->resources.index);
    /* A bad pattern is no error where there is no image. */
    vec_each (change, changes)
        if (fields.len && !apply_change(layer, change, &fields))
            return false;
    return true;
}
