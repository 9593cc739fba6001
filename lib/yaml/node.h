/* The tree that a YAML or JSON document becomes.
 *
 * Aliases and merge keys are already expanded, and every node knows where it was written, so a
 * value that a patch moved still points at its source line. Trees from a snapshot are shared and
 * must not be changed: node_clone one first. Scalar text is never changed in place.
 *
 * Every reader accepts NULL or a node of the wrong kind, and then finds nothing. */
#pragma once

#include "base/digest.h"
#include "base/error.h"

/* Scalars are typed as kustomize types them: `yes` is a string and `0755` an integer. */
typedef enum {
    NODE_NULL,
    NODE_BOOL,
    NODE_INT,
    NODE_FLOAT,
    NODE_TIMESTAMP,
    NODE_STRING,
    NODE_LIST,
    NODE_MAP,
} NodeKind;

/* How it was written. Lists and maps are STYLE_PLAIN or STYLE_FLOW. */
typedef enum { STYLE_PLAIN, STYLE_SINGLE, STYLE_DOUBLE, STYLE_LITERAL, STYLE_FOLDED, STYLE_FLOW } NodeStyle;

/* What is known of a value that went into a template, or came out of one. On a list or map, the
 * first two hold for everything in it. */
enum {
    NODE_UNKNOWN = 1 << 0,   /* git cannot tell what it is: this only stands in for it */
    NODE_SECRET = 1 << 1,    /* it derives from a Secret's value */
    NODE_OPEN = 1 << 2,      /* a list or map may hold more than it shows */
    NODE_VARIABLES = 1 << 5, /* each ${NAME} in a string is unknown, and the rest of it is known */
};

typedef struct Node Node;

typedef struct {
    const char *key;
    Node *value;
    int line;         /* of the key, in the file of `value` */
    uint8_t key_kind; /* a NodeKind: `1:` is not `"1":` */
} Field;

typedef VEC(Node *) Nodes;
typedef VEC(Field) Fields;

struct Node {
    const char *file;
    int line;
    uint8_t kind;        /* a NodeKind */
    uint8_t style;       /* a NodeStyle */
    uint8_t masked_kind; /* lib/kustomize's: the type that a value had before it was put in quotes */
    uint8_t marks;       /* NODE_UNKNOWN and so on */
    union {
        struct {
            const char *text; /* as written, without quotes and escapes; NUL-terminated */
            size_t text_len;
        };
        Nodes list;
        Fields map;
    };
};

static inline bool node_is(const Node *node, NodeKind kind) {
    return node && node->kind == kind;
}

/* Null counts as a scalar. */
static inline bool node_is_scalar(const Node *node) {
    return node && node->kind < NODE_LIST;
}

/* Whether the node is absent or null. */
static inline bool node_is_nil(const Node *node) {
    return !node || node->kind == NODE_NULL;
}

static inline Location node_location(const Node *node) {
    return node ? (Location){node->file, node->line} : NOWHERE;
}

static inline Location field_location(const Field *field) {
    return (Location){field->value->file, field->line};
}

/* Returns "a string", "a list" and so on, for messages. */
const char *node_kind_name(const Node *node);

/* Reading. `path` is keys joined by dots, for keys that hold none; "" is the node itself. */
Field *node_field(const Node *map, const char *key);
Node *node_get(const Node *map, const char *key);
Node *node_at(const Node *node, const char *path);
/* Returns a scalar's text; NULL for null and everything else. */
const char *node_text(const Node *node);
/* Returns the text at `path`, or "". */
const char *node_str(const Node *node, const char *path);
/* Whether the boolean true stands at `path`. */
bool node_true(const Node *node, const char *path);
/* The value of an integer in any of its spellings; node_number takes floats too. */
bool node_int(const Node *node, int64_t *value);
bool node_number(const Node *node, double *value);
/* Each returns the children, and an empty list for any other node, so vec_each can take the result. */
const Nodes *node_items(const Node *list);
const Fields *node_fields(const Node *map);

/* Making. Text and keys are borrowed. */
Node *node_new(Arena *arena, NodeKind kind, Location at);
Node *node_new_scalar(Arena *arena, NodeKind kind, const char *text, Location at);
Node *node_new_string(Arena *arena, const char *text, Location at);
/* Returns a deep copy that shares text with the original. */
Node *node_clone(Arena *arena, const Node *node);
/* Returns a deep copy that shares nothing but file names, so it outlives the original's arena. */
Node *node_detach(Arena *arena, const Node *node);

/* Changing. node_set keeps a key's position. */
void node_set(Arena *arena, Node *map, const char *key, Node *value);
/* Sets a string that counts as written where `map` is. */
void node_set_string(Arena *arena, Node *map, const char *key, const char *text);
/* Returns the map under `key`, which replaces whatever else is there. */
Node *node_ensure_map(Arena *arena, Node *map, const char *key);
bool node_remove(Node *map, const char *key);
void node_append(Arena *arena, Node *list, Node *item);

/* Comparing, as JSON values: key order, style and a number's spelling do not count. */
bool node_equal(const Node *a, const Node *b);
Digest node_digest(const Node *node);
/* Whether two trees are equal in order, style and source lines too. */
bool node_identical(const Node *a, const Node *b);
