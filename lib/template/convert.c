#include "template/convert.h"

#include <math.h>

#include "base/attempt.h"
#include "base/json.h"
#include "template/format.h"
#include "yaml/read.h"
#include "yaml/scalar.h"
#include "yaml/write.h"

enum { STEPS_PER_YAML_BYTE = 1, STEPS_PER_YAML_CALL = 64 };

static TemplateValue number_of(const Node *node, TemplateNumbers numbers) {
    int64_t integer;
    double number = 0;
    if (numbers == NUMBERS_AS_WRITTEN && node_int(node, &integer))
        return value_int64(integer);
    node_number(node, &number);
    return value_float(number);
}

/* JSON's keys are strings, so `0x10:` has become "16". */
static TemplateDictKey key_of(Arena *arena, const Field *field) {
    if (field->key_kind != NODE_INT && field->key_kind != NODE_FLOAT && field->key_kind != NODE_BOOL)
        return dict_key(bytes_of(field->key));
    return dict_key(
        bytes_of(scalar_canonical(arena, node_new_scalar(arena, field->key_kind, field->key, NOWHERE))));
}

static TemplateValue map_of(Arena *arena, const Node *node, TemplateNumbers numbers) {
    TemplateValue map = value_new_map(arena, NULL);
    TemplateDict *dict = map.dict;
    *dict = (TemplateDict){NEW_ARRAY(arena, TemplateDictEntry, node->map.len), 0, node->map.len,
                           node->marks & MARK_OPEN};
    vec_each_ref (field, &node->map)
        if (field->key_kind == NODE_STRING)
            dict->items[dict->len++] =
                (TemplateDictEntry){key_of(arena, field), value_of_node(arena, field->value, numbers)};
    dict_sort(dict);
    vec_each_ref (field, &node->map)
        if (field->key_kind != NODE_STRING)
            dict_put(arena, dict, key_of(arena, field), value_of_node(arena, field->value, numbers));
    return value_marked(map, node->marks & ~MARK_OPEN);
}

static TemplateValue with_unknown_variables(Arena *arena, const Node *string) {
    TemplateText out = marked_new(arena);
    const char *rest = string->text, *start, *end;
    for (; (start = strstr(rest, "${")) && (end = strchr(start, '}')); rest = end + 1) {
        buf_add(&out.buf, rest, (size_t)(start - rest));
        size_t from = out.buf.len;
        buf_add(&out.buf, start, (size_t)(end + 1 - start));
        marked_since(&out, from, MARK_UNKNOWN);
    }
    buf_add_str(&out.buf, rest);
    bool is_whole = !*rest && str_starts(string->text, "${") && strchr(string->text, '}') == rest - 1;
    /* A variable that is all of a value may be a number or a boolean. */
    return is_whole ? value_marked(value_string(string->text), MARK_UNKNOWN) : marked_finish(&out);
}

TemplateValue value_of_node(Arena *arena, const Node *node, TemplateNumbers numbers) {
    if (!node)
        return NIL_VALUE;
    TemplateValue value = NIL_VALUE;
    if (node->kind == NODE_MAP)
        return map_of(arena, node, numbers);
    if (node->kind == NODE_LIST) {
        TemplateValueList list = {NEW_ARRAY(arena, TemplateValue, node->list.len), 0, node->list.len};
        vec_each (item, &node->list)
            list.items[list.len++] = value_of_node(arena, item, numbers);
        value = value_list(list, NULL);
    } else if (node->kind == NODE_BOOL) {
        value = value_bool(node_true(node, ""));
    } else if (node->kind == NODE_INT || node->kind == NODE_FLOAT) {
        value = number_of(node, node->marks & VALUE_WHOLE_NUMBER ? NUMBERS_AS_WRITTEN : numbers);
    } else if (node->marks & NODE_VARIABLES) {
        value = with_unknown_variables(arena, node);
    } else if (node->kind != NODE_NULL) {
        value = value_of_bytes((Bytes){node->text, node->text_len});
    }
    return value_marked(value, node->marks & ~(NODE_VARIABLES | VALUE_WHOLE_NUMBER));
}

