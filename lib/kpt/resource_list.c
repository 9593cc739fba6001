#include "kpt/resource_list.h"

#include "base/path.h"
#include "kustomize/value.h"
#include "model/object.h"
#include "yaml/write.h"

#define INTERNAL "internal.config.kubernetes.io/"
#define LEGACY "config.kubernetes.io/"
#define ID INTERNAL "id"

static Node *annotated(const Call *call, const Item *item, size_t position) {
    Arena *arena = call->arena;
    Node *node = node_clone(arena, item->node);
    Node *annotations = node_ensure_map(arena, node_ensure_map(arena, node, "metadata"), "annotations");
    const char *path = path_relative(arena, call->step->scope, item->path);
    const char *index = str_format(arena, "%zu", item->index);
    node_set_string(arena, annotations, INTERNAL "path", path);
    node_set_string(arena, annotations, LEGACY "path", path);
    node_set_string(arena, annotations, INTERNAL "index", index);
    node_set_string(arena, annotations, LEGACY "index", index);
    node_set_string(arena, annotations, ID, str_format(arena, "%zu", position));
    return node;
}

Bytes resource_list_write(const Call *call) {
    Arena *arena = call->arena;
    Node *list = node_new(arena, NODE_MAP, NOWHERE), *items = node_new(arena, NODE_LIST, NOWHERE);
    node_set_string(arena, list, "apiVersion", LEGACY "v1");
    node_set_string(arena, list, "kind", "ResourceList");
    node_set(arena, list, "items", items);
    if (call->step->config)
        node_set(arena, list, "functionConfig", node_clone(arena, call->step->config));
    vec_each (item, &call->items)
        node_append(arena, items, annotated(call, item, item_index));
    Buf text = buf_new(arena);
    node_write_yaml(&text, list);
    return buf_bytes(&text);
}

/* Restores the nodes' files and lines, which findings and setter comments need. */
static void restore_places(Arena *arena, Node *node, const Node *was) {
    node->file = was ? was->file : NULL;
    node->line = was ? was->line : 0;
    if (was && node->kind == was->kind && (!node_is_scalar(node) || node_equal(node, was)))
        node->style = was->style;
    vec_each (item, node_items(node))
        restore_places(arena, item,
                       item_index < node_items(was)->len ? node_items(was)->items[item_index] : NULL);
    FieldFinder finder = field_finder(arena, was, node_fields(node)->len);
    vec_each_ref (field, node_fields(node)) {
        const Field *old = node_is(was, NODE_MAP) ? field_find(&finder, field->key) : NULL;
        field->line = old ? old->line : 0;
        restore_places(arena, field->value, old ? old->value : NULL);
    }
}

static void remove_annotations(Node *node, const Node *was) {
    Node *annotations = node_at(node, "metadata.annotations");
    for (const char *const *key = WORDS(INTERNAL "path", LEGACY "path", INTERNAL "index", LEGACY "index", ID,
                                        "config.k8s.io/id", INTERNAL "seqindent");
         *key && node_is(annotations, NODE_MAP); key++)
        if (!manifest_annotation(was, *key))
            node_remove(annotations, *key);
}

static Item *item_of(const Call *call, Node *node) {
    Arena *arena = call->arena;
    int64_t position;
    bool known = str_to_int(str_or(manifest_annotation(node, ID), ""), &position) && position >= 0 &&
                 (size_t)position < call->items.len;
    Item item = known ? *call->items.items[position] : (Item){0};
    const char *path =
        str_or(manifest_annotation(node, INTERNAL "path"), manifest_annotation(node, LEGACY "path"));
    if (str_empty(path))
        path = str_format(arena, "%s_%s.yaml", str_lower(arena, node_str(node, "kind")),
                          node_str(node, "metadata.name"));
    item.path = path_join(arena, call->step->scope, path);
    remove_annotations(node, item.node);
    restore_places(arena, node, item.node);
    item.node = node;
    return arena_copy(arena, &item, sizeof item);
}

static void add_results(Call *call, const Node *results) {
    /* kpt 0 wraps the list in a map. */
    vec_each (result, node_items(node_is(results, NODE_MAP) ? node_get(results, "items") : results)) {
        const char *kind = node_str(result, "resourceRef.kind"), *name = node_str(result, "resourceRef.name");
        if (str_eq(str_or(node_str(result, "severity"), "error"), "error"))
            vec_push(call->arena, &call->messages,
                     *name ? str_format(call->arena, "%s/%s: %s", kind, name, node_str(result, "message"))
                           : node_str(result, "message"));
    }
}

bool resource_list_read(Call *call, Bytes text) {
    Error unread = error_in(call->arena);
    const Node *list = document_read(call->arena, text, (Location){"output", 1}, 0, &unread);
    const Node *nodes = node_get(list, "items");
    if (str_index(node_str(list, "kind"), WORDS("ResourceList", "List")) < 0 ||
        !(node_is_nil(nodes) || nodes->kind == NODE_LIST))
        return fail_at(call->err, call->step->at, "what it printed is no ResourceList");
    add_results(call, node_get(list, "results"));
    Items items = {0};
    vec_each (node, node_items(nodes)) {
        if (!*node_str(node, "kind"))
            return fail_at(call->err, call->step->at, "item %zu of what it printed has no kind",
                           node_index + 1);
        vec_push(call->arena, &items, item_of(call, node));
    }
    call->items = items;
    return true;
}
