#include "kustomize/fieldpath.h"

#include "base/buf.h"
#include "base/regex.h"
#include "kustomize/embedded.h"
#include "kustomize/value.h"
#include "yaml/read.h"

Strings field_path_split_at(Arena *arena, const char *path, char separator) {
    Strings parts = {0};
    Buf part = buf_new(arena);
    for (const char *c = path + (*path == separator);; c++) {
        if (*c == '\\' && c[1] == separator) {
            buf_add_char(&part, *++c);
        } else if (*c && *c != separator) {
            buf_add_char(&part, *c);
        } else {
            vec_push(arena, &parts, str_copy(arena, part.data));
            if (!*c)
                return parts;
            buf_truncate(&part, 0);
        }
    }
}

static const char *without_brackets(Arena *arena, const char *text) {
    text += strspn(text, "[]");
    size_t len = strlen(text);
    while (len > 0 && strchr("[]", text[len - 1]))
        len--;
    return str_copy_n(arena, text, len);
}

Strings field_path_split(Arena *arena, const char *path) {
    Strings pieces = field_path_split_at(arena, path, '.'), parts = {0};
    for (size_t i = 0; i < pieces.len; i++) {
        const char *part = pieces.items[i];
        if (part[0] == '[' && !str_ends(part, "]")) {
            Strings bracketed = {.items = pieces.items + i, .len = 1};
            for (; i + 1 < pieces.len && !str_ends(pieces.items[i], "]"); i++)
                bracketed.len++;
            part = str_join(arena, &bracketed, ".");
            part = strchr(part, '=') ? part : without_brackets(arena, part);
        }
        vec_push(arena, &parts, part);
    }
    return parts;
}

static bool is_filter(const char *part) {
    return part[0] == '[' && str_ends(part, "]");
}

static bool is_index(const char *part, int64_t *index) {
    return str_to_int(part, index) && *index >= 0;
}

/* "[key=value]"; with no key it tests scalar entries. */
typedef struct {
    const char *key, *value;
} EntrySelector;

static bool read_filter(const PathQuery *query, const char *part, EntrySelector *filter) {
    const char *equals = strchr(part, '=');
    if (!equals)
        return fail_at(query->err, query->at, "%s in a field path must have the form [KEY=VALUE]", part);
    *filter = (EntrySelector){str_copy_n(query->arena, part + 1, equals - part - 1),
                              str_copy_n(query->arena, equals + 1, strlen(equals) - 2)};
    return true;
}

static Node *new_entry(const PathQuery *query, Node *list, const EntrySelector *filter) {
    Node *entry = value_new_untyped(query->arena, filter->value, query->at);
    if (*filter->key) {
        Node *value = entry;
        entry = node_new(query->arena, NODE_MAP, query->at);
        node_set(query->arena, entry, filter->key, value);
    }
    if (list->kind == NODE_LIST)
        node_append(query->arena, list, entry);
    return entry;
}

/* Returns a node that `next`, the following part if there is one, can enter. */
static Node *new_node(const PathQuery *query, const char *next) {
    int64_t index;
    NodeKind kind = str_empty(next)                             ? query->creates
                    : is_filter(next) || is_index(next, &index) ? NODE_LIST
                                                                : NODE_MAP;
    return value_new(query->arena, kind, query->at);
}

static bool expect(const PathQuery *query, const Node *node, NodeKind kind, const char *part) {
    return node->kind == kind || node->kind == NODE_NULL ||
           fail_at(query->err, query->at, "the field path cannot take \"%s\" from %s", part,
                   node_kind_name(node));
}

/* What is made under a null is lost, as with kustomize. */
static Node *enter_field(const PathQuery *query, Node *map, const char *key, const char *next) {
    Node *value = node_get(map, key);
    if (value || query->creates == NODE_NULL)
        return value;
    value = new_node(query, next);
    if (map->kind == NODE_MAP)
        vec_push(query->arena, &map->map, (Field){key, value, value->line, value_key_kind(key)});
    return value;
}

static Node *find_entry(const PathQuery *query, Node *list, const EntrySelector *filter) {
    vec_each (entry, node_items(list)) {
        const Node *tested = *filter->key ? node_get(entry, filter->key) : entry;
        if (tested && str_eq(value_text(tested), filter->value))
            return entry;
    }
    return query->creates == NODE_NULL ? NULL : new_entry(query, list, filter);
}

