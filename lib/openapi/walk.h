/* What the parts of the validator share: where in an object they are, and how they complain.
 *
 * A walk allocates only to describe a problem, or to grow the Scratch that all walks reuse. */
#pragma once

#include "base/regex.h"
#include "openapi/problem.h"
#include "openapi/schema.h"

/* A value and the way to it. Places live on the stack. */
typedef struct SchemaPlace SchemaPlace;
struct SchemaPlace {
    const SchemaPlace *parent;
    const char *key; /* NULL in a list, where `index` counts, and at the root */
    size_t index;
    const Node *node;     /* NULL if absent */
    const Schema *schema; /* may be NULL */
    Location at;
};

enum { KEY_PARTS = 4 };

/* What tells a list's entry from the others. Unused parts are NULL. */
typedef struct {
    const char *parts[KEY_PARTS];
    size_t index;
} EntryKey;

/* What walks reuse, one after another. It starts as {.arena = ...}. */
typedef struct {
    Arena *arena;
    Map patterns;                      /* of Regex; NULL for one that does not compile */
    Map programs;                      /* of CelProgram, likewise */
    size_t rules_run, rules_undecided; /* CEL rules, over all walks */
    VEC(EntryKey) keys;
} Scratch;

/* How the schema in use relates to the cluster's own. */
typedef enum { SCHEMA_IS_CURRENT, SCHEMA_MAY_BE_OLDER, SCHEMA_IS_OLDER } SchemaAge;

typedef struct {
    Arena *arena;
    Scratch *scratch;
    SchemaProblems *problems;
    const SchemaTables *tables;
    SchemaAge age;
    const char *age_doubt;       /* for what only a newer schema might allow */
    const char *additions_doubt; /* set if others may add fields before the object is validated */
    bool creates;                /* git held no such object before */
    bool native;                 /* Kubernetes' own kinds, to which "", 0 and [] are the same as absent */
    bool variables;              /* ${NAME} stands for a value that git does not know */
    bool ignores_status;         /* the server does not store the status that is applied */
    bool encrypted;              /* a Secret's data may be ciphertext in any form */
    bool secret;                 /* values may not be shown */

    /* The WHEN or UNLESS being applied, for messages. */
    const Constraint *condition;
    /* While trying whether a branch fits, problems are only counted. */
    bool trying;
    size_t failures, undecided;
} SchemaWalk;

SchemaPlace place_of_field(const SchemaWalk *walk, const SchemaPlace *parent, const Field *field);
SchemaPlace place_of_item(const SchemaWalk *walk, const SchemaPlace *parent, size_t index);
/* `key` is taken as it is, and `path` as keys joined by dots. */
SchemaPlace place_of_key(const SchemaWalk *walk, const SchemaPlace *parent, const char *key);
SchemaPlace place_at(const SchemaWalk *walk, const SchemaPlace *parent, const char *path);
/* "spec.ports[0].port" */
char *place_path(Arena *arena, const SchemaPlace *place);

/* A string, or a date, which JSON has only as a string. */
static inline bool is_string(const Node *node) {
    return node_is(node, NODE_STRING) || node_is(node, NODE_TIMESTAMP);
}

/* Whether a list or map may hold more than git shows. */
static inline bool is_open(const Node *node) {
    return node && node->marks & NODE_OPEN;
}

/* Whether git does not know the value: it holds a variable, or is encrypted. */
bool text_is_opaque(const SchemaWalk *walk, const char *text);
bool is_opaque(const SchemaWalk *walk, const Node *node);
/* The same for anything in the tree, keys too. */
bool holds_opaque(const SchemaWalk *walk, const Node *node);
/* Whether git does not know which keys a map has. */
bool has_opaque_keys(const SchemaWalk *walk, const Node *map);
/* Absent or null; for a native kind, also an empty string, list or map of values. */
bool is_unset(const SchemaWalk *walk, const SchemaPlace *place);
/* Unset; for a native kind, also 0 or false. */
bool is_zero(const SchemaWalk *walk, const SchemaPlace *place);
/* A string's characters, or the entries of a list or map; false for anything else. */
bool value_size(const Node *node, size_t *size);
/* A scalar, quoted and cut short, or "its value" where it may not be shown. */
const char *shown(const SchemaWalk *walk, const Node *node);
/* "a, b or c" from the members' names. */
const char *member_names(const SchemaWalk *walk, Span members);
/* NULL if the pattern does not compile. */
const Regex *walk_pattern(SchemaWalk *walk, const char *pattern);

void keys_clear(Scratch *scratch);
/* Adds a key of one part. */
void keys_add(Scratch *scratch, const char *text);
/* Sorts the scratch keys, with equal ones in the order of their indices. */
void keys_sort(Scratch *scratch);
bool keys_equal(const EntryKey *a, const EntryKey *b);
/* Searches sorted keys of one part. */
bool keys_contain(const Scratch *scratch, const char *text);

/* Records that the value at `place` "is required", say. The texts are made only if they are
 * wanted. The result is the problem, or NULL while trying a branch or past the most that one
 * object may have. */
#define complain_as(walk, cause, place, fix, ...)                                                            \
    (walk_wants_problem(walk) ? walk_add_problem((walk), (cause), (place), (fix), __VA_ARGS__) : NULL)
#define complain(walk, place, fix, ...) ((void)complain_as(walk, CAUSE_VALUE, place, fix, __VA_ARGS__))
#define complain_missing(walk, place)                                                                        \
    ((void)complain_as(walk, CAUSE_MISSING, place, str_format((walk)->arena, "set %s", (place)->key),        \
                       "is required"))

/* A walk that only counts, from zero. */
SchemaWalk walk_trial(const SchemaWalk *walk);
bool walk_wants_problem(SchemaWalk *walk);
SchemaProblem *walk_add_problem(SchemaWalk *walk, Cause cause, const SchemaPlace *place, const char *fix,
                                const char *format, ...) PRINTF_LIKE(5, 6);
