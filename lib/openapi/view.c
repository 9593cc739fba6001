/* A value's `schema` is NULL below a field whose content is preserved as it is written. */
#include "openapi/view.h"

#include "base/attempt.h"
#include "base/buf.h"

/* Stands for an object's metadata, of which a rule sees only the name and generateName. */
static const Schema metadata_schema = {.type = TYPE_OBJECT};

static const SchemaView *view_of(CelValue value) {
    return (const SchemaView *)value.view;
}

static CelValue decoded(Arena *arena, CelValue string, const Schema *schema) {
    const char *text = string.text.data;
    CelValue value = {.kind = CEL_BYTES};
    attempt_steps(string.text.len);
    bool valid =
        schema->flags & SCHEMA_BYTES      ? base64_decode(arena, text, &value.text) && !strpbrk(text, "+/")
        : schema->flags & SCHEMA_DURATION ? cel_read_duration(text, &value)
        : schema->flags & SCHEMA_DATE ? cel_read_timestamp(str_format(arena, "%sT00:00:00Z", text), &value)
                                      : cel_read_timestamp(text, &value);
    /* The API server knows more spellings, such as "3 days", and reads bytes in base64's alphabet for URLs.
     */
    if (!valid)
        value = (CelValue){.kind = CEL_UNKNOWN, .present = true};
    value.secret = string.secret;
    return value;
}

static bool has_kind(SchemaType type, CelKind kind) {
    switch (type) {
    case TYPE_OBJECT:
        return kind == CEL_MAP;
    case TYPE_ARRAY:
        return kind == CEL_LIST;
    case TYPE_STRING:
        return kind == CEL_STRING;
    case TYPE_INTEGER:
    case TYPE_INT32:
        return kind == CEL_INT;
    case TYPE_NUMBER:
        return kind == CEL_DOUBLE;
    case TYPE_BOOLEAN:
        return kind == CEL_BOOL;
    case TYPE_INT_OR_STRING:
    case TYPE_QUANTITY:
        return kind == CEL_INT || kind == CEL_STRING;
    default:
        return true;
    }
}

static const Constraint *uniqueness_of(const SchemaTables *tables, const Schema *schema) {
    each_constraint (constraint, tables, schema)
        if (constraint->kind == CONSTRAINT_UNIQUE)
            return constraint;
    return NULL;
}

static CelValue typed(Arena *arena, const SchemaView *view, const Node *node, const Schema *schema) {
    CelValue value = cel_node(&view->cel, node);
    if (!schema || value.kind == CEL_UNKNOWN || (value.kind == CEL_NULL && (schema->flags & SCHEMA_NULLABLE)))
        return value;
    if (schema->type == TYPE_NUMBER && value.kind == CEL_INT)
        value = (CelValue){.kind = CEL_DOUBLE, .secret = value.secret, .number = (double)value.integer};
    if (!has_kind(schema->type, value.kind))
        return cel_unknown();
    if (value.kind == CEL_STRING && schema->type == TYPE_STRING && schema_is_decoded(schema))
        return decoded(arena, value, schema);
    if (value.kind == CEL_MAP || value.kind == CEL_LIST)
        value.schema = schema->type == TYPE_ANY && !schema->properties.count ? NULL : schema;
    const Constraint *unique = value.kind == CEL_LIST ? uniqueness_of(view->walk->tables, schema) : NULL;
    if (unique)
        value.list_type = unique->members.count ? CEL_LIST_KEYED : CEL_LIST_SET;
    return value;
}

/* The value of a field or an entry that is written as `node`, or not at all. */
static CelValue defaulted(Arena *arena, const SchemaView *view, const Node *node, const Schema *schema) {
    Node storage;
    if (!schema || !node_is_nil(node) || (node && (schema->flags & SCHEMA_NULLABLE)))
        return node ? typed(arena, view, node, schema) : cel_absent();
    const Node *fallback = schema_any_default(view->walk->tables, schema, &storage);
    if (fallback)
        return typed(arena, view, fallback, schema);
    return node || (schema->flags & SCHEMA_ASSIGNED) ? cel_unknown() : cel_absent();
}

/* The name that an expression writes as `key`. */
static const char *unescaped(Arena *arena, const char *key) {
    static const char *const escapes[][2] = {
        {"__dot__", "."}, {"__dash__", "-"}, {"__slash__", "/"}, {"__underscores__", "__"}};
    Buf out = buf_new(arena);
    size_t len = strlen(key);
    while (*key) {
        size_t i = 0;
        while (i < COUNT_OF(escapes) && !str_starts(key, escapes[i][0]))
            i++;
        if (i < COUNT_OF(escapes))
            buf_add_str(&out, escapes[i][1]);
        else
            buf_add_char(&out, *key);
        key += i < COUNT_OF(escapes) ? strlen(escapes[i][0]) : 1;
    }
    /* A reserved word is written between two pairs of underscores. */
    bool reserved = out.len == len && len > 4 && str_starts(out.data, "__") && str_ends(out.data, "__");
    return reserved ? str_copy_n(arena, out.data + 2, len - 4) : out.data;
}

