/* toToml and toYamlPretty, for which Helm has other libraries than for toYaml. What those write in a
 * rare way, such as a struct or a very long key, gives an unknown value here. */
#include <ctype.h>
#include <math.h>

#include "base/attempt.h"
#include "base/text.h"
#include "helm/contents.h"
#include "template/format.h"
#include "template/function.h"
#include "yaml/write.h"

enum { LONGEST_SIMPLE_KEY = 128, STEPS_PER_STRING = 64 };

typedef struct {
    Arena *arena;
    Buf out;
    bool is_rare;
    const char *fault;
} Writer;

static bool is_usual(Writer *writer, TemplateValue value, int depth) {
    value_visit(depth);
    writer->is_rare |= value_is_struct(value) || value.type == &go_bytes || value_is_unmade(value) ||
                       (value.kind == VALUE_FLOAT && !isfinite(value.number)) ||
                       (value.kind == VALUE_STRING && !utf8_valid(value_bytes(value)));
    return !writer->is_rare;
}

static TemplateValue written(const TemplateCall *call, const Writer *writer) {
    TemplateValue text = value_of_bytes(buf_bytes(&writer->out));
    return writer->is_rare ? template_unknown(call->run, call->function->name, text) : text;
}

static void toml_string(Buf *out, Bytes text) {
    static const char special[] = "\"\\\b\t\n\f\r", letters[] = "\"\\btnfr";
    buf_add_char(out, '"');
    for (const char *c = text.data; c < text.data + text.len; c++) {
        const char *found = *c ? strchr(special, *c) : NULL;
        if (found)
            buf_add(out, (char[]){'\\', letters[found - special]}, 2);
        else if (iscntrl((unsigned char)*c))
            buf_printf(out, "\\u%04x", *c);
        else
            buf_add_char(out, *c);
    }
    buf_add_char(out, '"');
}

static const char *toml_key(Arena *arena, TemplateDictKey key) {
    size_t bare = 0;
    while (isalnum((unsigned char)key.text[bare]) || key.text[bare] == '_' || key.text[bare] == '-')
        bare++;
    if (bare && bare == key.len)
        return key.text;
    Buf out = buf_new(arena);
    toml_string(&out, (Bytes){key.text, key.len});
    return out.data;
}

static bool is_list_of_tables(TemplateValue value) {
    for (size_t i = 0; value.kind == VALUE_LIST && i < value.len; i++)
        if (value.items[i].kind != VALUE_MAP)
            return false;
    return value.kind == VALUE_LIST && value.len;
}

static bool is_table(TemplateValue value) {
    return value.kind == VALUE_MAP || is_list_of_tables(value);
}

static void toml_inline(Writer *writer, TemplateValue value, int depth);

static void toml_inline_table(Writer *writer, TemplateValue map, int depth) {
    const char *separator = "";
    buf_add_char(&writer->out, '{');
    for (int tables = false; tables <= true; tables++)
        vec_each (entry, map.dict) {
            /* Around a nil, the library's commas go astray. */
            writer->is_rare |= entry.value.kind == VALUE_NIL;
            if (is_table(entry.value) != tables)
                continue;
            buf_printf(&writer->out, "%s%s = ", separator, toml_key(writer->arena, entry.key));
            toml_inline(writer, entry.value, depth + 1);
            separator = ", ";
        }
    buf_add_char(&writer->out, '}');
}

static void toml_inline(Writer *writer, TemplateValue value, int depth) {
    Buf *out = &writer->out;
    if (!is_usual(writer, value, depth))
        return;
    if (value.kind == VALUE_NIL) {
        writer->fault = "toml: cannot encode array with nil element";
    } else if (value.kind == VALUE_STRING) {
        toml_string(out, value_bytes(value));
    } else if (value.kind == VALUE_MAP) {
        toml_inline_table(writer, value, depth);
    } else if (value.kind == VALUE_LIST) {
        buf_add_char(out, '[');
        for (size_t i = 0; i < value.len; i++) {
            buf_add_str(out, i ? ", " : "");
            toml_inline(writer, value.items[i], depth + 1);
        }
        buf_add_char(out, ']');
    } else {
        const char *text = format_string(writer->arena, value).text;
        buf_printf(out, "%s%s", text, value.kind == VALUE_FLOAT && !strpbrk(text, ".e") ? ".0" : "");
    }
}

static void toml_table(Writer *writer, TemplateValue map, const char *path, int depth) {
    Buf *out = &writer->out;
    if (!is_usual(writer, map, depth))
        return;
    vec_each (entry, map.dict) {
        if (entry.value.kind == VALUE_NIL || is_table(entry.value))
            continue;
        buf_printf(out, "%*s%s = ", 2 * depth, "", toml_key(writer->arena, entry.key));
        toml_inline(writer, entry.value, depth + 1);
        buf_add_char(out, '\n');
    }
    vec_each (entry, map.dict) {
        bool is_list = is_list_of_tables(entry.value);
        const char *name =
            str_concat(writer->arena, WORDS(path, *path ? "." : "", toml_key(writer->arena, entry.key)));
        for (size_t i = 0; i < (is_list ? entry.value.len : entry.value.kind == VALUE_MAP); i++) {
            buf_add_str(out, out->len && (is_list || !depth) ? "\n" : "");
            buf_printf(out, is_list ? "%*s[[%s]]\n" : "%*s[%s]\n", 2 * depth, "", name);
            toml_table(writer, is_list ? entry.value.items[i] : entry.value, name, depth + 1);
        }
    }
}

