/* apply-setters. */
#include <ctype.h>

#include "base/buf.h"
#include "base/regex.h"
#include "kpt/call.h"
#include "kustomize/value.h"

/* A pattern is text around names: texts[0] ${names[0]} texts[1] and so on. */
typedef struct {
    Strings texts, names;
} SetterPattern;

static SetterPattern pattern_read(Arena *arena, const char *text) {
    SetterPattern pattern = {0};
    for (const char *open, *close; (open = strstr(text, "${")) && (close = strchr(open, '}'));
         text = close + 1) {
        vec_push(arena, &pattern.texts, str_copy_n(arena, text, open - text));
        vec_push(arena, &pattern.names, str_copy_n(arena, open + 2, close - open - 2));
    }
    vec_push(arena, &pattern.texts, text);
    return pattern;
}

static const Node *setter(const Call *call, const char *name) {
    return node_get(call_arguments(call, "data"), name);
}

static bool uses_a_setter(const Call *call, const SetterPattern *pattern) {
    vec_each (name, &pattern->names)
        if (setter(call, name))
            return true;
    return false;
}

/* What each name stands for in `value`, from the second string on; none if it does not fit. */
static Strings present_values(Call *call, const SetterPattern *pattern, const Node *value) {
    Buf source = buf_new(call->arena);
    vec_each (text, &pattern->texts) {
        buf_add_str(&source, text_index ? "(.*)" : "");
        for (const char *c = text; *c; c++)
            buf_printf(&source, "%s%c", ispunct((unsigned char)*c) ? "\\" : "", *c);
    }
    const Regex *regex = regex_compile(call->arena, source.data, node_location(value), call->err);
    return regex ? regex_capture(call->arena, regex, value_text(value)) : (Strings){0};
}

static bool set_scalar(Call *call, Node *scalar, const SetterPattern *pattern) {
    Strings present = {0};
    Buf text = buf_new(call->arena);
    vec_each (name, &pattern->names) {
        const Node *given = setter(call, name);
        if (!given && present.len == 0)
            present = present_values(call, pattern, scalar);
        if (!given && (present.len <= name_index + 1 || !*present.items[name_index + 1]))
            return fail_at(call->err, node_location(scalar), "the setter %s needs a value", name);
        buf_add_str(&text, pattern->texts.items[name_index]);
        buf_add_str(&text, given ? value_text(given) : present.items[name_index + 1]);
    }
    buf_add_str(&text, pattern->texts.items[pattern->names.len]);
    if (text.len == 0)
        scalar->style = STYLE_DOUBLE;
    value_assign_untyped(scalar, text.data);
    return true;
}

static bool set_list(Call *call, Node *list, const SetterPattern *pattern) {
    if (pattern->names.len != 1 || *pattern->texts.items[0] || *pattern->texts.items[1])
        return fail_at(call->err, node_location(list), "a list's setter comment must be just ${NAME}");
    const char *name = pattern->names.items[0], *text = value_text(setter(call, name));
    const Node *value = document_read(call->arena, bytes_of(text), NOWHERE, 0, call->err);
    if (*text && !node_is(value, NODE_LIST))
        return fail_at(call->err, node_location(list), "the setter %s must be a list", name);
    list->list = *node_items(value);
    return true;
}

/* `key` is where the node's key is. A comment after a list or map in flow style is for the whole of
 * it, and not for the scalars on `flow_line`. */
static bool visit(Call *call, Node *node, Location key, int flow_line) {
    bool scalar = node_is_scalar(node), flow = node->style == STYLE_FLOW;
    bool can_be_set =
        scalar ? node->kind != NODE_NULL || node->text_len : node->kind == NODE_LIST && key.line;
    const char *comment = can_be_set && node->line != flow_line
                              ? comments_setter(call->comments, scalar || flow ? node_location(node) : key)
                              : NULL;
    SetterPattern pattern = comment ? pattern_read(call->arena, comment) : (SetterPattern){0};
    if (uses_a_setter(call, &pattern))
        return scalar ? set_scalar(call, node, &pattern) : set_list(call, node, &pattern);
    vec_each (item, node_items(node))
        if (!visit(call, item, NOWHERE, flow ? node->line : flow_line))
            return false;
    vec_each (field, node_fields(node))
        if (!visit(call, field.value, field_location(&field), flow ? node->line : flow_line))
            return false;
    return true;
}

bool apply_setters(Call *call) {
    vec_each (item, &call->items)
        if (!visit(call, item->node, NOWHERE, 0))
            return false;
    return true;
}
