/* fromToml. It reads TOML 1.0 without dates and times. For any other text the result is unknown, since
 * Helm's library takes some of that, and answers the rest with an error in its own words. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "helm/contents.h"
#include "template/format.h"

#define BLANKS " \t"
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define BARE_KEY DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_-"

/* How a table came about, which decides what may add to it. */
typedef enum { TABLE_INLINE, TABLE_ON_THE_WAY, TABLE_OF_HEADER, TABLE_OF_DOTTED_KEY } TableOrigin;

typedef struct {
    TableOrigin origin;
    TemplateValueList array; /* of the first table of an array of tables: all of them */
} TomlTable;

typedef struct {
    Arena *arena;
    const char *at;
    PointerMap tables; /* by their TemplateDict */
} TomlReader;

static const TemplateType tables_type = {.name = "[]map[string]interface {}"};

static bool take(TomlReader *reader, const char *text) {
    const char *rest = str_after(reader->at, text);
    reader->at = rest ? rest : reader->at;
    return rest != NULL;
}

static bool take_line_end(TomlReader *reader) {
    return take(reader, "\n") || take(reader, "\r\n");
}

static void skip_blanks(TomlReader *reader) {
    reader->at += strspn(reader->at, BLANKS);
}

static bool is_text(char c) {
    return c == '\t' || !iscntrl((unsigned char)c);
}

/* Skips blanks, comments and line ends. Returns whether a line, or the text, has ended. */
static bool skip_lines(TomlReader *reader) {
    for (bool ended = false;; ended = true) {
        skip_blanks(reader);
        if (take(reader, "#"))
            while (is_text(*reader->at))
                reader->at++;
        if (!take_line_end(reader))
            return ended || !*reader->at;
    }
}

/* From after the backslash. */
static bool read_escape(TomlReader *reader, Buf *out, bool long_string) {
    static const char letters[] = "btnfr\"\\", meanings[] = "\b\t\n\f\r\"\\";
    const char *letter = *reader->at ? strchr(letters, *reader->at) : NULL;
    size_t digits = take(reader, "u") ? 4 : take(reader, "U") ? 8 : 0;
    if (letter) {
        buf_add_char(out, meanings[letter - letters]);
        reader->at++;
        return true;
    }
    if (digits) {
        const char *hex = str_copy_n(reader->arena, reader->at, strnlen(reader->at, digits));
        unsigned long point = strtoul(hex, NULL, 16);
        if (strspn(hex, HEX_DIGITS) < digits || point > 0x10ffff || (point >= 0xd800 && point < 0xe000))
            return false;
        utf8_add(out, (uint32_t)point);
        reader->at += digits;
        return true;
    }
    skip_blanks(reader);
    if (!long_string || !take_line_end(reader))
        return false;
    do
        skip_blanks(reader);
    while (take_line_end(reader));
    return true;
}

static bool read_string(TomlReader *reader, bool may_be_long, TemplateValue *value) {
    const char quote[] = {*reader->at, '\0'};
    bool is_long = may_be_long && take(reader, *quote == '"' ? "\"\"\"" : "'''");
    size_t closing = is_long ? 3 : 1;
    Buf out = buf_new(reader->arena);
    if (is_long)
        take_line_end(reader);
    else
        reader->at++;
    while (strspn(reader->at, quote) < closing) {
        const char *start = reader->at;
        if (*quote == '"' && take(reader, "\\")) {
            if (!read_escape(reader, &out, is_long))
                return false;
            continue;
        }
        if (is_text(*start))
            reader->at++;
        else if (!is_long || !take_line_end(reader))
            return false;
        buf_add(&out, start, (size_t)(reader->at - start));
    }
    /* A long string may end in one or two quotes of its own. */
    for (int own = 0; is_long && own < 2 && reader->at[closing] == *quote; own++)
        buf_add_char(&out, *reader->at++);
    reader->at += closing;
    *value = value_of_bytes(buf_bytes(&out));
    return true;
}