static TemplateValue of_json(Arena *arena, json_t *json, int depth) {
    value_visit(depth);
    if (json_is_object(json)) {
        TemplateValue map = value_new_map(arena, NULL);
        const char *key;
        json_t *item;
        json_object_foreach(json, key, item) vec_push(
            arena, map.dict,
            (TemplateDictEntry){dict_key(bytes_of(str_copy(arena, key))), of_json(arena, item, depth + 1)});
        dict_sort(map.dict);
        return map;
    }
    if (json_is_array(json)) {
        TemplateValueList list = {0};
        for (size_t i = 0; i < json_array_size(json); i++)
            vec_push(arena, &list, of_json(arena, json_array_get(json, i), depth + 1));
        return value_list(list, NULL);
    }
    return json_is_string(json) ? value_copy_string(arena, json_string_value(json), json_string_length(json))
           : json_is_number(json)  ? value_float(json_number_value(json))
           : json_is_boolean(json) ? value_bool(json_is_true(json))
                                   : NIL_VALUE;
}

TemplateValue value_of_json(Arena *arena, json_t *json) {
    return of_json(arena, json, 0);
}

bool value_read_json(Arena *arena, Bytes text, TemplateValue *value) {
    Arena *scratch = arena_new(arena, "template's JSON");
    json_error_t fault;
    attempt_steps(text.len);
    json_t *json =
        json_owned(scratch, json_loadb(text.data, text.len,
                                       JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault));
    *value = json ? value_of_json(arena, json) : NIL_VALUE;
    arena_free(scratch);
    return json != NULL;
}

static Node *scalar_of(Arena *arena, TemplateValue value) {
    if (value.kind == VALUE_FLOAT && fabs(value.number) < 1e15 && value.number == floor(value.number) &&
        (value.number != 0 || !signbit(value.number)))
        value = value_int((int64_t)value.number);
    value.marks = 0;
    value.masked = false;
    if (value.kind == VALUE_FLOAT)
        return isfinite(value.number)
                   ? node_new_scalar(arena, NODE_FLOAT, scalar_format_float(arena, value.number, 0, -1),
                                     NOWHERE)
                   : NULL;
    if (value.kind == VALUE_NIL || value_is_unmade(value))
        return node_new(arena, NODE_NULL, NOWHERE);
    Node *node = node_new(arena,
                          value.kind == VALUE_BOOL  ? NODE_BOOL
                          : value.kind == VALUE_INT ? NODE_INT
                                                    : NODE_STRING,
                          NOWHERE);
    value = value.type == &go_bytes ? value_string(base64_encode(arena, value_bytes(value)))
                                    : format_string(arena, value);
    attempt_steps(value.len / 4);
    node->text = value.text;
    node->text_len = value.len;
    return node;
}

static Node *to_node(Arena *arena, TemplateValue value, int depth) {
    value_visit(depth);
    bool is_scalar =
        value.kind < VALUE_LIST || value_is_unmade(value) || (value.type && value.type->is_text_in_json);
    Node *node = is_scalar ? scalar_of(arena, value)
                           : node_new(arena, value.kind == VALUE_LIST ? NODE_LIST : NODE_MAP, NOWHERE);
    if (!node)
        return NULL;
    const char *const *fields = !is_scalar && value.type ? value.type->fields : NULL;
    size_t len = is_scalar || fields ? 0 : value_len(value);
    while (fields && fields[len])
        len++;
    node->marks = is_scalar ? marks_derived(value_marks(value))
                            : value_marks(value) & (MARK_UNKNOWN | MARK_SECRET | MARK_OPEN);
    if (node->kind == NODE_LIST)
        node->list = (Nodes){NEW_ARRAY(arena, Node *, len), len, len};
    else if (node->kind == NODE_MAP)
        node->map = (Fields){NEW_ARRAY(arena, Field, len), len, len};
    for (size_t i = 0; i < len; i++) {
        const char *key = node->kind == NODE_LIST ? NULL : fields ? fields[i] : value.dict->items[i].key.text;
        Node *item = to_node(arena,
                             !key     ? value.items[i]
                             : fields ? value_get(value, key)
                                      : value.dict->items[i].value,
                             depth + 1);
        if (!item)
            return NULL;
        if (node->kind == NODE_LIST)
            node->list.items[i] = item;
        else
            node->map.items[i] = (Field){key, item, 0, NODE_STRING};
    }
    return node;
}

Node *value_to_node(Arena *arena, TemplateValue value) {
    return to_node(arena, value, 0);
}

/* Nodes know only the line that they start on, so marks pass between text and nodes by lines. A walk
 * in the order of the text gives each scalar, and each empty list or map, the lines up to the next
 * key or value. */
