#include "kube/document.h"

#include "base/json.h"

static Node *node_of(Arena *arena, json_t *value, bool in_list);

static Node *map_of(Arena *arena, json_t *object, bool in_list) {
    Node *map = node_new(arena, NODE_MAP, NOWHERE);
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        /* The bulk of most objects, and read only of a single one. */
        if (in_list && str_eq(key, "managedFields"))
            continue;
        Field field = {
            .key = str_copy(arena, key), .value = node_of(arena, value, in_list), .key_kind = NODE_STRING};
        vec_push(arena, &map->map, field);
    }
    return map;
}

static Node *list_of(Arena *arena, json_t *array) {
    Node *list = node_new(arena, NODE_LIST, NOWHERE);
    for (size_t i = 0; i < json_array_size(array); i++)
        node_append(arena, list, node_of(arena, json_array_get(array, i), true));
    return list;
}

static Node *number_of(Arena *arena, double value) {
    const char *text = str_format(arena, "%.17g", value);
    return node_new_scalar(arena, strpbrk(text, ".e") ? NODE_FLOAT : NODE_INT, text, NOWHERE);
}

static Node *node_of(Arena *arena, json_t *value, bool in_list) {
    if (json_is_object(value))
        return map_of(arena, value, in_list);
    if (json_is_array(value))
        return list_of(arena, value);
    if (json_is_string(value))
        return node_new_string(arena, str_copy(arena, json_string_value(value)), NOWHERE);
    if (json_is_number(value))
        return number_of(arena, json_number_value(value));
    if (json_is_boolean(value))
        return node_new_scalar(arena, NODE_BOOL, json_is_true(value) ? "true" : "false", NOWHERE);
    return node_new_scalar(arena, NODE_NULL, "null", NOWHERE);
}

/* Not the YAML reader: it refuses some JSON, such as surrogate pairs and keys over 1024 bytes. */
Node *kube_document(Arena *arena, Bytes text) {
    Arena *scratch = arena_new(arena, "json");
    size_t flags = JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    json_t *value = json_owned(scratch, json_loadb(text.data, text.len, flags, NULL));
    Node *document = json_is_object(value) ? map_of(arena, value, false) : NULL;
    arena_free(scratch);
    return document;
}