static bool is_required(const SchemaTables *tables, const Schema *schema, const char *key) {
    each_constraint (constraint, tables, schema)
        if (constraint->kind == CONSTRAINT_REQUIRED && str_eq(schema_text(tables, constraint->text), key))
            return true;
    return false;
}

static bool is_root(CelValue map) {
    return !view_of(map)->place->parent && map.schema == view_of(map)->place->schema;
}

static bool is_resource(CelValue map) {
    const Schema *schema = map.schema;
    return schema && (is_root(map) || (schema->flags & SCHEMA_RESOURCE));
}

/* A field that the schema does not list. The server drops it, or refuses it, unless it is preserved. It
 * then compares such a field only with one of the same name, so that an absent one decides nothing. */
static CelValue unlisted(CelValue map, const Node *node) {
    const Schema *schema = map.schema;
    return node && (schema->flags & SCHEMA_PRESERVING) ? cel_node(map.view, node) : cel_unknown();
}

static CelValue known_field(Arena *arena, CelValue map, const char *key) {
    const SchemaView *view = view_of(map);
    const SchemaTables *tables = view->walk->tables;
    const Schema *schema = map.schema;
    if (schema && schema->properties.count && strstr(key, "__") &&
        !schema_member(tables, schema->properties, key))
        key = unescaped(arena, key);
    const Node *node = node_get(map.node, key);
    if (schema == &metadata_schema)
        return words_contain(WORDS("name", "generateName"), key) ? defaulted(arena, view, node, NULL)
                                                                 : cel_unknown();
    /* The status of an object is in the cluster, not in git. */
    if (schema && is_root(map) && str_eq(key, "status"))
        return cel_unknown();
    if (is_resource(map) && words_contain(WORDS("apiVersion", "kind", "metadata"), key))
        return defaulted(arena, view, node, str_eq(key, "metadata") ? &metadata_schema : NULL);
    const Schema *inner = schema_field(tables, schema, key);
    if (!schema || (!node && inner && inner == schema_element(tables, schema)))
        return defaulted(arena, view, node, NULL);
    if (!inner)
        return unlisted(map, node);
    CelValue value = defaulted(arena, view, node, inner);
    if (value.kind == CEL_NULL && schema->properties.count)
        return cel_absent();
    return value.kind == CEL_ABSENT && is_required(tables, schema, key) ? cel_unknown() : value;
}

static CelValue field(Arena *arena, CelValue map, const char *key) {
    const SchemaView *view = view_of(map);
    CelValue value = known_field(arena, map, key);
    bool may_be_set = value.kind == CEL_ABSENT && (view->additions || has_opaque_keys(view->walk, map.node));
    return may_be_set ? cel_unknown() : value;
}

static CelValue item(Arena *arena, CelValue list, size_t index) {
    const SchemaView *view = view_of(list);
    return defaulted(arena, view, list.node->list.items[index],
                     schema_element(view->walk->tables, list.schema));
}

static bool keys(Arena *arena, CelValue map, Strings *names) {
    const SchemaTables *tables = view_of(map)->walk->tables;
    const Schema *schema = map.schema;
    bool exact = !view_of(map)->additions && !is_resource(map) && schema != &metadata_schema;
    vec_each_ref (entry, &map.node->map) {
        vec_push(arena, names, entry->key);
        if (schema && schema_field(tables, schema, entry->key))
            exact &= !node_is_nil(entry->value) && !is_opaque(view_of(map)->walk, entry->value);
        else if (schema)
            exact &= (schema->flags & SCHEMA_PRESERVING) != 0;
    }
    if (!schema)
        return exact;
    attempt_steps(schema->properties.count);
    each_member (property, tables, schema->properties) {
        const char *name = schema_text(tables, property->name);
        const Schema *inner = schema_get(tables, property->schema);
        Node storage;
        if (!(inner->flags & (SCHEMA_DEFAULTED | SCHEMA_ASSIGNED)) || node_get(map.node, name))
            continue;
        vec_push(arena, names, name);
        exact &= schema_any_default(tables, inner, &storage) != NULL;
    }
    return exact;
}

static Strings list_keys(Arena *arena, CelValue list) {
    const SchemaTables *tables = view_of(list)->walk->tables;
    const Constraint *unique = uniqueness_of(tables, list.schema);
    Strings names = {0};
    if (unique)
        each_member (member, tables, unique->members)
            vec_push(arena, &names, schema_text(tables, member->name));
    return names;
}

static bool is_unknown(const CelView *view, const char *text) {
    return text_is_opaque(((const SchemaView *)view)->walk, text);
}

static bool is_secret(const CelView *view, const Node *node __attribute__((unused))) {
    return ((const SchemaView *)view)->walk->secret;
}

SchemaView schema_view(const SchemaWalk *walk, const SchemaPlace *place, bool additions) {
    return (SchemaView){{is_unknown, is_secret, NULL, field, item, keys, list_keys}, walk, place, additions};
}

CelValue schema_view_value(Arena *arena, const SchemaView *view, const Node *node) {
    return typed(arena, view, node, view->place->schema);
}
