#include "openapi/crd.h"

#include "base/buf.h"
#include "openapi/rules.h"
#include "syntax/format.h"

typedef VEC(Member) Members;
typedef VEC(Constraint) Constraints;

typedef struct {
    Arena *arena;
    Buf pool;
    VEC(Schema) schemas;
    Members members;
    Constraints constraints;
    Nodes defaults;
    bool open; /* below a schema that preserves unknown fields */
} Compiler;

typedef struct {
    const char *word;
    int meaning;
} Keyword;

static const Keyword types[] = {
    {"object", TYPE_OBJECT}, {"array", TYPE_ARRAY},     {"string", TYPE_STRING}, {"integer", TYPE_INTEGER},
    {"number", TYPE_NUMBER}, {"boolean", TYPE_BOOLEAN}, {NULL, TYPE_ANY},
};

static const Keyword flags[] = {
    {"nullable", SCHEMA_NULLABLE},
    {"additionalProperties", SCHEMA_OPEN},
    {"x-kubernetes-preserve-unknown-fields", SCHEMA_PRESERVING},
    {"x-kubernetes-embedded-resource", SCHEMA_RESOURCE},
    {NULL, 0},
};

static const Keyword decoded_formats[] = {
    {"byte", SCHEMA_BYTES},
    {"date", SCHEMA_DATE},
    {"date-time", SCHEMA_DATE_TIME},
    {"duration", SCHEMA_DURATION},
    {NULL, 0},
};

static const Keyword formats[] = {
    {"byte", FORMAT_BASE64},        {"cidr", FORMAT_CIDR},
    {"date", FORMAT_DATE},          {"date-time", FORMAT_DATE_TIME},
    {"datetime", FORMAT_DATE_TIME}, {"ipv4", FORMAT_IPV4},
    {"ipv6", FORMAT_IPV6},          {"uri", FORMAT_URI},
    {"uuid", FORMAT_UUID},          {NULL, -1},
};

static const Keyword bounds[] = {
    {"minimum", CONSTRAINT_MINIMUM},        {"maximum", CONSTRAINT_MAXIMUM},
    {"minLength", CONSTRAINT_MIN_SIZE},     {"maxLength", CONSTRAINT_MAX_SIZE},
    {"minItems", CONSTRAINT_MIN_SIZE},      {"maxItems", CONSTRAINT_MAX_SIZE},
    {"minProperties", CONSTRAINT_MIN_SIZE}, {"maxProperties", CONSTRAINT_MAX_SIZE},
    {"multipleOf", CONSTRAINT_MULTIPLE_OF}, {NULL, -1},
};

static const Keyword branches[] = {
    {"allOf", CONSTRAINT_ALL_OF},
    {"anyOf", CONSTRAINT_ANY_OF},
    {"oneOf", CONSTRAINT_ONE_OF},
    {"not", CONSTRAINT_NONE_OF},
    {NULL, -1},
};

/* The last row of a table holds the meaning of any other word. */
static int meaning_of(const Keyword *keyword, const char *word) {
    while (keyword->word && !str_eq(keyword->word, word))
        keyword++;
    return keyword->meaning;
}

static uint32_t compile(Compiler *compiler, const Node *source);

static uint32_t add_text(Compiler *compiler, const char *text) {
    uint32_t offset = compiler->pool.len;
    buf_add(&compiler->pool, text, strlen(text) + 1);
    return offset;
}

static int compare_names(const void *a, const void *b, void *pool) {
    return strcmp((char *)pool + ((const Member *)a)->name, (char *)pool + ((const Member *)b)->name);
}

static Span add_members(Compiler *compiler, Members *members) {
    Span span = {compiler->members.len, members->len};
    if (members->len)
        qsort_r(members->items, members->len, sizeof(Member), compare_names, compiler->pool.data);
    vec_append(compiler->arena, &compiler->members, members);
    return span;
}

