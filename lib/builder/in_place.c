#include "builder/in_place.h"

#include <ctype.h>

#include "base/buf.h"
#include "base/text.h"
#include "builder/envsubst.h"
#include "yaml/scalar.h"

/* Whether the value needs no quoting or escape in any style of scalar, wherever it stands in one. */
static bool is_inert(const char *value) {
    for (const char *c = value; *c; c++) {
        bool inside = c > value && c[1];
        if (!isalnum((unsigned char)*c) && *c != '/' && !(inside && strchr("._-:@,=+", *c)))
            return false;
    }
    return *value;
}

/* Takes "NAME}" from the start of `*text`, and appends the value. Returns false for any other expression. */
static bool take_variable(Buf *out, const char **text, const Variables *variables) {
    ExpressionHead head = envsubst_take_head(out->arena, text);
    if (!*head.name || head.length || **text != '}')
        return false;
    const char *value = map_get(&variables->values, head.name);
    if (value ? !is_inert(value) : !variables_leave(variables, head.name))
        return false;
    buf_add_str(out, value ? value : str_concat(out->arena, WORDS("${", head.name, "}")));
    ++*text;
    return true;
}

static bool substitute_string(Arena *arena, Node *string, const Variables *variables) {
    const char *text = string->text;
    if (strlen(text) != string->text_len || !utf8_valid(bytes_of(text)))
        return false;
    if (!strchr(text, '$'))
        return true;
    Buf out = buf_new(arena);
    while (envsubst_next_expression(&text, &out))
        if (!take_variable(&out, &text, variables))
            return false;
    string->text = out.data;
    string->text_len = out.len;
    /* Whether a number stays a string depends on the quotes that it was written out with. */
    return scalar_kind(out.data, DIALECT_KUBECTL) == NODE_STRING;
}

/* Whether the key survives substitution and writing unchanged. Writing replaces what is not UTF-8, which
 * !!binary can bring. */
static bool is_plain_key(const char *key) {
    return !strchr(key, '$') && !str_eq(key, "<<") && utf8_valid(bytes_of(key));
}

static bool substitute_node(Arena *arena, Node *node, const Variables *variables) {
    vec_each (item, node_items(node))
        if (!substitute_node(arena, item, variables))
            return false;
    vec_each (field, node_fields(node))
        if (!is_plain_key(field.key) || !substitute_node(arena, field.value, variables))
            return false;
    /* Floats and timestamps are spelt anew when they are written out. */
    if (node->kind == NODE_FLOAT || node->kind == NODE_TIMESTAMP)
        return false;
    return node->kind != NODE_STRING || substitute_string(arena, node, variables);
}

Node *substitute_in_place(Arena *arena, const Node *object, const Variables *variables) {
    Node *copy = node_clone(arena, object);
    return substitute_node(arena, copy, variables) ? copy : NULL;
}
