/* CEL, the Common Expression Language, with the libraries that Kubernetes adds to it.
 *
 * An expression is compiled once, against the names of its variables, and evaluated many times:
 *
 *     const CelProgram *program =
 *         cel_compile(arena, "object.spec.replicas > 1", WORDS("object"), CEL_BOOL, at, err);
 *     CelValue bindings[] = {cel_node(&view, manifest)};
 *     CelValue result = cel_eval(arena, program, bindings);
 *
 * A result is a value, an error, or unknown. Unknown stands for what git cannot tell, and spreads to
 * whatever depends on it: `unknown && false` is false, and `unknown && true` is unknown.
 *
 * A variable's name may hold dots. An admission policy declares `variables.a` and `variables.b`,
 * compiles each against the names before it, and binds them with cel_lazy. */
#pragma once

#include "yaml/node.h"

typedef enum {
    CEL_UNKNOWN,
    CEL_ERROR,
    CEL_NULL,
    CEL_BOOL,
    CEL_INT,
    CEL_UINT,
    CEL_DOUBLE,
    CEL_STRING,
    CEL_BYTES,
    CEL_LIST,
    CEL_MAP,
    CEL_DURATION,
    CEL_TIMESTAMP,
    CEL_OPTIONAL,
    CEL_TYPE,
    CEL_QUANTITY,
    CEL_URL,
    CEL_IP,
    CEL_CIDR,
    CEL_SEMVER,
    CEL_FORMAT,
    /* These three are never results. */
    CEL_ABSENT, /* what a map has under a key that it lacks */
    CEL_LAZY,   /* a binding that has not been evaluated yet */
    CEL_ANY,    /* to cel_compile: a result of any kind will do */
} CelKind;

/* x-kubernetes-list-type. The order of a set or a keyed list does not count, and + merges them. */
typedef enum { CEL_LIST_ATOMIC, CEL_LIST_SET, CEL_LIST_KEYED } CelListType;

typedef struct CelProgram CelProgram;
typedef struct CelValue CelValue;
typedef struct CelView CelView;

typedef struct {
    int64_t seconds; /* since 1970 */
    int32_t nanos;
    int32_t offset; /* seconds east of UTC, as it was written */
} CelTimestamp;

typedef struct {
    uint8_t bytes[16];
    uint8_t size;   /* 4 or 16 */
    uint8_t prefix; /* a CIDR's bits */
} CelAddress;

/* A zeroed value is unknown. */
struct CelValue {
    uint8_t kind; /* a CelKind */
    /* It derives from a Secret, and may not be shown. A result, or an error, has the mark if its
     * evaluation read any value that has it. Such an error quotes no value that was read since. */
    bool secret;
    bool present;      /* an unknown field is certainly there, so has() is true */
    bool over_limit;   /* an error comes from custody's limits, which are not the API server's */
    uint8_t list_type; /* a CelListType */
    union {
        bool truth;
        int64_t integer; /* also a duration's nanoseconds, a type's CelKind and a format's number */
        uint64_t natural;
        double number;
        Bytes text; /* also an error's message. A NUL follows it. */
        CelTimestamp time;
        CelAddress address;
        const CelValue *inner; /* an optional's value, or NULL */
        const void *parsed;    /* a quantity, a URL or a version */
        const CelProgram *program;
        /* A list or a map is a node with a view, or else an array. An unknown with a view is a list of which
         * only these entries are known. */
        struct {
            const CelView *view;
            union {
                const Node *node;
                const CelValue *items; /* of a map: key, value, key, value */
            };
            union {
                const void *schema; /* for the view's own use */
                size_t count;       /* entries in `items` */
            };
        };
    };
};

/* How nodes look to an expression. Nothing is converted until it is read. Each member may be NULL,
 * and a zeroed view shows nodes as they are written and marked. To give the functions more to work with, make
 * the view the first member of a larger struct. */
struct CelView {
    /* Whether a string or a key stands for something that git does not know. */
    bool (*is_unknown)(const CelView *view, const char *text);
    /* Whether the node, and all that is below it, derives from a Secret. */
    bool (*is_secret)(const CelView *view, const Node *node);
    /* Is told of each node that becomes a value. */
    void (*on_read)(const CelView *view, const Node *node);

    /* A view that knows a schema replaces these four, to add defaults and types. */
    CelValue (*field)(Arena *arena, CelValue map, const char *key); /* CEL_ABSENT if there is none */
    CelValue (*item)(Arena *arena, CelValue list, size_t index);
    /* Adds the keys that the map may have. False unless it has exactly those. */
    bool (*keys)(Arena *arena, CelValue map, Strings *keys);
    /* The fields that tell the entries of a keyed list apart. */
    Strings (*list_keys)(Arena *arena, CelValue list);
};

/* `variables` is a NULL-terminated list. The program lives as long as the arena, and borrows nothing.
 * An unknown name, or a type that cannot be right, is an error at `at`, whose message starts with the
 * line and column within `text`. A result that is not of the kind `result` is an error too. */
const CelProgram *cel_compile(Arena *arena, const char *text, const char *const *variables, CelKind result,
                              Location at, Error *err);
/* Whether the text names the variable at this position. */
bool cel_uses(const CelProgram *program, size_t variable);

/* `bindings` has a value for each variable, in order. Lazy ones that are read are replaced by their
 * values, which live in `arena` like the result. An evaluation that only reads fields and compares
 * them allocates nothing. */
CelValue cel_eval(Arena *arena, const CelProgram *program, CelValue *bindings);

static inline bool cel_is(CelValue value, bool truth) {
    return value.kind == CEL_BOOL && value.truth == truth;
}

/* Making values. Text, nodes and arrays are borrowed. */

static inline CelValue cel_unknown(void) {
    return (CelValue){.kind = CEL_UNKNOWN};
}

static inline CelValue cel_absent(void) {
    return (CelValue){.kind = CEL_ABSENT};
}

static inline CelValue cel_null(void) {
    return (CelValue){.kind = CEL_NULL};
}

static inline CelValue cel_bool(bool truth) {
    return (CelValue){.kind = CEL_BOOL, .truth = truth};
}

static inline CelValue cel_int(int64_t integer) {
    return (CelValue){.kind = CEL_INT, .integer = integer};
}

static inline CelValue cel_double(double number) {
    return (CelValue){.kind = CEL_DOUBLE, .number = number};
}

static inline CelValue cel_string(const char *text) {
    return (CelValue){.kind = CEL_STRING, .text = bytes_of(text)};
}

static inline CelValue cel_list(const CelValue *items, size_t count) {
    return (CelValue){.kind = CEL_LIST, .items = items, .count = count};
}

/* `pairs` is key, value, key, value: twice `count` in all. */
static inline CelValue cel_map(const CelValue *pairs, size_t count) {
    return (CelValue){.kind = CEL_MAP, .items = pairs, .count = count};
}

/* NULL gives optional.none(). */
static inline CelValue cel_optional(const CelValue *inner) {
    return (CelValue){.kind = CEL_OPTIONAL, .inner = inner};
}

/* A binding that is evaluated when it is first read, with the bindings among which it stands. */
static inline CelValue cel_lazy(const CelProgram *program) {
    return (CelValue){.kind = CEL_LAZY, .program = program};
}

/* A node as JSON would carry it. NULL gives null. */
CelValue cel_node(const CelView *view, const Node *node);
/* What duration() and timestamp() make of a string; false if it is none. */
bool cel_read_duration(const char *text, CelValue *value);
bool cel_read_timestamp(const char *text, CelValue *value);