static const char *scalar_text(const Node *node) {
    if (node_is(node, NODE_BOOL))
        return node_true(node, "") ? "true" : "false";
    return node_str(node, "");
}

static Span add_words(Compiler *compiler, const Node *list) {
    Members words = {0};
    vec_each (item, node_items(list))
        vec_push(compiler->arena, &words, (Member){add_text(compiler, scalar_text(item)), 0});
    return add_members(compiler, &words);
}

static Span add_properties(Compiler *compiler, const Node *map) {
    Members properties = {0};
    vec_each (field, node_fields(map))
        vec_push(compiler->arena, &properties,
                 (Member){add_text(compiler, field.key), compile(compiler, field.value)});
    return add_members(compiler, &properties);
}

/* `source` is a list of schemas, or for `not` a single one. */
static Span add_branches(Compiler *compiler, const Node *source) {
    Members members = {0};
    if (node_is(source, NODE_MAP))
        vec_push(compiler->arena, &members, (Member){0, compile(compiler, source)});
    vec_each (item, node_items(source))
        vec_push(compiler->arena, &members, (Member){0, compile(compiler, item)});
    return add_members(compiler, &members);
}

static void read_bound(Compiler *compiler, const Node *source, const Field *field, Constraints *found) {
    Constraint bound = {.kind = meaning_of(bounds, field->key)};
    if (bound.kind == CONSTRAINT_MINIMUM && node_true(source, "exclusiveMinimum"))
        bound.kind = CONSTRAINT_ABOVE;
    if (bound.kind == CONSTRAINT_MAXIMUM && node_true(source, "exclusiveMaximum"))
        bound.kind = CONSTRAINT_BELOW;
    if (node_number(field->value, &bound.number))
        vec_push(compiler->arena, found, bound);
}

static void read_rules(Compiler *compiler, const Node *rules, Constraints *found) {
    vec_each (item, node_items(rules)) {
        const char *rule = node_str(item, "rule");
        Members details = {0};
        for (const char *const *key = WORDS("fieldPath", "messageExpression"); *key; key++)
            if (*node_str(item, *key))
                vec_push(compiler->arena, &details,
                         (Member){add_text(compiler, *key), add_text(compiler, node_str(item, *key))});
        ConstraintKind kind = !reads_old_self(compiler->arena, rule) ? CONSTRAINT_EXPRESSION
                              : node_true(item, "optionalOldSelf")   ? CONSTRAINT_OPTIONAL_TRANSITION
                                                                     : CONSTRAINT_TRANSITION;
        vec_push(compiler->arena, found,
                 (Constraint){.kind = kind,
                              .text = add_text(compiler, rule),
                              .operand = add_text(compiler, node_str(item, "message")),
                              .members = add_members(compiler, &details)});
    }
}

static void read_keyword(Compiler *compiler, const Node *source, const Field *field, Constraints *found) {
    Arena *arena = compiler->arena;
    const char *key = field->key, *text = node_str(field->value, "");
    bool filled = node_items(field->value)->len || node_is(field->value, NODE_MAP);
    if (str_eq(key, "required")) {
        vec_each (item, node_items(field->value))
            vec_push(
                arena, found,
                (Constraint){.kind = CONSTRAINT_REQUIRED, .text = add_text(compiler, scalar_text(item))});
    } else if (str_eq(key, "enum") && node_items(field->value)->len) {
        vec_push(arena, found,
                 (Constraint){.kind = CONSTRAINT_ENUM, .members = add_words(compiler, field->value)});
    } else if (str_eq(key, "pattern")) {
        vec_push(arena, found, (Constraint){.kind = CONSTRAINT_PATTERN, .text = add_text(compiler, text)});
    } else if (str_eq(key, "format") && meaning_of(formats, text) >= 0) {
        vec_push(arena, found, (Constraint){.kind = CONSTRAINT_FORMAT, .operand = meaning_of(formats, text)});
    } else if (str_eq(key, "x-kubernetes-list-type") && (str_eq(text, "map") || str_eq(text, "set"))) {
        Span keys = add_words(compiler, node_get(source, "x-kubernetes-list-map-keys"));
        vec_push(arena, found, (Constraint){.kind = CONSTRAINT_UNIQUE, .members = keys});
    } else if (str_eq(key, "x-kubernetes-validations")) {
        read_rules(compiler, field->value, found);
    } else if (filled && meaning_of(branches, key) >= 0) {
        vec_push(
            arena, found,
            (Constraint){.kind = meaning_of(branches, key), .members = add_branches(compiler, field->value)});
    } else if (meaning_of(bounds, key) >= 0) {
        read_bound(compiler, source, field, found);
    }
}