static bool get_step(const PathQuery *query, Node **node, const char *part, const char *next) {
    int64_t index = (int64_t)node_items(*node)->len - 1;
    EntrySelector filter;
    if (str_eq(part, "-") || str_to_int(part, &index)) {
        if (!expect(query, *node, NODE_LIST, part))
            return false;
        *node = index >= 0 && (size_t)index < node_items(*node)->len ? (*node)->list.items[index] : NULL;
    } else if (is_filter(part)) {
        if (!read_filter(query, part, &filter) || !expect(query, *node, NODE_LIST, part))
            return false;
        *node = find_entry(query, *node, &filter);
    } else {
        if (str_eq(part, "*"))
            return fail_at(query->err, query->at, "this field path cannot have a wildcard");
        if (!expect(query, *node, NODE_MAP, part))
            return false;
        *node = (*node)->kind == NODE_NULL ? NULL : enter_field(query, *node, part, next);
    }
    return true;
}

bool field_path_get(const PathQuery *query, Node *root, const Strings *parts, Node **found) {
    *found = root;
    for (size_t i = 0; *found && i < parts->len; i++) {
        const char *part = str_trim(query->arena, parts->items[i]);
        if (*part && !get_step(query, found, part, i + 1 < parts->len ? parts->items[i + 1] : NULL))
            return false;
    }
    return true;
}

Node *field_path_parse_embedded(const PathQuery *query, const Node *scalar) {
    Error fault = error_in(query->arena);
    Node *root = document_read(query->arena, bytes_of(value_text(scalar)), (Location){NULL, 1},
                               READ_LAST_KEY_WINS, &fault);
    if (!node_is_nil(root))
        return root;
    error_set(query->err, ERROR_INVALID, query->at,
              "the field path goes on into %s that holds no YAML or JSON document", node_kind_name(scalar));
    return NULL;
}

typedef struct {
    const PathQuery *query;
    const Strings *parts;
    Nodes *found;
} PathSearch;

static bool search_from(const PathSearch *search, Node *node, size_t step);

static const char *part_at(const PathSearch *search, size_t step) {
    return step < search->parts->len ? search->parts->items[step] : NULL;
}

static bool search_index(const PathSearch *search, Node *list, size_t index, size_t step) {
    const PathQuery *query = search->query;
    size_t len = node_items(list)->len;
    if (index < len)
        return search_from(search, list->list.items[index], step + 1);
    if (index > len || query->creates == NODE_NULL)
        return fail_at(query->err, query->at, "the field path asks for entry %zu of a list of %zu", index,
                       len);
    Node *entry = new_node(query, part_at(search, step + 1));
    if (list->kind == NODE_LIST)
        node_append(query->arena, list, entry);
    return search_from(search, entry, step + 1);
}

/* The pattern is tried on the value as YAML would spell it, quotes and all. */
static bool search_entry(const PathSearch *search, Node *entry, const EntrySelector *filter,
                         const Regex *pattern, size_t step) {
    const Node *tested = *filter->key ? node_get(entry, filter->key) : entry;
    if (!tested || !regex_matches(pattern, write_embedded_yaml(search->query->arena, tested, NULL)))
        return true;
    return search_from(search, entry, *filter->key ? step + 1 : search->parts->len);
}

static bool search_filter(const PathSearch *search, Node *list, size_t step) {
    const PathQuery *query = search->query;
    EntrySelector filter;
    if (!read_filter(query, part_at(search, step), &filter))
        return false;
    if (node_items(list)->len == 0 && query->creates == NODE_NULL)
        return true;
    const Regex *pattern = regex_compile(query->arena, filter.value, query->at, query->err);
    if (!pattern)
        return false;
    size_t before = search->found->len;
    vec_each (entry, node_items(list))
        if (!search_entry(search, entry, &filter, pattern, step))
            return false;
    if (search->found->len > before || query->creates == NODE_NULL)
        return true;
    return search_entry(search, new_entry(query, list, &filter), &filter, pattern, step);
}

static bool search_from(const PathSearch *search, Node *node, size_t step) {
    const PathQuery *query = search->query;
    const char *part = part_at(search, step);
    if (!part) {
        vec_push(query->arena, search->found, node);
        return true;
    }
    int64_t index;
    bool enters_list = is_index(part, &index) || is_filter(part) || str_eq(part, "*");
    if (!expect(query, node, enters_list ? NODE_LIST : NODE_MAP, part))
        return false;
    if (is_index(part, &index))
        return search_index(search, node, index, step);
    if (is_filter(part))
        return search_filter(search, node, step);
    if (enters_list) {
        vec_each (entry, node_items(node))
            if (!search_from(search, entry, step + 1))
                return false;
        return true;
    }
    const char *next = part_at(search, step + 1);
    Node *value = enter_field(query, node, part, next);
    if (node_is_scalar(value) && next && !(value = field_path_parse_embedded(query, value)))
        return false;
    return !value || search_from(search, value, step + 1);
}

bool field_path_match(const PathQuery *query, Node *root, const Strings *parts, Nodes *found) {
    return value_check_nesting(NULL, parts->len, query->at, query->err) &&
           search_from(&(PathSearch){query, parts, found}, root, 0);
}
