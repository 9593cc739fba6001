#include "template/value.h"

#include <endian.h>

#include "base/attempt.h"
#include "base/limits.h"

const TemplateType go_int64 = {.name = "int64", .kind = "int64"},
                   go_byte = {.name = "uint8", .kind = "uint8"},
                   go_bytes = {.name = "[]uint8", .kind = "slice"}, go_strings = {.name = "[]string"},
                   go_ints = {.name = "[]int"}, go_string_map = {.name = "map[string]string"},
                   go_interface = {.name = "<nil>"}, go_nil_list = {.name = "[]interface {}"},
                   go_nil_strings = {.name = "[]string"}, go_nil_map = {.name = "map[string]interface {}"};

enum { BYTES_PER_STEP = 64, ENTRIES_PER_STEP = 4 };

TemplateValue value_copy_string(Arena *arena, const char *text, size_t len) {
    return value_of_bytes((Bytes){str_copy_n(arena, text, len), len});
}

TemplateValue value_new_map(Arena *arena, const TemplateType *type) {
    return (TemplateValue){.kind = VALUE_MAP, .dict = NEW(arena, TemplateDict), .type = type};
}

TemplateValue value_new_struct(Arena *arena, const TemplateType *type, const TemplateValue *values) {
    TemplateValue made = value_new_map(arena, type);
    for (const char *const *field = type->fields; *field; field++)
        value_put(arena, made, *field, *values++);
    return made;
}

void value_visit(int depth) {
    attempt_steps(1);
    if (depth > limits.nesting)
        abandon(ERROR_LIMIT,
                "a value in a template holds itself, or has more than %lld levels (limits.nesting)",
                (long long)limits.nesting);
}

static TemplateValue clone(Arena *arena, TemplateValue value, int depth) {
    value_visit(depth);
    if (value.kind == VALUE_LIST && value.len && (!value.type || value.items->kind >= VALUE_LIST)) {
        TemplateValue *items = arena_copy(arena, value.items, value.len * sizeof *items);
        for (size_t i = 0; i < value.len; i++)
            if (items[i].kind >= VALUE_LIST)
                items[i] = clone(arena, items[i], depth + 1);
        value.items = items;
    } else if (value.kind == VALUE_MAP) {
        TemplateDict *dict = value.dict = arena_copy(arena, value.dict, sizeof *dict);
        dict->items = arena_copy(arena, dict->items, dict->len * sizeof *dict->items);
        dict->cap = dict->len;
        vec_each_ref (entry, dict)
            if (entry->value.kind >= VALUE_LIST)
                entry->value = clone(arena, entry->value, depth + 1);
    }
    return value;
}

TemplateValue value_clone(Arena *arena, TemplateValue value) {
    return clone(arena, value, 0);
}

const char *value_type_name(TemplateValue value) {
    static const char *const names[] = {
        "<nil>", "bool", "int", "float64", "string", "[]interface {}", "map[string]interface {}"};
    return value.type ? value.type->name : names[value.kind];
}

const char *value_kind_name(TemplateValue value) {
    static const char *const names[] = {"invalid", "bool", "int", "float64", "string", "slice", "map"};
    return value.type && value.type->kind ? value.type->kind : names[value.kind];
}

bool value_is_unmade(TemplateValue value) {
    return value.type == &go_nil_list || value.type == &go_nil_strings || value.type == &go_nil_map;
}

size_t value_len(TemplateValue value) {
    return value.kind == VALUE_MAP ? value.dict->len : value.len;
}

bool value_truth(TemplateValue value) {
    switch (value.kind) {
    case VALUE_BOOL:
        return value.truth;
    case VALUE_INT:
        return value.integer != 0;
    case VALUE_FLOAT:
        return value.number != 0;
    default:
        return value_len(value) > 0;
    }
}

bool value_truth_known(TemplateValue value) {
    unsigned marks = value_marks(value);
    if (!(marks & MARKS_OF_DOUBT) || value.firm)
        return true;
    if (value.kind >= VALUE_LIST)
        return !(marks & MARK_UNKNOWN) && value_len(value) > 0;
    for (size_t i = 0; value.masked && i < value.len; i++)
        if (!(value_mask(value)[i] & MARK_UNKNOWN))
            return true;
    return false;
}