static TemplateValue to_toml(const TemplateCall *call) {
    Writer writer = {call->arena, .out = buf_new(call->arena)};
    TemplateValue value = call->arg[0];
    if (value.kind == VALUE_MAP)
        toml_table(&writer, value, "", 0);
    else
        toml_inline(&writer, value, 0);
    writer.is_rare |= value.kind == VALUE_NIL || is_list_of_tables(value);
    if (!writer.fault || writer.is_rare)
        return written(call, &writer);
    if (call->function->variant)
        template_fail(call->run, "%s", writer.fault);
    return value_string(writer.fault);
}

/* Unlike libyaml, this library writes a tab as it is within a block. So another character stands in. */
static const char *as_yaml_item(Arena *arena, Bytes text) {
    static const char stand_in[] = "\xee\x80\x80";
    Buf item = buf_new(arena);
    if (strlen(text.data) == text.len && strchr(text.data, '\t') && !strstr(text.data, stand_in))
        string_write_yaml(&item, bytes_of(str_replace(arena, text.data, "\t", stand_in)));
    if (*item.data == '|')
        return str_replace(arena, item.data, stand_in, "\t");
    buf_truncate(&item, 0);
    string_write_yaml(&item, text);
    return item.data;
}

/* The further lines of a string start two columns to the right of `indent`. */
static void pretty_string(Writer *writer, Bytes text, size_t indent) {
    attempt_steps(STEPS_PER_STRING + text.len);
    for (const char *c = as_yaml_item(writer->arena, text); *c; c++) {
        buf_add_char(&writer->out, *c);
        if (*c == '\n' && c[1] && c[1] != '\n')
            buf_repeat(&writer->out, ' ', indent);
    }
}

static int in_pretty_order(const void *a, const void *b) {
    return compare_yaml_keys(((const TemplateDictEntry *)a)->key.text,
                             ((const TemplateDictEntry *)b)->key.text, DIALECT_KUSTOMIZE);
}

static bool is_block(TemplateValue value) {
    return value.kind >= VALUE_LIST && value_len(value);
}

static void pretty_item(Writer *writer, TemplateValue value, size_t indent, int depth);

/* Writes a list or map that is not empty. Its first line has been started, up to `indent`. */
static void pretty_block(Writer *writer, TemplateValue value, size_t indent, int depth) {
    Buf *out = &writer->out;
    TemplateDict sorted = {0};
    if (value.kind == VALUE_MAP)
        vec_append(writer->arena, &sorted, value.dict);
    vec_sort(&sorted, in_pretty_order);
    for (size_t i = 0; i < (value.kind == VALUE_LIST ? value.len : sorted.len); i++) {
        buf_repeat(out, ' ', i ? indent : 0);
        if (value.kind == VALUE_LIST) {
            buf_add_str(out, "- ");
            pretty_item(writer, value.items[i], indent, depth + 1);
            continue;
        }
        TemplateDictEntry entry = sorted.items[i];
        writer->is_rare |= entry.key.len > LONGEST_SIMPLE_KEY || strpbrk(entry.key.text, "\r\n");
        pretty_string(writer, (Bytes){entry.key.text, entry.key.len}, indent);
        buf_truncate(out, out->len - 1);
        buf_add_str(out, is_block(entry.value) ? ":\n" : ": ");
        buf_repeat(out, ' ', is_block(entry.value) ? indent + 2 : 0);
        pretty_item(writer, entry.value, indent, depth + 1);
    }
}

/* Writes a value of the list or map at `indent`, and ends the line. */
static void pretty_item(Writer *writer, TemplateValue value, size_t indent, int depth) {
    if (!is_usual(writer, value, depth))
        buf_add_str(&writer->out, "null\n");
    else if (is_block(value))
        pretty_block(writer, value, depth ? indent + 2 : 0, depth);
    else if (value.kind == VALUE_STRING)
        pretty_string(writer, value_bytes(value), indent);
    else
        buf_printf(&writer->out, "%s\n",
                   value.kind == VALUE_NIL    ? "null"
                   : value.kind == VALUE_MAP  ? "{}"
                   : value.kind == VALUE_LIST ? "[]"
                                              : format_string(writer->arena, value).text);
}

static TemplateValue to_pretty_yaml(const TemplateCall *call) {
    Writer writer = {call->arena, .out = buf_new(call->arena)};
    pretty_item(&writer, call->arg[0], 0, 0);
    buf_truncate(&writer.out, writer.out.len - 1);
    return written(call, &writer);
}

const TemplateFunction helm_writer_functions[] = {
    {"toYamlPretty", "a", to_pretty_yaml, FLOW_ALL, 0},
    {"toToml", "a", to_toml, FLOW_ALL, false},
    {"mustToToml", "a", to_toml, FLOW_ALL, true},
    {0},
};
