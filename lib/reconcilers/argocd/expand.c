#include "reconcilers/argocd/expand.h"

#include <ctype.h>

#include "base/attempt.h"
#include "helm/contents.h"
#include "template/convert.h"
#include "template/format.h"
#include "template/function.h"
#include "template/slug.h"

enum { LONGEST_NAME = 253, USUAL_SLUG_LENGTH = 50 };

static const char *trimmed(Arena *arena, const char *text, size_t len, const char *cut) {
    size_t start = strspn(text, cut);
    while (len > start && strchr(cut, text[len - 1]))
        len--;
    return str_copy_n(arena, text + start, len > start ? len - start : 0);
}

const char *normalize_name(Arena *arena, const char *name) {
    Buf out = buf_new(arena);
    for (const unsigned char *c = (const unsigned char *)name; *c && out.len < LONGEST_NAME; c++) {
        bool continues_character = (*c & 0xc0) == 0x80;
        if (!continues_character)
            buf_add_char(&out, (char)(isalnum(*c) || *c == '.' ? tolower(*c) : '-'));
    }
    return trimmed(arena, out.data, out.len, "-.");
}

static TemplateValue normalize(const TemplateCall *call) {
    return value_string(normalize_name(call->arena, call->arg[0].text));
}

/* slugify [LENGTH [AT_A_DASH]] NAME */
static TemplateValue slugify(const TemplateCall *call) {
    const TemplateValue *arg = call->arg;
    size_t count = call->count;
    if (count == 0 || !value_is_string(arg[count - 1]) || (count > 1 && arg[0].kind != VALUE_INT) ||
        (count > 2 && arg[1].kind != VALUE_BOOL))
        template_fail(call->run,
                      "slugify takes a length, a boolean and a name, of which only the name is needed");
    int64_t longest = count > 1 ? arg[0].integer : USUAL_SLUG_LENGTH;
    return value_string(text_slug(call->arena, normalize_name(call->arena, arg[count - 1].text),
                                  longest > 0 ? (size_t)longest : 0, count < 3 || arg[1].truth));
}

static const TemplateFunction own_functions[] = {
    {"normalize", "s", normalize, FLOW_ALL, 0},
    {"slugify", "a*", slugify, FLOW_ALL, 0},
    {0},
};

static const TemplateDialect *dialect_for(TemplateMissingKey missing_key) {
    static TemplateDialect *dialects[MISSING_KEY_FAILS + 1];
    if (dialects[missing_key])
        return dialects[missing_key];
    TemplateDialect *made = template_dialect(arena_new(NULL, "Argo CD's functions"), "{{", "}}", missing_key);
    template_add_sprig(made);
    template_remove_functions(made, WORDS("getHostByName"));
    template_add_functions(made, own_functions);
    for (const char *const *name = WORDS("toYaml", "fromYaml", "fromYamlArray"); *name; name++)
        map_put(made->arena, &made->functions, *name, map_get(&helm_dialect()->functions, *name));
    return dialects[missing_key] = made;
}

Expander expander_new(Arena *arena, const Node *spec, Error *err) {
    Expander expander = {.arena = arena, .err = err};
    TemplateMissingKey missing_key = MISSING_KEY_IS_NOTHING;
    vec_each (option, node_items(node_get(spec, "goTemplateOptions")))
        missing_key = str_eq(node_text(option), "missingkey=error")  ? MISSING_KEY_FAILS
                      : str_eq(node_text(option), "missingkey=zero") ? MISSING_KEY_IS_ZERO
                                                                     : MISSING_KEY_IS_NOTHING;
    if (node_true(spec, "goTemplate"))
        expander.run = template_run_new(arena, dialect_for(missing_key));
    return expander;
}

typedef struct {
    Expander *expander;
    const Node *parameters;
    TemplateValue dot; /* the same, for Go's syntax */
} SetExpansion;

static Node *known_start(Arena *arena, const char *text, size_t len, Location at) {
    Node *node = node_new_string(arena, str_copy_n(arena, text, len), at);
    node->marks = NODE_UNKNOWN;
    return node;
}

/* A key that the parameters lack stays as it is written. */
static Node *expand_keys(const SetExpansion *expansion, const char *text, Location at) {
    Arena *arena = expansion->expander->arena;
    Buf out = buf_new(arena);
    for (const char *open, *close; (open = strstr(text, "{{")) && (close = strstr(open, "}}"));
         text = close + 2) {
        attempt_steps(expansion->parameters->map.len);
        buf_add(&out, text, (size_t)(open - text));
        const Node *value = node_get(
            expansion->parameters, str_trim(arena, str_copy_n(arena, open + 2, (size_t)(close - open - 2))));
        if (node_is(value, NODE_STRING))
            buf_add_str(&out, value->text);
        if (value ? value->marks & NODE_UNKNOWN : expansion->parameters->marks & NODE_OPEN)
            return known_start(arena, out.data, out.len, at);
        if (!node_is(value, NODE_STRING))
            buf_add(&out, open, (size_t)(close + 2 - open));
    }
    buf_add_str(&out, text);
    return node_new_string(arena, out.data, at);
}