static bool equal(TemplateValue a, TemplateValue b, int depth) {
    value_visit(depth);
    if (a.kind != b.kind || value_len(a) != value_len(b) || (a.kind != VALUE_NIL && a.type != b.type))
        return false;
    switch (a.kind) {
    case VALUE_BOOL:
        return a.truth == b.truth;
    case VALUE_INT:
        return a.integer == b.integer;
    case VALUE_FLOAT:
        return a.number == b.number;
    case VALUE_STRING:
        attempt_steps(a.len / BYTES_PER_STEP);
        return memcmp(a.text, b.text, a.len) == 0;
    case VALUE_LIST:
        for (size_t i = 0; i < a.len; i++)
            if (!equal(a.items[i], b.items[i], depth + 1))
                return false;
        return true;
    case VALUE_MAP:
        for (size_t i = 0; a.dict != b.dict && i < a.dict->len; i++)
            if (!dict_key_eq(a.dict->items[i].key, b.dict->items[i].key) ||
                !equal(a.dict->items[i].value, b.dict->items[i].value, depth + 1))
                return false;
        return true;
    default:
        return true;
    }
}

bool value_equal(TemplateValue a, TemplateValue b) {
    return equal(a, b, 0);
}

static unsigned all_marks(TemplateValue value, int depth) {
    unsigned marks = value_marks(value);
    if (value.kind < VALUE_LIST)
        return marks;
    value_visit(depth);
    attempt_steps(value_len(value) / ENTRIES_PER_STEP);
    for (size_t i = 0; i < value_len(value); i++)
        marks |= all_marks(value.kind == VALUE_LIST ? value.items[i] : value.dict->items[i].value, depth + 1);
    return marks;
}

unsigned value_all_marks(TemplateValue value) {
    return all_marks(value, 0);
}

TemplateDictKey dict_key(Bytes text) {
    uint64_t start = 0;
    if (text.len >= sizeof start) {
        memcpy(&start, text.data, sizeof start);
        return (TemplateDictKey){be64toh(start), text.data, text.len};
    }
    for (size_t i = 0; i < text.len; i++)
        start |= (uint64_t)(unsigned char)text.data[i] << (56 - 8 * i);
    return (TemplateDictKey){start, text.data, text.len};
}

static inline int compare_keys(const TemplateDictKey *a, const TemplateDictKey *b) {
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    size_t shared = a->len < b->len ? a->len : b->len;
    if (shared > BYTES_PER_STEP)
        attempt_steps(shared / BYTES_PER_STEP);
    int order = shared > sizeof a->start ? memcmp(a->text, b->text, shared) : 0;
    return order ? order : (a->len > b->len) - (a->len < b->len);
}

/* Whether the key is there; `at` is where it is or belongs. */
static inline bool search(const TemplateDict *dict, const TemplateDictKey *key, size_t *at) {
    size_t low = 0, high = dict->len;
    while (low < high) {
        *at = (low + high) / 2;
        int order = compare_keys(key, &dict->items[*at].key);
        if (!order)
            return true;
        if (order < 0)
            high = *at;
        else
            low = *at + 1;
    }
    *at = low;
    return false;
}

TemplateValue *dict_find(const TemplateDict *dict, TemplateDictKey key) {
    size_t at;
    return search(dict, &key, &at) ? &dict->items[at].value : NULL;
}

void dict_put(Arena *arena, TemplateDict *dict, TemplateDictKey key, TemplateValue value) {
    size_t at;
    if (!search(dict, &key, &at)) {
        vec_reserve(arena, dict, 1);
        attempt_steps((dict->len - at) / ENTRIES_PER_STEP);
        memmove(dict->items + at + 1, dict->items + at, (dict->len++ - at) * sizeof *dict->items);
    }
    dict->items[at] = (TemplateDictEntry){key, value};
}

void dict_remove(TemplateDict *dict, TemplateDictKey key) {
    size_t at;
    if (search(dict, &key, &at)) {
        attempt_steps((dict->len - at) / ENTRIES_PER_STEP);
        vec_remove(dict, at);
    }
}

static int compare_entries(const void *a, const void *b) {
    return compare_keys(&((const TemplateDictEntry *)a)->key, &((const TemplateDictEntry *)b)->key);
}

void dict_sort(TemplateDict *dict) {
    for (size_t i = 1; i < dict->len; i++) {
        if (compare_entries(&dict->items[i - 1], &dict->items[i]) > 0) {
            vec_sort(dict, compare_entries);
            return;
        }
    }
}

TemplateValue value_get(TemplateValue map, const char *key) {
    const TemplateValue *found = map.kind == VALUE_MAP ? dict_find(map.dict, dict_key(bytes_of(key))) : NULL;
    return found ? value_taken(map, *found) : value_marked(NIL_VALUE, marks_derived(value_marks(map)));
}

void value_put(Arena *arena, TemplateValue map, const char *key, TemplateValue value) {
    dict_put(arena, map.dict, dict_key(bytes_of(key)), value);
}

TemplateText marked_new(Arena *arena) {
    return (TemplateText){.buf = buf_new(arena)};
}

