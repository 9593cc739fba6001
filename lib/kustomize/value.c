#include "kustomize/value.h"

#include <float.h>

#include "base/limits.h"
#include "yaml/scalar.h"

/* No scalar is written in flow style, so that mark is free for a plain one with no type. */
#define STYLE_UNTYPED STYLE_FLOW

const char *value_text(const Node *node) {
    return node_is_scalar(node) && node->text ? node->text : "";
}

bool value_is_empty(const Node *node) {
    return node_is_nil(node) ||
           (!node_is_scalar(node) && node_items(node)->len == 0 && node_fields(node)->len == 0);
}

bool value_is_quoted(const Node *scalar) {
    return scalar->style != STYLE_PLAIN && scalar->style != STYLE_UNTYPED;
}

bool value_is_text(const Node *node) {
    return node_is_scalar(node) && (node->kind == NODE_STRING || node->style == STYLE_UNTYPED);
}

Node *value_new(Arena *arena, NodeKind kind, Location at) {
    return kind < NODE_LIST ? value_new_untyped(arena, "", at) : node_new(arena, kind, at);
}

Node *value_new_untyped(Arena *arena, const char *text, Location at) {
    Node *node = node_new_string(arena, text, at);
    value_assign_untyped(node, text);
    return node;
}

void value_assign(Node *scalar, const Node *from) {
    bool quoted = node_is_scalar(scalar) && value_is_quoted(scalar);
    uint8_t style = quoted ? scalar->style : from->style == STYLE_UNTYPED ? STYLE_UNTYPED : STYLE_PLAIN;
    *scalar = *from;
    if (quoted && !value_is_text(scalar))
        scalar->masked_kind = scalar->kind;
    if (quoted)
        scalar->kind = NODE_STRING;
    scalar->style = style;
}

void value_assign_untyped(Node *scalar, const char *text) {
    value_assign(scalar, &(Node){.file = scalar->file,
                                 .line = scalar->line,
                                 .kind = scalar_kind(text, DIALECT_KUSTOMIZE),
                                 .style = STYLE_UNTYPED,
                                 .text = text,
                                 .text_len = strlen(text)});
}

bool value_suits_type(const Node *scalar) {
    if (scalar->kind == NODE_STRING)
        return true;
    NodeKind apparent = scalar_kind(value_text(scalar), DIALECT_KUSTOMIZE);
    return apparent == scalar->kind || (apparent == NODE_INT && scalar->kind == NODE_FLOAT);
}

bool value_assign_text(Node *scalar, const Node *from) {
    scalar->text_len = node_is_scalar(from) ? from->text_len : 0;
    scalar->text = value_text(from);
    if (scalar->style == STYLE_UNTYPED)
        scalar->kind = scalar_kind(scalar->text, DIALECT_KUSTOMIZE);
    /* The type is printed as a tag, unless the text would have it anyway. */
    if (scalar->masked_kind)
        scalar->kind = scalar_kind(scalar->text, DIALECT_KUSTOMIZE) == scalar->masked_kind
                           ? NODE_STRING
                           : scalar->masked_kind;
    return value_suits_type(scalar);
}

void value_protect(Node *node) {
    if (value_is_text(node) && !value_is_quoted(node) && node->text_len > 0 &&
        scalar_kind(node->text, DIALECT_KUBECTL) != NODE_STRING) {
        node->kind = NODE_STRING;
        node->style = STYLE_DOUBLE;
    }
}

void value_put_untyped(Arena *arena, Node *map, const char *key, const char *text) {
    Node *value = node_get(map, key);
    if (value) {
        value_assign_untyped(value, text);
        return;
    }
    value = value_new_untyped(arena, text, node_location(map));
    value_protect(value);
    node_set(arena, map, key, value);
}

bool value_needs_quotes(const char *text) {
    size_t len = strlen(text);
    if (len == 0)
        return false;
    bool opens_with_indicator = strchr("#,[]{}&*!|>'\"%@` ", text[0]) ||
                                (strchr("-?:", text[0]) && (len == 1 || text[1] == ' ')) ||
                                str_starts(text, "---") || str_starts(text, "...");
    return opens_with_indicator || strchr(" :", text[len - 1]) || strstr(text, ": ") || strstr(text, " #");
}

static NodeStyle style_for_string(const char *text) {
    if (strchr(text, '\n'))
        return STYLE_LITERAL;
    if (scalar_kind(text, DIALECT_KUSTOMIZE) != NODE_STRING ||
        scalar_kind(text, DIALECT_KUBECTL) != NODE_STRING)
        return STYLE_DOUBLE;
    return value_needs_quotes(text) ? STYLE_SINGLE : STYLE_PLAIN;
}

