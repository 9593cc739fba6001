#include "kustomize/embedded.h"

#include "kustomize/value.h"
#include "yaml/read.h"
#include "yaml/scalar.h"
#include "yaml/write.h"

enum { INDENT = 2 };

typedef struct {
    Buf out;
    Strings lines; /* of the source */
    size_t lines_done;
    size_t last_indent; /* of the latest key or item */
} EmbeddedWriter;

static void new_line(Buf *out, size_t indent) {
    buf_add_char(out, '\n');
    buf_repeat(out, ' ', indent);
}

static bool has_control_characters(const char *text) {
    for (; *text; text++)
        if (((unsigned char)*text < ' ' && *text != '\n' && *text != '\t') || *text == '\x7f')
            return true;
    return false;
}

static void write_double_quoted(Buf *out, const char *text) {
    static const char special[] = "\"\\\n\t\r\a\b\v\f\x1b", escapes[] = "\"\\ntrabvfe";
    buf_add_char(out, '"');
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            buf_printf(out, "\\%c", escapes[found - special]);
        else if ((unsigned char)*text < ' ' || *text == '\x7f')
            buf_printf(out, "\\x%02X", *text);
        else
            buf_add_char(out, *text);
    }
    buf_add_char(out, '"');
}

static void write_block(Buf *out, const char *text, bool folded, size_t indent) {
    const char *chomping = !str_ends(text, "\n") ? "-" : str_ends(text, "\n\n") || !text[1] ? "+" : "";
    buf_printf(out, "%c%s%s", folded ? '>' : '|', text[0] == ' ' || text[0] == '\n' ? "2" : "", chomping);
    Strings lines = str_split(out->arena, text, '\n');
    for (size_t i = 0; i < lines.len; i++) {
        const char *line = lines.items[i];
        if (!*line && i + 1 == lines.len)
            break;
        new_line(out, *line ? indent : 0);
        buf_add_str(out, line);
        if (folded && *line && *line != ' ' && i + 1 < lines.len)
            buf_add_char(out, '\n');
    }
}

static NodeStyle possible_style(const Node *scalar, bool in_flow) {
    const char *text = value_text(scalar);
    bool multiline = strchr(text, '\n');
    NodeStyle style = value_is_quoted(scalar) ? scalar->style : multiline ? STYLE_LITERAL : STYLE_PLAIN;
    if (has_control_characters(text) || strstr(text, " \n"))
        return STYLE_DOUBLE;
    if (style == STYLE_LITERAL || style == STYLE_FOLDED)
        return in_flow || !*text || str_ends(text, " ") ? STYLE_DOUBLE : style;
    if (multiline || strchr(text, '\t') ||
        (style == STYLE_PLAIN && scalar->kind == NODE_STRING &&
         scalar_kind(text, DIALECT_KUSTOMIZE) != NODE_STRING))
        return STYLE_DOUBLE;
    bool unsafe = value_needs_quotes(text) || (in_flow && (!*text || strpbrk(text, ",?[]{}:")));
    return unsafe && style == STYLE_PLAIN ? STYLE_SINGLE : style;
}

static void write_scalar(Buf *out, const Node *scalar, size_t indent, bool in_flow) {
    static const char tags[][sizeof "timestamp"] = {[NODE_NULL] = "null",
                                                    [NODE_BOOL] = "bool",
                                                    [NODE_INT] = "int",
                                                    [NODE_FLOAT] = "float",
                                                    [NODE_TIMESTAMP] = "timestamp"};
    const char *text = value_text(scalar);
    if (scalar->kind != NODE_STRING && scalar_kind(text, DIALECT_KUSTOMIZE) != scalar->kind)
        buf_printf(out, "!!%s ", tags[scalar->kind]);
    NodeStyle style = possible_style(scalar, in_flow);
    if (style == STYLE_DOUBLE)
        write_double_quoted(out, text);
    else if (style == STYLE_SINGLE)
        buf_printf(out, "'%s'", str_replace(out->arena, text, "'", "''"));
    else if (style == STYLE_PLAIN)
        buf_add_str(out, text);
    else
        write_block(out, text, style == STYLE_FOLDED, indent);
}

/* Returns a line of the source; "" if the node is from elsewhere. */
static const char *source_line(const EmbeddedWriter *writer, const char *file, int line) {
    return !file && line > 0 && (size_t)line <= writer->lines.len ? writer->lines.items[line - 1] : "";
}

static void write_key(EmbeddedWriter *writer, const Field *field, bool in_flow) {
    Arena *arena = writer->out.arena;
    const char *line = source_line(writer, field->value->file, field->line);
    Node *key = node_new_scalar(arena, field->key_kind, field->key, NOWHERE);
    if (*line && strstr(line, str_format(arena, "\"%s\":", field->key)))
        key->style = STYLE_DOUBLE;
    else if (*line && strstr(line, str_format(arena, "'%s':", field->key)))
        key->style = STYLE_SINGLE;
    write_scalar(&writer->out, key, 0, in_flow);
    buf_add_char(&writer->out, ':');
}

static void write_flow(EmbeddedWriter *writer, const Node *node) {
    Buf *out = &writer->out;
    if (node_is_scalar(node)) {
        write_scalar(out, node, 0, true);
        return;
    }
    const char *separator = "";
    buf_add_char(out, node->kind == NODE_MAP ? '{' : '[');
    vec_each (item, node_items(node)) {
        buf_add_str(out, separator);
        write_flow(writer, item);
        separator = ", ";
    }
    vec_each_ref (field, node_fields(node)) {
        buf_add_str(out, separator);
        write_key(writer, field, true);
        buf_add_char(out, ' ');
        write_flow(writer, field->value);
        separator = ", ";
    }
    buf_add_char(out, node->kind == NODE_MAP ? '}' : ']');
}