typedef struct {
    uint8_t text;  /* the marks of what is on the line */
    uint8_t start; /* those of its first word, which may be a key */
    bool gap;      /* lines may be missing after it */
} LineMarks;

typedef VEC(LineMarks) LineMarksList;

static LineMarksList marks_by_line(Arena *arena, TemplateValue yaml) {
    LineMarksList lines = {0};
    const uint8_t *mask = value_mask(yaml);
    for (size_t from = 0, to; from <= yaml.len; from = to + 1) {
        const char *stop = memchr(yaml.text + from, '\n', yaml.len - from);
        to = stop ? (size_t)(stop - yaml.text) : yaml.len;
        size_t first = from + strspn(yaml.text + from, " \t\r"), word = from + strspn(yaml.text + from, " -");
        unsigned before = value_marks_between(yaml, from, first),
                 marks = value_marks_between(yaml, first, to);
        bool blank = first == to;
        if ((before & MARKS_OF_DOUBT || mask[word] & MARK_UNKNOWN) && lines.len)
            lines.items[lines.len - 1].gap = true;
        unsigned text = marks & (MARK_UNKNOWN | MARK_SECRET);
        if (!blank && (before | marks) & MARK_HOLE)
            text |= MARK_UNKNOWN;
        if (yaml.text[first] == '#')
            text = (text & MARK_SECRET) | (text & MARK_UNKNOWN ? MARK_HOLE : 0);
        const char *colon = memchr(yaml.text + word, ':', to - word);
        unsigned key = colon ? value_marks_between(yaml, word, (size_t)(colon - yaml.text)) : 0;
        vec_push(arena, &lines,
                 (LineMarks){text, marks_derived(key & ~MARK_OPEN), marks & (MARK_OPEN | MARK_OBJECTS)});
    }
    return lines;
}

typedef struct {
    LineMarksList lines;
    int first_line;
} MarkedLines;

static LineMarks *line_at(const MarkedLines *text, int line) {
    size_t index = line < text->first_line ? 0 : (size_t)(line - text->first_line);
    return &text->lines.items[index < text->lines.len ? index : text->lines.len - 1];
}

/* The line of item `i`, or `next` after the last. */
static int item_line(const Node *node, size_t i, int next) {
    if (node->kind == NODE_LIST)
        return i < node->list.len ? node->list.items[i]->line : next;
    return i < node->map.len ? node->map.items[i].line : next;
}

static size_t item_count(const Node *node) {
    return node_items(node)->len + node_fields(node)->len;
}

static Node *item_at(const Node *node, size_t i) {
    return node->kind == NODE_LIST ? node->list.items[i] : node->map.items[i].value;
}

/* The node lies on the lines from `from` to before `next`. Returns whether lines may be missing after it. */
static bool mark_node(const MarkedLines *text, Node *node, int from, int next) {
    size_t count = item_count(node);
    int last = count ? item_line(node, 0, next) - 1 : next > from ? next - 1 : from;
    bool gap = false, block = node->style == STYLE_LITERAL || node->style == STYLE_FOLDED;
    attempt_steps(1 + (size_t)(last > from ? last - from : 0));
    for (int line = from; line <= last; line++) {
        const LineMarks *marks = line_at(text, line);
        gap |= marks->gap;
        if (!count)
            node->marks |= marks_derived(block ? marks->text : marks->text & ~MARK_HOLE);
    }
    if (!count) {
        node->marks |= gap && (block || node->kind == NODE_NULL) ? NODE_UNKNOWN : 0;
        return gap;
    }
    for (size_t i = 0; i < count; i++) {
        int line = item_line(node, i, next), following = item_line(node, i + 1, next);
        Node *item = item_at(node, i);
        /* Aliases, merges and repeated keys upset the order, and then all the lines count. */
        bool in_order = line >= from && following >= line && item->line >= line;
        if (!in_order)
            for (size_t all = 0; all < text->lines.len; all++, attempt_steps(1))
                item->marks |= marks_derived(text->lines.items[all].text);
        unsigned key = node->kind == NODE_MAP ? line_at(text, line)->start : 0;
        item->marks |= key;
        node->marks |= (gap || key & MARK_UNKNOWN ? NODE_OPEN : 0) | (key & MARK_SECRET);
        gap = in_order && mark_node(text, item, line, following);
    }
    node->marks |= gap ? NODE_OPEN : 0;
    return gap;
}

