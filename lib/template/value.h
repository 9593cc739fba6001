/* The values that templates work on: Go's, with marks for what is unknown or secret.
 *
 * An unknown value is never absent. It is a stand-in, such as the empty map for a `lookup`, that
 * carries MARK_UNKNOWN, so a render always runs to its end and the marks say what to believe. What
 * is taken out of a marked list or map, or computed from a marked value, is marked too.
 *
 * A string may be marked byte by byte, so that in
 *
 *     name: web
 *     password: {{ randAlphaNum 8 }}
 *
 * only the password is unknown, also after `include`, `nindent` and `fromYaml`. A place between two
 * bytes is marked where a branch that was not taken might have written something.
 *
 * Maps are shared and mutable, as in Go. Strings and lists never change. */
#pragma once

#include "base/buf.h"
#include "yaml/node.h"

enum {
    MARK_UNKNOWN = NODE_UNKNOWN,
    MARK_SECRET = NODE_SECRET,
    MARK_OPEN = NODE_OPEN, /* a list or map may hold more; in text, lines may be missing here */
    MARK_HOLE = 1 << 3,    /* in text, part of this line may be missing */
    MARK_OBJECTS = 1 << 4, /* in text, whole documents may be missing here */
    MARKS_OF_PLACES = MARK_OPEN | MARK_HOLE | MARK_OBJECTS,
    MARKS_OF_DOUBT = MARK_UNKNOWN | MARKS_OF_PLACES,
};

typedef enum {
    VALUE_NIL,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_FLOAT,
    VALUE_STRING,
    VALUE_LIST,
    VALUE_MAP
} TemplateValueKind;

typedef struct TemplateFunction TemplateFunction; /* template/function.h */
typedef struct TemplateDict TemplateDict;
typedef struct TemplateValue TemplateValue;

/* A Go type, where it is not the usual one of its kind. A struct is a map with `fields`, and may
 * have further entries for its methods that take no arguments. */
typedef struct {
    const char *name, *kind; /* for typeOf and kindOf; a NULL kind is the usual one */
    const char *const *fields;
    const TemplateFunction *methods;
    bool has_string; /* it is printed as its entry "String" */
    bool is_text_in_json;
} TemplateType;

extern const TemplateType go_int64, go_byte, go_bytes, go_strings, go_ints, go_string_map;
/* The nil that a map or list holds. Unlike the nil that a pipeline gives, it has no fields. */
extern const TemplateType go_interface;
/* A list or map that Go has not made: empty, and null in JSON. */
extern const TemplateType go_nil_list, go_nil_strings, go_nil_map;

struct TemplateValue {
    uint8_t kind;  /* a TemplateValueKind */
    uint8_t marks; /* of the whole value, or all those in its mask */
    bool masked;   /* a string's NUL is followed by the marks of its len + 1 bytes */
    bool firm;     /* whether it is empty is known, even if the rest is not */
    uint32_t len;  /* of a string or list */
    union {
        bool truth;
        int64_t integer;
        double number;
        const char *text; /* NUL-terminated */
        const TemplateValue *items;
        TemplateDict *dict;
    };
    const TemplateType *type;
};

typedef VEC(TemplateValue) TemplateValueList;

typedef struct {
    uint64_t start; /* its first bytes, which settle most comparisons */
    const char *text;
    size_t len;
} TemplateDictKey;

typedef struct {
    TemplateDictKey key;
    TemplateValue value;
} TemplateDictEntry;

/* Its entries are in byte order of their keys. */
struct TemplateDict {
    TemplateDictEntry *items;
    size_t len, cap;
    uint8_t marks; /* MARK_OPEN, and MARK_SECRET if a key is secret */
};

#define NIL_VALUE ((TemplateValue){0})
#define UNKNOWN_VALUE ((TemplateValue){.marks = MARK_UNKNOWN})

static inline TemplateValue value_bool(bool truth) {
    return (TemplateValue){.kind = VALUE_BOOL, .truth = truth};
}

static inline TemplateValue value_int(int64_t integer) {
    return (TemplateValue){.kind = VALUE_INT, .integer = integer};
}

static inline TemplateValue value_int64(int64_t integer) {
    return (TemplateValue){.kind = VALUE_INT, .integer = integer, .type = &go_int64};
}

static inline TemplateValue value_float(double number) {
    return (TemplateValue){.kind = VALUE_FLOAT, .number = number};
}

/* Borrows `text`, which is NUL-terminated. */
static inline TemplateValue value_of_bytes(Bytes text) {
    return (TemplateValue){.kind = VALUE_STRING, .len = (uint32_t)text.len, .text = text.data};
}

static inline TemplateValue value_string(const char *text) {
    return value_of_bytes(bytes_of(text));
}

static inline TemplateValue value_list(TemplateValueList list, const TemplateType *type) {
    return (TemplateValue){.kind = VALUE_LIST, .len = (uint32_t)list.len, .items = list.items, .type = type};
}

static inline Bytes value_bytes(TemplateValue string) {
    return (Bytes){string.text, string.len};
}