static SchemaType type_of(const Node *source) {
    if (node_true(source, "x-kubernetes-int-or-string"))
        return TYPE_INT_OR_STRING;
    SchemaType type = meaning_of(types, node_str(source, "type"));
    return type == TYPE_INTEGER && str_eq(node_str(source, "format"), "int32") ? TYPE_INT32 : type;
}

static void read_default(Compiler *compiler, const Node *value, Schema *schema) {
    if (node_text(value)) {
        schema->flags |= SCHEMA_DEFAULTED;
        schema->default_text = add_text(compiler, scalar_text(value));
    } else if (!node_is_nil(value)) {
        schema->flags |= SCHEMA_ASSIGNED;
        schema->default_text = compiler->defaults.len;
        vec_push(compiler->arena, &compiler->defaults, node_detach(compiler->arena, value));
    }
}

static uint32_t compile(Compiler *compiler, const Node *source) {
    Schema schema = {.type = type_of(source)};
    Constraints found = {0};
    bool was_open = compiler->open;
    compiler->open |= node_true(source, "x-kubernetes-preserve-unknown-fields");
    vec_each_ref (field, node_fields(source)) {
        if (node_true(field->value, ""))
            schema.flags |= meaning_of(flags, field->key);
        else
            read_keyword(compiler, source, field, &found);
    }
    for (const char *const *key = WORDS("apiVersion", "kind"); *key && (schema.flags & SCHEMA_RESOURCE);
         key++)
        vec_push(compiler->arena, &found,
                 (Constraint){.kind = CONSTRAINT_REQUIRED, .text = add_text(compiler, *key)});
    const Node *element = node_get(source, schema.type == TYPE_OBJECT ? "additionalProperties" : "items");
    if (node_is(element, NODE_MAP))
        schema.element = compile(compiler, element);
    schema.properties = add_properties(compiler, node_get(source, "properties"));
    /* In these two cases the server drops unknown fields, and does not refuse them. */
    if (!schema.properties.count || compiler->open)
        schema.flags |= SCHEMA_OPEN;
    schema.flags |= meaning_of(decoded_formats, node_str(source, "format"));
    compiler->open = was_open;
    read_default(compiler, node_get(source, "default"), &schema);
    schema.constraints = (Span){compiler->constraints.len, found.len};
    vec_append(compiler->arena, &compiler->constraints, &found);
    vec_push(compiler->arena, &compiler->schemas, schema);
    return compiler->schemas.len - 1;
}

const Schema *crd_compile(Arena *arena, const Node *source, SchemaTables *tables) {
    Compiler compiler = {.arena = arena, .pool = buf_new(arena)};
    add_text(&compiler, "");
    vec_push(arena, &compiler.schemas, (Schema){0});
    vec_push(arena, &compiler.members, (Member){0});
    vec_push(arena, &compiler.constraints, (Constraint){0});
    vec_push(arena, &compiler.defaults, NULL);
    uint32_t root = compile(&compiler, source);
    *tables = (SchemaTables){compiler.pool.data, compiler.schemas.items, compiler.members.items,
                             compiler.constraints.items, compiler.defaults.items};
    return schema_get(tables, root);
}