/* The mask is made, and brought up to length, only when something is marked. */
static uint8_t *full_mask(TemplateText *out) {
    if (!out->mask.data)
        out->mask = buf_new(out->buf.arena);
    if (out->mask.len <= out->buf.len)
        buf_repeat(&out->mask, 0, out->buf.len + 1 - out->mask.len);
    return (uint8_t *)out->mask.data;
}

void marked_place(TemplateText *out, unsigned marks) {
    if (marks)
        full_mask(out)[out->buf.len] |= marks;
}

unsigned marked_lift_place(TemplateText *out) {
    unsigned marks = out->mask.len > out->buf.len ? (uint8_t)out->mask.data[out->buf.len] : 0;
    buf_truncate(&out->mask, out->buf.len);
    return marks;
}

void marked_since(TemplateText *out, size_t from, unsigned marks) {
    if (!marks)
        return;
    uint8_t *mask = full_mask(out);
    attempt_steps((out->buf.len - from) / BYTES_PER_STEP);
    for (size_t i = from; i < out->buf.len; i++)
        mask[i] |= marks_derived(marks);
    mask[from] |= (marks & MARK_OBJECTS) | (from == out->buf.len && marks & MARKS_OF_DOUBT ? MARK_HOLE : 0);
}

void marked_add_part(TemplateText *out, TemplateValue string, size_t from, size_t to) {
    size_t start = out->buf.len;
    buf_add(&out->buf, string.text + from, to - from);
    if (!string.masked) {
        marked_since(out, start, from < to || !string.len ? string.marks : 0);
        return;
    }
    uint8_t *mask = full_mask(out) + start;
    for (size_t i = from; i < to + (to == string.len); i++)
        *mask++ |= value_mask(string)[i];
}

void marked_add(TemplateText *out, TemplateValue string) {
    marked_add_part(out, string, 0, string.len);
}

unsigned value_marks_between(TemplateValue string, size_t from, size_t to) {
    if (!string.masked)
        return string.marks;
    unsigned marks = value_mask(string)[to] & MARKS_OF_PLACES;
    for (size_t i = from; i < to; i++)
        marks |= value_mask(string)[i];
    return marks;
}

void marked_drop_part(TemplateText *out, TemplateValue string, size_t from, size_t to) {
    unsigned marks = value_marks_between(string, from, to);
    marked_place(out, (marks & MARKS_OF_PLACES) | (marks & MARK_UNKNOWN ? MARK_HOLE : 0));
}

TemplateValue marked_cut(TemplateText *out, size_t from) {
    size_t len = out->buf.len - from;
    unsigned marks = 0;
    for (size_t i = from; i < out->mask.len; i++)
        marks |= (uint8_t)out->mask.data[i];
    char *text = arena_grow(out->buf.arena, out->buf.data + from, len + 1, (len + 1) * (marks ? 2 : 1));
    if (marks)
        memcpy(text + len + 1, full_mask(out) + from, len + 1);
    buf_truncate(&out->buf, from);
    buf_truncate(&out->mask, from);
    return (TemplateValue){
        .kind = VALUE_STRING, .marks = marks, .masked = marks != 0, .len = (uint32_t)len, .text = text};
}

TemplateValue marked_finish(TemplateText *out) {
    return out->mask.len ? marked_cut(out, 0) : value_of_bytes(buf_bytes(&out->buf));
}

TemplateValue value_substring(Arena *arena, TemplateValue string, size_t from, size_t to) {
    if (!string.masked)
        return value_marked(to == string.len ? value_of_bytes((Bytes){string.text + from, to - from})
                                             : value_copy_string(arena, string.text + from, to - from),
                            string.marks);
    TemplateText out = marked_new(arena);
    marked_add_part(&out, string, from, to);
    marked_place(&out, value_mask(string)[to] & MARKS_OF_PLACES);
    return marked_finish(&out);
}

TemplateValue value_replace(Arena *arena, TemplateValue string, Bytes from, TemplateValue to) {
    const char *found = memmem(string.text, string.len, from.data, from.len);
    if (!found)
        return string;
    TemplateText out = marked_new(arena);
    size_t done = 0;
    for (; found; found = memmem(string.text + done, string.len - done, from.data, from.len)) {
        size_t at = (size_t)(found - string.text);
        marked_add_part(&out, string, done, at);
        size_t start = out.buf.len;
        marked_add(&out, to);
        done = at + from.len;
        marked_since(&out, start, value_marks_between(string, at, done) & (MARK_UNKNOWN | MARK_SECRET));
        marked_drop_part(&out, string, at, done);
    }
    marked_add_part(&out, string, done, string.len);
    return marked_finish(&out);
}
