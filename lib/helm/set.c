/* Values from the command line: `--set a.b[0].c=text`. */
#include <strings.h>

#include "base/attempt.h"
#include "base/limits.h"
#include "helm/helm.h"

enum { HIGHEST_INDEX = 65536 };

Node *helm_typed_scalar(Arena *arena, const char *text, Location at) {
    int64_t number;
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
        return node_new_scalar(arena, NODE_BOOL, str_lower(arena, text), at);
    if (strcasecmp(text, "null") == 0)
        return node_new(arena, NODE_NULL, at);
    bool is_number = (*text != '0' || !text[1]) && str_to_int(text, &number);
    return node_new_scalar(arena, is_number ? NODE_INT : NODE_STRING, text, at);
}

const char *helm_read_until(Arena *arena, const char **text, const char *stops) {
    Buf out = buf_new(arena);
    for (const char *c = *text;; c++) {
        if (!*c || strchr(stops, *c)) {
            *text = c;
            return out.data;
        }
        c += *c == '\\' && c[1];
        buf_add_char(&out, *c);
    }
}

/* The place in a list that "[N]" at `*path` names, or NULL if that is no index. */
static Node **item_at(Arena *arena, Node *list, const char **path) {
    int64_t index;
    ++*path;
    if (!str_to_int(helm_read_until(arena, path, "]"), &index) || **path != ']' || index < 0 ||
        index > HIGHEST_INDEX)
        return NULL;
    ++*path;
    attempt_steps((size_t)index);
    while (list->list.len <= (size_t)index)
        node_append(arena, list, node_new(arena, NODE_NULL, node_location(list)));
    return &list->list.items[index];
}

bool helm_values_set(Arena *arena, Node *values, const char *name, Node *value, Error *err) {
    Location at = node_location(value);
    Node **place = &values;
    const char *path = name;
    for (int64_t depth = 0; place && *path && depth < limits.nesting; depth++) {
        NodeKind kind = *path == '[' && depth ? NODE_LIST : NODE_MAP;
        if (!node_is(*place, kind))
            *place = node_new(arena, kind, at);
        if (kind == NODE_LIST) {
            place = item_at(arena, *place, &path);
            continue;
        }
        path += depth && *path == '.';
        const char *key = helm_read_until(arena, &path, ".[");
        if (*key && !node_field(*place, key))
            node_set(arena, *place, key, node_new(arena, NODE_NULL, at));
        place = *key ? &node_field(*place, key)->value : NULL;
    }
    if (!place || place == &values || *path)
        return fail_at(err, at, "Helm cannot set a value named '%s'", name);
    *place = value;
    return true;
}