/* Moves the start of the line that has just been begun. */
static void indent_again(Buf *out, size_t indent) {
    const char *line = memrchr(out->data, '\n', out->len);
    if (out->len == 0 || (line && !line[1 + strspn(line + 1, " ")])) {
        buf_truncate(out, line ? line + 1 - out->data : 0);
        buf_repeat(out, ' ', indent);
    }
}

/* Writes the comment lines before source line `line` that are not written yet. A comment that is indented
 * further than that line belongs to the previous block, and a blank line after a comment stays. */
static void write_comments_before(EmbeddedWriter *writer, const char *file, size_t line, size_t indent) {
    size_t column = strspn(source_line(writer, file, line), " ");
    for (; !file && writer->lines_done + 1 < line && writer->lines_done < writer->lines.len;
         writer->lines_done++) {
        const char *text = writer->lines.items[writer->lines_done];
        size_t spaces = strspn(text, " \t");
        if (text[spaces] != '#')
            continue;
        indent_again(&writer->out,
                     spaces > column && writer->last_indent > indent ? writer->last_indent : indent);
        buf_add_str(&writer->out, text + spaces);
        if (!*source_line(writer, NULL, writer->lines_done + 2))
            buf_add_char(&writer->out, '\n');
        new_line(&writer->out, indent);
    }
    writer->last_indent = indent;
}

static void write_line_comment(EmbeddedWriter *writer, const char *file, int line) {
    const char *comment = comment_in_line(source_line(writer, file, line));
    if (!file && (size_t)line > writer->lines_done) {
        writer->lines_done = line;
        if (*comment)
            buf_printf(&writer->out, " %s", comment);
    }
}

/* Skips a block scalar, whose lines may look like comments. */
static void skip_block(EmbeddedWriter *writer, const Node *scalar) {
    if (scalar->file || (scalar->style != STYLE_LITERAL && scalar->style != STYLE_FOLDED))
        return;
    size_t indent = 0;
    for (writer->lines_done = scalar->line; writer->lines_done < writer->lines.len; writer->lines_done++) {
        const char *text = writer->lines.items[writer->lines_done];
        size_t spaces = strspn(text, " ");
        if (text[spaces] && spaces < (indent ? indent : 1))
            break;
        indent = indent || !text[spaces] ? indent : spaces;
    }
}

static bool is_block_collection(const Node *node) {
    return !node_is_scalar(node) && node->style != STYLE_FLOW && !value_is_empty(node);
}

static void write_node(EmbeddedWriter *writer, const Node *node, size_t indent);

static void write_field(EmbeddedWriter *writer, const Field *field, size_t indent) {
    const Node *value = field->value;
    write_comments_before(writer, value->file, field->line, indent);
    write_key(writer, field, false);
    size_t inner = is_block_collection(value) && value->kind == NODE_LIST ? indent : indent + INDENT;
    if (is_block_collection(value)) {
        write_line_comment(writer, value->file, field->line);
        new_line(&writer->out, inner);
    } else if (value->kind != NODE_NULL || *value_text(value)) {
        buf_add_char(&writer->out, ' ');
    }
    write_node(writer, value, inner);
}

static void write_node(EmbeddedWriter *writer, const Node *node, size_t indent) {
    if (!is_block_collection(node)) {
        if (node_is_scalar(node))
            write_scalar(&writer->out, node, indent ? indent : INDENT, false);
        else
            write_flow(writer, node);
        skip_block(writer, node);
        write_line_comment(writer, node->file, node->line);
        return;
    }
    size_t count = node_items(node)->len + node_fields(node)->len;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            new_line(&writer->out, indent);
        if (node->kind == NODE_MAP) {
            write_field(writer, &node->map.items[i], indent);
            continue;
        }
        const Node *item = node->list.items[i];
        write_comments_before(writer, item->file, item->line, indent);
        buf_add_str(&writer->out, "- ");
        write_node(writer, item, indent + INDENT);
    }
}

const char *write_embedded_yaml(Arena *arena, const Node *node, const char *source) {
    EmbeddedWriter writer = {.out = buf_new(arena),
                             .lines = source ? str_split(arena, source, '\n') : (Strings){0}};
    write_node(&writer, node, 0);
    new_line(&writer.out, 0);
    write_comments_before(&writer, NULL, writer.lines.len + 1, 0);
    return str_trim(arena, writer.out.data);
}

const char *write_embedded_json(Arena *arena, const Node *node, bool indented) {
    Buf compact = buf_new(arena), out = buf_new(arena);
    node_write_json(&compact, node);
    if (!indented)
        return compact.data;
    size_t indent = 0;
    bool in_string = false;
    for (const char *c = compact.data; *c; c++) {
        bool closes = !in_string && strchr("]}", *c), opens = !in_string && strchr("[{", *c);
        if (closes && !strchr("[{", c[-1]))
            new_line(&out, indent -= INDENT);
        buf_add_char(&out, *c);
        if (*c == '\\')
            buf_add_char(&out, *++c);
        else if (*c == '"')
            in_string = !in_string;
        else if (opens && !strchr("]}", c[1]))
            new_line(&out, indent += INDENT);
        else if (!in_string && *c == ',')
            new_line(&out, indent);
        else if (!in_string && *c == ':')
            buf_add_char(&out, ' ');
    }
    return out.data;
}
