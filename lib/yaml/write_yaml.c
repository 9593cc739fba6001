/* go-yaml's emitter is a port of libyaml's, so only the order of keys and the choice of quotes
 * are decided here. */
#include <ctype.h>
#include <math.h>
#include <yaml.h>

#include "base/attempt.h"
#include "base/text.h"
#include "yaml/scalar.h"
#include "yaml/write.h"

typedef struct {
    yaml_emitter_t emitter;
    Arena *scratch;
} YamlWriter;

static bool is_letter(unsigned char c) {
    return isalpha(c) || c >= 0x80;
}

static size_t take_digits(const unsigned char *text, uint64_t *value) {
    size_t len = 0;
    for (; isdigit(text[len]); len++)
        *value = *value * 10 + (text[len] - '0');
    return len;
}

/* Letters come after everything else, and runs of digits go by their value. In version 3, a letter that
 * ends such a run comes first. */
int compare_yaml_keys(const char *left, const char *right, Dialect dialect) {
    const unsigned char *a = (const void *)left, *b = (const void *)right;
    size_t i = 0;
    while (a[i] && a[i] == b[i])
        i++;
    if (!a[i] || !b[i] || (is_letter(a[i]) && is_letter(b[i])))
        return a[i] - b[i];
    if (is_letter(a[i]) || is_letter(b[i]))
        return is_letter(a[i]) != (dialect == DIALECT_KUSTOMIZE && i && isdigit(a[i - 1])) ? 1 : -1;
    uint64_t a_value = 0;
    if (a[i] == '0' || b[i] == '0')
        for (size_t j = i; j && isdigit(a[j - 1]); j--)
            a_value |= a[j - 1] != '0';
    uint64_t b_value = a_value;
    size_t a_len = take_digits(a + i, &a_value), b_len = take_digits(b + i, &b_value);
    if (a_value != b_value)
        return a_value < b_value ? -1 : 1;
    return a_len != b_len ? (a_len < b_len ? -1 : 1) : a[i] - b[i];
}

static int compare_keys(const void *left, const void *right) {
    return compare_yaml_keys(((const Field *)left)->key, ((const Field *)right)->key, DIALECT_KUBECTL);
}

/* YAML 1.1 reads 12:30:45 as a number, so go-yaml quotes it. */
static bool is_base_60(const char *text) {
    text += *text == '-' || *text == '+';
    if (!isdigit((unsigned char)*text))
        return false;
    text += strspn(text, "0123456789_");
    if (*text != ':')
        return false;
    while (*text == ':') {
        size_t digits = strspn(++text, "0123456789");
        if (digits != 1 && !(digits == 2 && *text <= '5'))
            return false;
        text += digits;
    }
    return !*text || (*text == '.' && !text[1 + strspn(text + 1, "0123456789_")]);
}

static void emit(YamlWriter *writer, bool made, yaml_event_t *event) {
    if (!made || !yaml_emitter_emit(&writer->emitter, event))
        abandon(ERROR_SYSTEM, "cannot write YAML: %s", str_or(writer->emitter.problem, "out of memory"));
}

static void emit_scalar(YamlWriter *writer, Bytes text, yaml_scalar_style_t style) {
    yaml_event_t event;
    emit(writer,
         yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text.data, (int)text.len, 1, 1,
                                      style),
         &event);
}

static void emit_string(YamlWriter *writer, Bytes text) {
    if (!utf8_valid(text))
        text = bytes_of(text_utf8(writer->scratch, text.data));
    bool looks_typed = scalar_kind(text.data, DIALECT_KUBECTL) != NODE_STRING || is_base_60(text.data);
    emit_scalar(writer, text,
                memchr(text.data, '\n', text.len) ? YAML_LITERAL_SCALAR_STYLE
                : looks_typed                     ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                                  : YAML_PLAIN_SCALAR_STYLE);
}

/* A float that JSON spells as an integer has become one. */
static const char *spelling(Arena *arena, const Node *scalar) {
    const char *json = scalar_canonical(arena, scalar);
    double number;
    if (scalar->kind != NODE_FLOAT || !node_number(scalar, &number) || !isfinite(number))
        return json;
    if (scalar_kind(json, DIALECT_KUBECTL) == NODE_INT)
        return number == 0 ? "0" : json;
    return scalar_format_float(arena, number, -4, 5);
}

static void emit_node(YamlWriter *writer, const Node *node) {
    yaml_event_t event;
    if (node->kind == NODE_MAP) {
        Fields sorted = node->map;
        sorted.items = arena_copy(writer->scratch, sorted.items, sorted.len * sizeof(Field));
        vec_sort(&sorted, compare_keys);
        emit(writer, yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE),
             &event);
        vec_each (field, &sorted) {
            emit_string(writer, bytes_of(field.key));
            emit_node(writer, field.value);
        }
        emit(writer, yaml_mapping_end_event_initialize(&event), &event);
    } else if (node->kind == NODE_LIST) {
        emit(writer, yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_SEQUENCE_STYLE),
             &event);
        vec_each (item, &node->list)
            emit_node(writer, item);
        emit(writer, yaml_sequence_end_event_initialize(&event), &event);
    } else if (node->kind == NODE_STRING) {
        emit_string(writer, (Bytes){node->text, node->text_len});
    } else if (node->kind == NODE_TIMESTAMP) {
        emit_string(writer, bytes_of(scalar_canonical(writer->scratch, node)));
    } else {
        emit_scalar(writer, bytes_of(spelling(writer->scratch, node)), YAML_PLAIN_SCALAR_STYLE);
    }
}

static int append(void *out, unsigned char *data, size_t len) {
    buf_add(out, data, len);
    return 1;
}

static void release_emitter(void *emitter) {
    yaml_emitter_delete(emitter);
}

static void write_document(Buf *out, const Node *node, bool folds) {
    Arena *scratch = arena_new(out->arena, "YAML writer");
    YamlWriter *writer = NEW(scratch, YamlWriter);
    writer->scratch = scratch;
    if (!yaml_emitter_initialize(&writer->emitter))
        abandon(ERROR_SYSTEM, "out of memory");
    arena_defer(scratch, release_emitter, &writer->emitter);
    yaml_emitter_set_output(&writer->emitter, append, out);
    yaml_emitter_set_unicode(&writer->emitter, 1);
    if (!folds)
        yaml_emitter_set_width(&writer->emitter, -1);

    /* Ending the document flushes it. Ending the stream could add a "..." that Go does not write. */
    yaml_event_t event;
    emit(writer, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING), &event);
    emit(writer, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1), &event);
    emit_node(writer, node);
    emit(writer, yaml_document_end_event_initialize(&event, 1), &event);
    arena_free(scratch);
}

void node_write_yaml(Buf *out, const Node *node) {
    write_document(out, node, true);
}

void string_write_yaml(Buf *out, Bytes text) {
    Node *item = &(Node){.kind = NODE_STRING, .text = text.data, .text_len = text.len};
    Buf list = buf_new(out->arena);
    write_document(&list, &(Node){.kind = NODE_LIST, .list = {&item, 1, 1}}, false);
    buf_add_str(out, list.data + strlen("- "));
}