/* One or more digits, with single underscores between them. */
static bool read_digits(TomlReader *reader, const char *digits, Buf *out) {
    size_t len;
    do {
        len = strspn(reader->at, digits);
        buf_add(out, reader->at, len);
        reader->at += len;
    } while (len && take(reader, "_"));
    return len > 0;
}

static void read_sign(TomlReader *reader, Buf *out) {
    if (*reader->at == '+' || *reader->at == '-')
        buf_add_char(out, *reader->at++);
}

static bool as_integer(const Buf *text, int base, TemplateValue *value) {
    errno = 0;
    *value = value_int64(strtoll(text->data, NULL, base));
    return errno == 0;
}

static bool read_number(TomlReader *reader, TemplateValue *value) {
    static const struct {
        const char *prefix, *digits;
        int base;
    } bases[] = {{"0x", HEX_DIGITS, 16}, {"0o", "01234567", 8}, {"0b", "01", 2}};
    Buf text = buf_new(reader->arena);
    for (size_t i = 0; i < COUNT_OF(bases); i++)
        if (take(reader, bases[i].prefix))
            return read_digits(reader, bases[i].digits, &text) && as_integer(&text, bases[i].base, value);
    read_sign(reader, &text);
    size_t sign = text.len;
    if (!read_digits(reader, DIGITS, &text) || (text.data[sign] == '0' && text.len > sign + 1))
        return false;
    size_t whole = text.len;
    if (take(reader, ".")) {
        buf_add_char(&text, '.');
        if (!read_digits(reader, DIGITS, &text))
            return false;
    }
    if (take(reader, "e") || take(reader, "E")) {
        buf_add_char(&text, 'e');
        read_sign(reader, &text);
        if (!read_digits(reader, DIGITS, &text))
            return false;
    }
    if (text.len == whole)
        return as_integer(&text, 10, value);
    *value = value_float(strtod(text.data, NULL));
    return isfinite(value->number);
}

static TomlTable *table_of(TomlReader *reader, TemplateValue map) {
    return POINTER_MAP_ENSURE(reader->arena, &reader->tables, map.dict, TomlTable);
}

static TemplateValue new_table(TomlReader *reader, TableOrigin origin) {
    TemplateValue map = value_new_map(reader->arena, NULL);
    table_of(reader, map)->origin = origin;
    return map;
}

/* The table under `key`, which is made if there is none; the last of an array of them. Nil if that may not be
 * added to by a key of this origin. */
static TemplateValue enter(TomlReader *reader, TemplateValue table, TemplateDictKey key, TableOrigin origin) {
    const TemplateValue *found = dict_find(table.dict, key);
    TemplateValue inner = !found                        ? new_table(reader, origin)
                          : found->type == &tables_type ? found->items[found->len - 1]
                                                        : *found;
    if (!found)
        dict_put(reader->arena, table.dict, key, inner);
    TableOrigin made = inner.kind == VALUE_MAP ? table_of(reader, inner)->origin : TABLE_INLINE;
    return made == TABLE_INLINE || (origin == TABLE_OF_DOTTED_KEY && made != origin) ? NIL_VALUE : inner;
}

/* Reads a dotted key, and moves `table` down to the one that its last part belongs in. */
static bool read_key(TomlReader *reader, TableOrigin origin, TemplateValue *table, TemplateDictKey *key,
                     int *depth) {
    for (;;) {
        value_visit(++*depth);
        skip_blanks(reader);
        TemplateValue part = value_copy_string(reader->arena, reader->at, strspn(reader->at, BARE_KEY));
        reader->at += part.len;
        if (!part.len &&
            !((*reader->at == '"' || *reader->at == '\'') && read_string(reader, false, &part) && part.len))
            return false;
        *key = dict_key(value_bytes(part));
        skip_blanks(reader);
        if (!take(reader, "."))
            return true;
        *table = enter(reader, *table, *key, origin);
        if (table->kind == VALUE_NIL)
            return false;
    }
}

