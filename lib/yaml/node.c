#include "yaml/node.h"

#include "base/attempt.h"

enum { FREE_FIELDS = 64 };

const char *node_kind_name(const Node *node) {
    static const char *const names[] = {"null",        "a boolean", "an integer", "a number",
                                        "a timestamp", "a string",  "a list",     "a map"};
    return node ? names[node->kind] : "nothing";
}

/* Returns the end of the key in `path` if `key` is it, or else NULL. A key ends at `separator`. Keys are
 * short, and most differ at once, so this is faster than measuring and then comparing. */
static const char *after_key(const char *path, const char *key, char separator) {
    for (; *key; key++, path++)
        if (*key != *path || *key == separator)
            return NULL;
    return !*path || *path == separator ? path : NULL;
}

/* Moves `*path` to the end of its first key, if the map has that. */
static Field *find_field(const Node *map, const char **path, char separator) {
    if (!node_is(map, NODE_MAP))
        return NULL;
    Field *fields = map->map.items;
    const char *end = NULL;
    size_t i = 0;
    while (i < map->map.len && !(end = after_key(*path, fields[i].key, separator)))
        i++;
    if (i > FREE_FIELDS)
        attempt_steps(i);
    *path = end;
    return end ? &fields[i] : NULL;
}

Field *node_field(const Node *map, const char *key) {
    return find_field(map, &key, '\0');
}

Node *node_get(const Node *map, const char *key) {
    const Field *field = node_field(map, key);
    return field ? field->value : NULL;
}

Node *node_at(const Node *node, const char *path) {
    while (node && *path) {
        const Field *field = find_field(node, &path, '.');
        if (!field)
            return NULL;
        node = field->value;
        path += *path == '.';
    }
    return (Node *)node;
}

const char *node_text(const Node *node) {
    return node_is_scalar(node) && node->kind != NODE_NULL ? node->text : NULL;
}

const char *node_str(const Node *node, const char *path) {
    return str_or(node_text(node_at(node, path)), "");
}

bool node_true(const Node *node, const char *path) {
    node = node_at(node, path);
    return node_is(node, NODE_BOOL) && (node->text[0] == 't' || node->text[0] == 'T');
}

const Nodes *node_items(const Node *list) {
    static const Nodes none;
    return node_is(list, NODE_LIST) ? &list->list : &none;
}

const Fields *node_fields(const Node *map) {
    static const Fields none;
    return node_is(map, NODE_MAP) ? &map->map : &none;
}

Node *node_new(Arena *arena, NodeKind kind, Location at) {
    Node *node = NEW(arena, Node);
    node->file = at.file;
    node->line = at.line;
    node->kind = kind;
    if (node_is_scalar(node))
        node->text = "";
    return node;
}

Node *node_new_scalar(Arena *arena, NodeKind kind, const char *text, Location at) {
    Node *node = node_new(arena, kind, at);
    node->text = text;
    node->text_len = strlen(text);
    return node;
}

Node *node_new_string(Arena *arena, const char *text, Location at) {
    return node_new_scalar(arena, NODE_STRING, text, at);
}

static Node *copy(Arena *arena, const Node *node, bool with_text) {
    if (!node)
        return NULL;
    Node *copied = arena_copy(arena, node, sizeof *node);
    if (node->kind == NODE_LIST) {
        copied->list.items = arena_copy(arena, node->list.items, node->list.len * sizeof(Node *));
        copied->list.cap = copied->list.len;
        vec_each_ref (item, &copied->list)
            *item = copy(arena, *item, with_text);
    } else if (node->kind == NODE_MAP) {
        copied->map.items = arena_copy(arena, node->map.items, node->map.len * sizeof(Field));
        copied->map.cap = copied->map.len;
        vec_each_ref (field, &copied->map) {
            field->key = with_text ? str_copy(arena, field->key) : field->key;
            field->value = copy(arena, field->value, with_text);
        }
    } else if (with_text) {
        copied->text = str_copy_n(arena, node->text, node->text_len);
    }
    return copied;
}

Node *node_clone(Arena *arena, const Node *node) {
    return copy(arena, node, false);
}

Node *node_detach(Arena *arena, const Node *node) {
    return copy(arena, node, true);
}

void node_set(Arena *arena, Node *map, const char *key, Node *value) {
    Field *field = node_field(map, key);
    if (!field) {
        vec_push(arena, &map->map, (Field){key, value, value->line, NODE_STRING});
        return;
    }
    if (field->value->file != value->file)
        field->line = value->line;
    field->value = value;
}

void node_set_string(Arena *arena, Node *map, const char *key, const char *text) {
    node_set(arena, map, key, node_new_string(arena, text, node_location(map)));
}

Node *node_ensure_map(Arena *arena, Node *map, const char *key) {
    Node *child = node_get(map, key);
    if (!node_is(child, NODE_MAP)) {
        child = node_new(arena, NODE_MAP, node_location(map));
        node_set(arena, map, key, child);
    }
    return child;
}

bool node_remove(Node *map, const char *key) {
    const Field *field = node_field(map, key);
    if (!field)
        return false;
    size_t index = (size_t)(field - map->map.items);
    vec_remove(&map->map, index);
    return true;
}

void node_append(Arena *arena, Node *list, Node *item) {
    vec_push(arena, &list->list, item);
}