static Node *expand_go(const SetExpansion *expansion, const char *text, Location at, Location origin) {
    Expander *expander = expansion->expander;
    const Template *parsed = pointer_map_get(&expander->parsed, text);
    if (!parsed) {
        parsed = template_parse(expander->arena, expander->run->dialect, value_string(text), origin,
                                expander->err);
        if (!parsed || !template_has_all_functions(parsed, expander->err))
            return NULL;
        pointer_map_put(expander->arena, &expander->parsed, text, parsed);
    }
    const char *name = map_address_key(expander->arena, parsed);
    template_define(expander->run, name, parsed);
    TemplateValue output;
    if (!template_execute(expander->run, name, expansion->dot, &output, expander->err))
        return NULL;
    if (!(value_marks(output) & MARKS_OF_DOUBT))
        return node_new_string(expander->arena, output.text, at);
    size_t known = 0;
    while (output.masked && known < output.len && !(value_mask(output)[known] & MARKS_OF_DOUBT))
        known++;
    return known_start(expander->arena, output.text, known, at);
}

static Node *expand_text(const SetExpansion *expansion, const char *text, Location at, bool is_block) {
    if (!strstr(text, "{{"))
        return node_new_string(expansion->expander->arena, text, at);
    return expander_is_flat(expansion->expander)
               ? expand_keys(expansion, text, at)
               : expand_go(expansion, text, at, (Location){at.file, at.line + is_block});
}

static Node *expand(const SetExpansion *expansion, const Node *node) {
    Arena *arena = expansion->expander->arena;
    if (node_is(node, NODE_STRING) && strstr(node->text, "{{"))
        return expand_text(expansion, node->text, node_location(node),
                           node->style == STYLE_LITERAL || node->style == STYLE_FOLDED);
    if (node_is_scalar(node))
        return node_clone(arena, node);
    Node *copy = node_new(arena, node->kind, node_location(node));
    vec_each (item, node_items(node)) {
        Node *expanded = expand(expansion, item);
        if (!expanded)
            return NULL;
        node_append(arena, copy, expanded);
    }
    vec_each (field, node_fields(node)) {
        if (node_is_nil(field.value))
            continue;
        const Node *key = expand_text(expansion, field.key, field_location(&field), false);
        if (!key || !(field.value = expand(expansion, field.value)))
            return NULL;
        field.value->marks |= key->marks;
        if (str_eq(key->text, field.key))
            vec_push(arena, &copy->map, field);
        else
            node_set(arena, copy, key->text, field.value);
    }
    return copy;
}

/* A key that a map of strings lacks gives "" to `index`, and not "<no value>". */
static void type_as_strings(TemplateValue dot, const char *key) {
    TemplateValue metadata = value_get(dot, "metadata");
    TemplateValue *map = value_is_map(metadata) ? dict_find(metadata.dict, dict_key(bytes_of(key))) : NULL;
    if (map && value_is_map(*map))
        map->type = &go_string_map;
}

Node *expand_node(Expander *expander, const Node *node, const Node *parameters) {
    SetExpansion expansion = {expander, parameters, NIL_VALUE};
    if (!expander_is_flat(expander)) {
        expansion.dot = value_of_node(expander->arena, parameters, NUMBERS_AS_FLOATS);
        type_as_strings(expansion.dot, "labels");
        type_as_strings(expansion.dot, "annotations");
    }
    return expand(&expansion, node);
}

bool has_unknown(const Node *node) {
    vec_each (item, node_items(node))
        if (has_unknown(item))
            return true;
    vec_each (field, node_fields(node))
        if (has_unknown(field.value))
            return true;
    return node && (node->marks & NODE_UNKNOWN);
}

void flatten_parameters(Arena *arena, Node *flat, const char *prefix, const Node *node) {
    const char *dot = *prefix ? "." : "";
    vec_each (item, node_items(node))
        flatten_parameters(arena, flat, str_format(arena, "%s%s%zu", prefix, dot, item_index), item);
    vec_each (field, node_fields(node))
        flatten_parameters(arena, flat, str_concat(arena, WORDS(prefix, dot, field.key)), field.value);
    if (!node_is_scalar(node) || !*prefix)
        return;
    attempt_steps(flat->map.len);
    TemplateText text = marked_new(arena);
    format_value(&text, value_of_node(arena, node, NUMBERS_AS_FLOATS));
    Node *value = node_new_string(arena, node_is_nil(node) ? "<nil>" : text.buf.data, node_location(node));
    value->marks = node->marks;
    node_set(arena, flat, prefix, value);
}
