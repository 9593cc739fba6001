/* Schemas, as flat tables that refer to each other by index and share one pool of text.
 *
 * With no pointers in them, the compiled-in tables need neither parsing nor relocation when a
 * program starts. A CustomResourceDefinition is compiled to the same form (openapi/crd.h). */
#pragma once

#include "model/fleet.h"

typedef enum {
    TYPE_ANY,
    TYPE_OBJECT,
    TYPE_ARRAY,
    TYPE_STRING,
    TYPE_INTEGER,
    TYPE_INT32,
    TYPE_NUMBER,
    TYPE_BOOLEAN,
    TYPE_INT_OR_STRING,
    TYPE_QUANTITY,
} SchemaType;

enum {
    SCHEMA_NULLABLE = 1 << 0,
    SCHEMA_OPEN = 1 << 1,       /* fields that it does not list are allowed */
    SCHEMA_FROZEN = 1 << 2,     /* no later release will add a field */
    SCHEMA_RESOURCE = 1 << 3,   /* a whole object, with apiVersion, kind and metadata */
    SCHEMA_DEFAULTED = 1 << 4,  /* if absent, the value is `default_text` */
    SCHEMA_ASSIGNED = 1 << 5,   /* if absent, it gets a list or a map, or a value that the server picks */
    SCHEMA_EXTENSIBLE = 1 << 6, /* installers add values to its enum */
    SCHEMA_PRESERVING = 1 << 7, /* fields that it does not list are stored too */
    /* To CEL, a string with one of these four formats is no string. */
    SCHEMA_BYTES = 1 << 8,
    SCHEMA_DATE = 1 << 9,
    SCHEMA_DATE_TIME = 1 << 10,
    SCHEMA_DURATION = 1 << 11,
};

typedef struct {
    uint32_t first, count;
} Span;

/* A property has both a name and a schema. An enum's value has only a name, and a branch only a schema.
 * A rule's messageExpression or fieldPath has a text in the place of the schema. */
typedef struct {
    uint32_t name, schema;
} Member;

typedef enum {
    CONSTRAINT_REQUIRED,     /* the field `text` is set */
    CONSTRAINT_FORBIDDEN,    /* it is not */
    CONSTRAINT_AT_LEAST_ONE, /* of the fields `members`, which are sorted, is set */
    CONSTRAINT_AT_MOST_ONE,
    CONSTRAINT_ENUM,    /* the value is one of `members`, which are sorted */
    CONSTRAINT_MINIMUM, /* this and the next six compare with `number` */
    CONSTRAINT_MAXIMUM,
    CONSTRAINT_ABOVE,
    CONSTRAINT_BELOW,
    CONSTRAINT_MULTIPLE_OF,
    CONSTRAINT_MIN_SIZE,
    CONSTRAINT_MAX_SIZE,
    CONSTRAINT_PATTERN,    /* a string matches `text` */
    CONSTRAINT_FORMAT,     /* a string has the Format `operand` */
    CONSTRAINT_KEY_FORMAT, /* each key of a map has */
    CONSTRAINT_UNIQUE,     /* a list's entries differ, in the fields `members` if there are any */
    CONSTRAINT_ALL_OF,     /* this and the next three count the schemas of `members` that fit */
    CONSTRAINT_ANY_OF,
    CONSTRAINT_ONE_OF,
    CONSTRAINT_NONE_OF,
    CONSTRAINT_WHEN,       /* the schema `operand` fits, if the field `text` is set (to one of `members`) */
    CONSTRAINT_UNLESS,     /* it fits, if the field is not */
    CONSTRAINT_INVARIANT,  /* the Invariant `operand` holds */
    CONSTRAINT_EXPRESSION, /* the CEL rule `text` holds; the text `operand` is its message */
    CONSTRAINT_TRANSITION, /* the same, for a rule that reads oldSelf */
    CONSTRAINT_OPTIONAL_TRANSITION, /* the same, where oldSelf is an optional */
} ConstraintKind;

typedef struct {
    uint8_t kind;
    uint32_t text, operand;
    Span members;
    double number;
} Constraint;

typedef struct {
    uint8_t type;
    uint16_t flags;
    uint32_t default_text; /* under SCHEMA_ASSIGNED, a position in `defaults`, or 0 */
    uint32_t element;      /* of a list's entries or a map's values */
    Span properties;       /* members, sorted by name */
    Span constraints;
} Schema;

/* Text 0 is "", and schema 0 stands for none. */
typedef struct {
    const char *pool;
    const Schema *schemas;
    const Member *members;
    const Constraint *constraints;
    Node *const *defaults; /* a CRD's defaults that are lists or maps */
} SchemaTables;

static inline const char *schema_text(const SchemaTables *tables, uint32_t text) {
    return tables->pool + text;
}

static inline const Schema *schema_get(const SchemaTables *tables, uint32_t index) {
    return index ? &tables->schemas[index] : NULL;
}

static inline bool schema_is_decoded(const Schema *schema) {
    return schema && (schema->flags & (SCHEMA_BYTES | SCHEMA_DATE | SCHEMA_DATE_TIME | SCHEMA_DURATION));
}

#define each_member(member, tables, span)                                                                    \
    for (const Member *member = (tables)->members + (span).first;                                            \
         member < (tables)->members + (span).first + (span).count; member++)

#define each_constraint(constraint, tables, schema)                                                          \
    for (const Constraint *constraint = (tables)->constraints + (schema)->constraints.first;                 \
         constraint < (tables)->constraints + (schema)->constraints.first + (schema)->constraints.count;     \
         constraint++)

/* Searches sorted members; NULL if absent. */
const Member *schema_member(const SchemaTables *tables, Span members, const char *name);
/* The next three accept NULL, and are NULL where the schema says nothing. */
const Schema *schema_element(const SchemaTables *tables, const Schema *schema);
/* The schema of a property, or else of a map's values. */
const Schema *schema_field(const SchemaTables *tables, const Schema *schema, const char *key);
/* Fills `storage` with a scalar default, and returns it. */
const Node *schema_default(const SchemaTables *tables, const Schema *schema, Node *storage);
/* The same, or a default that is a list or a map. */
const Node *schema_any_default(const SchemaTables *tables, const Schema *schema, Node *storage);
/* Whether the server may add fields to a map of this schema, which may be NULL. */
bool schema_has_defaults(const SchemaTables *tables, const Schema *schema);

/* One version of a kind, as one release of Kubernetes or Flux defines it. */
typedef struct {
    uint32_t group, kind, version; /* texts */
    uint32_t schema, name_schema;
    Version release;
    bool namespaced;
} BuiltinKind;

extern const SchemaTables builtin_tables;

/* Sorted by group, kind, version and release. */
const BuiltinKind *builtin_kind_list(size_t *count);
/* The schema of any object's own metadata. */
const Schema *builtin_metadata(void);