/* A string proper, which []byte is not. */
static inline bool value_is_string(TemplateValue value) {
    return value.kind == VALUE_STRING && value.type != &go_bytes;
}

static inline bool value_is_struct(TemplateValue value) {
    return value.type && value.type->fields;
}

static inline bool value_is_map(TemplateValue value) {
    return value.kind == VALUE_MAP && !value_is_struct(value);
}

/* Its own marks, without those of what it holds. */
static inline unsigned value_marks(TemplateValue value) {
    return value.marks | (value.kind == VALUE_MAP ? value.dict->marks : 0);
}

/* The marks of something that was computed from what has `marks`. */
static inline unsigned marks_derived(unsigned marks) {
    return (marks & MARK_SECRET) | (marks & MARKS_OF_DOUBT ? MARK_UNKNOWN : 0);
}

/* With `marks` added to the whole of it. */
static inline TemplateValue value_marked(TemplateValue value, unsigned marks) {
    if (marks) {
        value.marks |= marks;
        value.masked = false;
        value.firm &= !(marks & MARKS_OF_DOUBT);
    }
    return value;
}

/* `part` as it comes out of the list or map `whole`. */
static inline TemplateValue value_taken(TemplateValue whole, TemplateValue part) {
    return value_marked(part, value_marks(whole) & (MARK_UNKNOWN | MARK_SECRET));
}

TemplateValue value_copy_string(Arena *arena, const char *text, size_t len);
TemplateValue value_new_map(Arena *arena, const TemplateType *type);
/* `values` are those of the type's fields, in order. */
TemplateValue value_new_struct(Arena *arena, const TemplateType *type, const TemplateValue *values);
/* A copy that shares no map with the original. */
TemplateValue value_clone(Arena *arena, TemplateValue value);

const char *value_type_name(TemplateValue value);
const char *value_kind_name(TemplateValue value);
bool value_is_unmade(TemplateValue value);
/* The length of a string, list or map. */
size_t value_len(TemplateValue value);
/* Whether `if` takes it for true, and whether that is known. */
bool value_truth(TemplateValue value);
bool value_truth_known(TemplateValue value);
/* As Go's reflect.DeepEqual. */
bool value_equal(TemplateValue a, TemplateValue b);
/* Its marks and those of all that it holds. */
unsigned value_all_marks(TemplateValue value);
/* Counts a step of a walk through a value, and abandons the work if it is too deep, as in a map
 * that holds itself. */
void value_visit(int depth);

TemplateDictKey dict_key(Bytes text);
/* NULL if absent. It stays valid until the map changes. */
TemplateValue *dict_find(const TemplateDict *dict, TemplateDictKey key);
/* The key is borrowed. */
void dict_put(Arena *arena, TemplateDict *dict, TemplateDictKey key, TemplateValue value);
void dict_remove(TemplateDict *dict, TemplateDictKey key);
/* For a map whose entries were pushed in any order. Keys must differ. */
void dict_sort(TemplateDict *dict);

static inline bool dict_key_eq(TemplateDictKey a, TemplateDictKey b) {
    return a.start == b.start && a.len == b.len && (a.len <= 8 || memcmp(a.text, b.text, a.len) == 0);
}

static inline TemplateValue dict_key_value(TemplateDictKey key) {
    return value_of_bytes((Bytes){key.text, key.len});
}

/* The value of `key` with the marks that it inherits; nil if `map` lacks it, or is no map. */
TemplateValue value_get(TemplateValue map, const char *key);
void value_put(Arena *arena, TemplateValue map, const char *key, TemplateValue value);

/* A string under construction. Unmarked bytes may be added to `buf` directly. */
typedef struct {
    Buf buf, mask;
} TemplateText;

TemplateText marked_new(Arena *arena);
/* Adds bytes `from` to `to` of a string, with their marks. */
void marked_add_part(TemplateText *out, TemplateValue string, size_t from, size_t to);
void marked_add(TemplateText *out, TemplateValue string);
/* Leaves those bytes out, and marks the place if they were in doubt. */
void marked_drop_part(TemplateText *out, TemplateValue string, size_t from, size_t to);
/* Marks what was added since `from`, or the place if that is nothing. */
void marked_since(TemplateText *out, size_t from, unsigned marks);
/* Marks the place at the end. */
void marked_place(TemplateText *out, unsigned marks);
/* Removes the marks of the place at the end, and returns them. */
unsigned marked_lift_place(TemplateText *out);
/* Removes what was added since `from`, and returns a copy of it. */
TemplateValue marked_cut(TemplateText *out, size_t from);
/* All of it. Nothing may be added afterwards. */
TemplateValue marked_finish(TemplateText *out);

/* The marks of bytes `from` to `to` of a string, and of the places before, among and after them. */
unsigned value_marks_between(TemplateValue string, size_t from, size_t to);
TemplateValue value_substring(Arena *arena, TemplateValue string, size_t from, size_t to);
/* `from` is not empty. */
TemplateValue value_replace(Arena *arena, TemplateValue string, Bytes from, TemplateValue to);

static inline const uint8_t *value_mask(TemplateValue string) {
    return string.masked ? (const uint8_t *)string.text + string.len + 1 : NULL;
}