static bool read_value(TomlReader *reader, TemplateValue *value, int depth);

static bool read_pair(TomlReader *reader, TemplateValue table, int depth) {
    TemplateDictKey key;
    TemplateValue value;
    if (!read_key(reader, TABLE_OF_DOTTED_KEY, &table, &key, &depth) || dict_find(table.dict, key) ||
        !take(reader, "=") || !read_value(reader, &value, depth))
        return false;
    dict_put(reader->arena, table.dict, key, value);
    skip_blanks(reader);
    return true;
}

static bool read_array(TomlReader *reader, TemplateValue *value, int depth) {
    TemplateValueList items = {0};
    for (skip_lines(reader); !take(reader, "]"); skip_lines(reader)) {
        TemplateValue item;
        if (!read_value(reader, &item, depth + 1))
            return false;
        vec_push(reader->arena, &items, item);
        skip_lines(reader);
        if (!take(reader, ",") && *reader->at != ']')
            return false;
    }
    *value = value_list(items, NULL);
    return true;
}

static bool read_inline_table(TomlReader *reader, TemplateValue *value, int depth) {
    *value = new_table(reader, TABLE_INLINE);
    skip_blanks(reader);
    if (take(reader, "}"))
        return true;
    do
        if (!read_pair(reader, *value, depth))
            return false;
    while (take(reader, ","));
    return take(reader, "}");
}

static bool read_value(TomlReader *reader, TemplateValue *value, int depth) {
    value_visit(depth);
    skip_blanks(reader);
    if (*reader->at == '"' || *reader->at == '\'')
        return read_string(reader, true, value);
    if (take(reader, "["))
        return read_array(reader, value, depth);
    if (take(reader, "{"))
        return read_inline_table(reader, value, depth);
    *value = value_bool(*reader->at == 't');
    return take(reader, "true") || take(reader, "false") || read_number(reader, value);
}

/* From after the first bracket. Moves `table` from the top to the one that the header names. */
static bool read_header(TomlReader *reader, TemplateValue *table, int *depth) {
    bool of_array = take(reader, "[");
    TemplateDictKey key;
    if (!read_key(reader, TABLE_ON_THE_WAY, table, &key, depth) || !take(reader, of_array ? "]]" : "]"))
        return false;
    const TemplateValue *found = dict_find(table->dict, key);
    if (found && !of_array) {
        *table = *found;
        if (found->kind != VALUE_MAP || table_of(reader, *found)->origin != TABLE_ON_THE_WAY)
            return false;
        table_of(reader, *found)->origin = TABLE_OF_HEADER;
        return true;
    }
    if (found && found->type != &tables_type)
        return false;
    TemplateValue made = new_table(reader, TABLE_OF_HEADER);
    TemplateValueList *array = &table_of(reader, found ? found->items[0] : made)->array;
    vec_push(reader->arena, array, made);
    dict_put(reader->arena, table->dict, key, of_array ? value_list(*array, &tables_type) : made);
    *table = made;
    return true;
}

static bool read_document(TomlReader *reader, TemplateValue top) {
    TemplateValue table = top;
    int depth = 0;
    skip_lines(reader);
    while (*reader->at) {
        bool is_header = take(reader, "[");
        if (is_header) {
            table = top;
            depth = 0;
        }
        if (!(is_header ? read_header(reader, &table, &depth) : read_pair(reader, table, depth)) ||
            !skip_lines(reader))
            return false;
    }
    return true;
}

TemplateValue helm_from_toml(const TemplateCall *call) {
    TemplateValue text = call->arg[0], top = value_new_map(call->arena, NULL);
    TomlReader reader = {.arena = call->arena, .at = text.text};
    if (strlen(text.text) == text.len && utf8_valid(value_bytes(text)) && read_document(&reader, top))
        return top;
    return template_unknown(call->run, call->function->name, value_new_map(call->arena, NULL));
}