static Node *read_yaml(Arena *arena, Bytes text, Location origin, Error *err) {
    Remarks remarks = {0};
    attempt_steps(STEPS_PER_YAML_CALL + STEPS_PER_YAML_BYTE * text.len);
    return settings_read(arena, text, origin, &remarks, err);
}

Node *marked_read_yaml(Arena *arena, TemplateValue yaml, Location origin, Error *err) {
    Node *root = read_yaml(arena, value_bytes(yaml), origin, err);
    if (!root && yaml.marks & MARK_SECRET)
        error_set(err, err->kind, err->at, "YAML that holds a secret does not parse");
    if (!root || !yaml.masked) {
        if (root)
            root->marks = marks_derived(yaml.marks);
        return root;
    }
    MarkedLines text = {marks_by_line(arena, yaml), origin.line};
    mark_node(&text, root, origin.line, origin.line + (int)text.lines.len);
    if (root->kind == NODE_NULL)
        root->marks |= marks_derived(yaml.marks);
    return root;
}

/* `written` is `node` as it was read back from the text. */
static void mark_lines(const MarkedLines *text, const Node *node, const Node *written, int from, int next) {
    size_t count = item_count(written);
    unsigned marks = count ? node->marks & ~NODE_OPEN : marks_derived(node->marks);
    for (int line = from; marks && (line == from || line < next); line++, attempt_steps(1))
        line_at(text, line)->text |= marks;
    if (count && node->marks & NODE_OPEN)
        line_at(text, next - 1)->gap = true;
    for (size_t i = 0; i < count; i++) {
        const Node *item = written->kind == NODE_MAP   ? node_get(node, written->map.items[i].key)
                           : i < node_items(node)->len ? node->list.items[i]
                                                       : NULL;
        Node lost = {.marks = NODE_UNKNOWN | NODE_SECRET};
        int line = item_line(written, i, next);
        /* The key of a scalar is on its line, and is not marked with it. */
        if (written->kind == NODE_MAP && !marks)
            line_at(text, line)->start = true;
        mark_lines(text, item ? item : &lost, item_at(written, i), line, item_line(written, i + 1, next));
    }
}

static TemplateValue with_marks_of(Arena *arena, const Node *node, Bytes yaml, unsigned all_marks) {
    Error err = error_in(arena);
    const Node *written = read_yaml(arena, yaml, (Location){NULL, 0}, &err);
    if (!written || !item_count(written))
        return value_marked(value_of_bytes(yaml), marks_derived(all_marks));
    MarkedLines text = {0};
    for (size_t i = 0; i < yaml.len; i++)
        if (yaml.data[i] == '\n' || i + 1 == yaml.len)
            vec_push(arena, &text.lines, (LineMarks){0});
    mark_lines(&text, node, written, 0, (int)text.lines.len);
    TemplateText out = marked_new(arena);
    const char *at = yaml.data;
    vec_each (line, &text.lines) {
        size_t len = strcspn(at, "\n"), start = out.buf.len;
        const char *colon = line.start && *(at + strspn(at, " -")) != '"' && *(at + strspn(at, " -")) != '\''
                                ? memmem(at, len, ": ", 2)
                                : NULL;
        if (line.start && !colon && len && at[len - 1] == ':')
            colon = at + len - 2;
        buf_add(&out.buf, at, len);
        marked_since(&out, colon ? start + (size_t)(colon + 2 - at) : start,
                     colon && colon + 2 == at + len ? 0 : line.text);
        marked_place(&out, line.gap ? MARK_OPEN : 0);
        buf_add(&out.buf, at + len, at[len] != '\0');
        at += len + (at[len] != '\0');
    }
    return marked_finish(&out);
}

bool value_to_yaml(Arena *arena, TemplateValue value, TemplateValue *yaml) {
    Arena *scratch = arena_new(arena, "template's YAML");
    const Node *node = value_to_node(scratch, value);
    if (node) {
        Buf out = buf_new(scratch);
        node_write_yaml(&out, node);
        attempt_steps(STEPS_PER_YAML_CALL + STEPS_PER_YAML_BYTE * out.len);
        unsigned marks = value_all_marks(value);
        *yaml = value_copy_string(arena, out.data, out.len);
        if (marks)
            *yaml = with_marks_of(arena, node, value_bytes(*yaml), marks);
    }
    arena_free(scratch);
    return node != NULL;
}