static void respell(Arena *arena, Node *node, bool quote_all) {
    vec_each (item, node_items(node))
        respell(arena, item, quote_all);
    vec_each (field, node_fields(node))
        respell(arena, field.value, quote_all);
    node->style = STYLE_PLAIN;
    node->masked_kind = NODE_NULL;
    if (!node_is_scalar(node))
        return;
    /* The conversion that removes the quotes also passes every number through a double. */
    double number;
    if (!quote_all && node->kind == NODE_INT && node->text_len > DBL_DIG && node_number(node, &number)) {
        node->kind = NODE_FLOAT;
        node->text = str_format(arena, "%.*e", DBL_DECIMAL_DIG, number);
        node->text_len = strlen(node->text);
    }
    if (node->kind != NODE_STRING) {
        node->text = node->kind == NODE_NULL ? "null" : scalar_canonical(arena, node);
        node->text_len = strlen(node->text);
        node->kind = node->kind == NODE_TIMESTAMP ? NODE_STRING : scalar_kind(node->text, DIALECT_KUSTOMIZE);
    }
    if (node->kind == NODE_STRING)
        node->style = quote_all ? STYLE_DOUBLE : style_for_string(node->text);
}

Node *value_via_json(Arena *arena, const Node *node, bool quote_all) {
    Node *copy = node_clone(arena, node);
    respell(arena, copy, quote_all);
    return copy;
}

NodeKind value_key_kind(const char *key) {
    return scalar_kind(key, DIALECT_KUSTOMIZE);
}

bool value_check_pairs(const Node *parent, const char *key, Error *err) {
    const Node *list = node_get(parent, key);
    const Nodes *items = node_items(list);
    bool paired = items->len % 2 == 0;
    for (size_t i = 0; paired && i < items->len; i += 2)
        paired = *value_text(items->items[i]);
    return paired || fail_at(err, node_location(list), "%s must be a map, not a list", key);
}

static void pair_up(Arena *arena, Node *list) {
    Nodes items = list->list;
    *list = *node_new(arena, NODE_MAP, node_location(list));
    for (size_t i = 0; i + 1 < items.len; i += 2)
        node_set(arena, list, value_text(items.items[i]), items.items[i + 1]);
}

void value_stringify_map(Arena *arena, Node *parent, const char *key) {
    Node *map = node_get(parent, key);
    if (!map)
        return;
    if (map->kind == NODE_LIST)
        pair_up(arena, map);
    if (node_fields(map)->len == 0) {
        node_remove(parent, key);
        return;
    }
    vec_each_ref (field, &map->map) {
        Node *text = node_new_string(arena, "", node_location(field->value));
        value_assign_text(text, field->value);
        text->style = STYLE_PLAIN;
        value_protect(text);
        field->value = text;
        field->key_kind = value_key_kind(field->key);
    }
}

FieldFinder field_finder(Arena *arena, const Node *map, size_t lookups) {
    enum { SHORT_SCAN = 16 };
    FieldFinder finder = {.map = map};
    if (lookups > SHORT_SCAN && node_fields(map)->len > SHORT_SCAN)
        vec_each_ref (field, &map->map)
            map_add(arena, &finder.index, field->key, field);
    return finder;
}

Field *field_find(const FieldFinder *finder, const char *key) {
    return finder->index.len ? map_get(&finder->index, key) : node_field(finder->map, key);
}

void value_inherit_fields(Arena *arena, Node *parent, const char *key, const Node *base) {
    if (node_fields(base)->len == 0)
        return;
    Node *map = node_ensure_map(arena, parent, key);
    FieldFinder own = field_finder(arena, map, base->map.len);
    Fields missing = {0};
    vec_each (field, &base->map)
        if (!field_find(&own, field.key))
            vec_push(arena, &missing, field);
    vec_append(arena, &map->map, &missing);
}

static size_t height(const Node *node) {
    size_t below = 0;
    vec_each (item, node_items(node)) {
        size_t levels = height(item);
        below = levels > below ? levels : below;
    }
    vec_each (field, node_fields(node)) {
        size_t levels = height(field.value);
        below = levels > below ? levels : below;
    }
    return node && !node_is_scalar(node) ? below + 1 : 0;
}

bool value_check_nesting(const Node *value, size_t depth, Location at, Error *err) {
    return (int64_t)(depth + height(value)) <= limits.nesting ||
           fail_as(err, ERROR_LIMIT, at, "the result would nest more than %lld levels (limits.nesting)",
                   (long long)limits.nesting);
}

bool value_check_keys_differ(Arena *arena, const Node *tree, Error *err) {
    vec_each (item, node_items(tree))
        if (!value_check_keys_differ(arena, item, err))
            return false;
    FieldFinder finder = field_finder(arena, tree, SIZE_MAX);
    vec_each_ref (field, node_fields(tree)) {
        const Field *first = field_find(&finder, field->key);
        if (first != field)
            return fail_as(err, ERROR_YAML, field_location(field), "the key '%s' is already set on line %d",
                           field->key, first->line);
        if (!value_check_keys_differ(arena, field->value, err))
            return false;
    }
    return true;
}
