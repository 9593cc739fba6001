/* Three passes: what decoding drops or respells, what the server's code adds, and the schema's defaults. */
#include "admission/defaults.h"

#include "admission/native.h"
#include "base/attempt.h"
#include "syntax/quantity.h"

typedef struct {
    Arena *arena;
    const KindSchema *kind;
    bool complete; /* a field that gets no default stays absent */
} Decoding;

static Node *decode(const Decoding *decoding, Node *node, const Schema *schema, const char *key);

/* Keeps the place and the marks of what it replaces. */
static Node *in_place_of(const Node *old, Node *node) {
    node->file = old->file;
    node->line = old->line;
    node->marks |= old->marks;
    return node;
}

static Node *respelt_quantity(Arena *arena, Node *node) {
    double number;
    if (!node_text(node) || (node->marks & NODE_UNKNOWN) || !quantity_of(node, &number))
        return node;
    const char *text = quantity_canonical(
        arena, node->kind == NODE_STRING ? node->text : str_format(arena, "%.15g", number));
    return in_place_of(node, text ? node_new_string(arena, text, NOWHERE) : unknown_node(arena));
}

static bool is_zero_scalar(const Node *node) {
    int64_t integer;
    if (node->kind == NODE_BOOL)
        return !node_true(node, "");
    return node->kind == NODE_STRING ? !node->text_len : node_int(node, &integer) && integer == 0;
}

/* A struct's field as Go writes it out again; NULL if it does not. */
static Node *after_go(const Decoding *decoding, Node *value, const Schema *schema, const char *parent,
                      const char *key) {
    if (value->marks & (NODE_UNKNOWN | NODE_OPEN))
        return value;
    bool is_empty = value->kind == NODE_LIST ? !value->list.len
                                             : value->kind == NODE_MAP && !value->map.len && schema->element;
    if (!is_empty && !is_zero_scalar(value))
        return value;
    ZeroFate fate = !decoding->complete ? ZERO_IS_UNKNOWN
                    : is_empty          ? ZERO_IS_DROPPED
                                        : native_zero_fate(parent, key);
    return fate == ZERO_IS_KEPT      ? value
           : fate == ZERO_IS_DROPPED ? NULL
                                     : in_place_of(value, unknown_node(decoding->arena));
}

/* NULL if the field is dropped. */
static Node *decode_field(const Decoding *decoding, const Field *field, const Schema *schema,
                          const char *parent) {
    const KindSchema *kind = decoding->kind;
    const Schema *inner = schema_field(&kind->tables, schema, field->key);
    if (field->value->kind == NODE_NULL && !(field->value->marks & NODE_UNKNOWN)) {
        bool in_go_map = kind->native && schema->element;
        return in_go_map                                   ? unknown_node(decoding->arena)
               : inner && (inner->flags & SCHEMA_NULLABLE) ? field->value
                                                           : NULL;
    }
    if (!inner) {
        bool stays = schema->flags & (kind->from_crd ? SCHEMA_PRESERVING : SCHEMA_OPEN);
        return stays ? field->value : in_place_of(field->value, unknown_node(decoding->arena));
    }
    Node *value = decode(decoding, field->value, inner, field->key);
    return kind->native && !schema->element ? after_go(decoding, value, inner, parent, field->key) : value;
}

static bool is_head(const char *key) {
    return words_contain(WORDS("apiVersion", "kind", "metadata"), key);
}

/* `key` is the one under which the node stands, or "" at the top. */
static Node *decode(const Decoding *decoding, Node *node, const Schema *schema, const char *key) {
    attempt_steps(1);
    if (!schema)
        return node;
    if (schema->type == TYPE_QUANTITY && decoding->kind->native)
        return respelt_quantity(decoding->arena, node);
    if (node->kind == NODE_LIST)
        vec_each_ref (item, &node->list)
            *item = decode(decoding, *item, schema_element(&decoding->kind->tables, schema), key);
    if (node->kind != NODE_MAP)
        return node;
    size_t kept = 0;
    vec_each (field, &node->map) {
        if (!is_head(field.key) || (*key && !(schema->flags & SCHEMA_RESOURCE)))
            field.value = decode_field(decoding, &field, schema, key);
        if (field.value)
            node->map.items[kept++] = field;
    }
    node->map.len = kept;
    return node;
}

/* Kubernetes' schemas give a zero as the default of fields that it writes out, and of some that it omits. */
static Node *default_for(const Decoding *decoding, const Schema *schema) {
    Node storage;
    const Node *value = schema_any_default(&decoding->kind->tables, schema, &storage);
    if (!value || (decoding->kind->native && is_zero_scalar(value)))
        return unknown_node(decoding->arena);
    return node_clone(decoding->arena, value);
}

static void add_schema_defaults(const Decoding *decoding, Node *node, const Schema *schema, const char *key) {
    const SchemaTables *tables = &decoding->kind->tables;
    vec_each (item, node_items(node))
        add_schema_defaults(decoding, item, schema_element(tables, schema), key);
    if (!node_is(node, NODE_MAP))
        return;
    if (!decoding->complete && !(schema && schema->element))
        node->marks |= NODE_OPEN;
    if (schema && !(node->marks & NODE_OPEN)) {
        attempt_steps(schema->properties.count);
        each_member (property, tables, schema->properties) {
            const char *name = schema_text(tables, property->name);
            const Schema *inner = schema_get(tables, property->schema);
            if ((inner->flags & (SCHEMA_DEFAULTED | SCHEMA_ASSIGNED)) && !node_get(node, name) &&
                !(decoding->kind->native && native_default_is_implied(key, name)))
                node_set(decoding->arena, node, name, default_for(decoding, inner));
        }
    }
    vec_each (field, &node->map)
        if (*key || !is_head(field.key))
            add_schema_defaults(decoding, field.value, schema_field(tables, schema, field.key), field.key);
}

static void complete_metadata(Arena *arena, Identity id, bool is_live, Node *manifest) {
    Node *metadata = node_ensure_map(arena, manifest, "metadata");
    KindSchema of_metadata = {.tables = builtin_tables, .native = true};
    decode(&(Decoding){arena, &of_metadata, true}, metadata, builtin_metadata(), "metadata");
    if (*id.namespace && !node_get(metadata, "namespace"))
        node_set_string(arena, metadata, "namespace", id.namespace);
    if (!*id.namespace)
        node_remove(metadata, "namespace");
    const char *const *assigned =
        WORDS("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields");
    for (; *assigned; assigned++)
        node_set(arena, metadata, *assigned, unknown_node(arena));
    if (is_live)
        node_set(arena, metadata, "finalizers", unknown_node(arena));
}

void admission_apply_defaults(Arena *arena, const KindSchema *kind, Identity id, bool is_live,
                              Node *manifest) {
    Decoding decoding = {arena, kind,
                         kind->native ? native_is_known(id, node_str(manifest, "apiVersion"))
                                      : kind->schema != NULL};
    if (node_at(manifest, "sops.mac"))
        node_remove(manifest, "sops");
    complete_metadata(arena, id, is_live, manifest);
    decode(&decoding, manifest, kind->schema, "");
    if (identity_is(id, "", "Secret") && node_get(manifest, "stringData"))
        admission_open_unknown(arena, manifest, "data");
    if (kind->native)
        native_complete(arena, id, is_live, manifest);
    add_schema_defaults(&decoding, manifest, kind->schema, "");
    if (!kind->schema || schema_field(&kind->tables, kind->schema, "status"))
        node_set(arena, manifest, "status", unknown_node(arena));
}

void admission_open_unknown(Arena *arena, Node *parent, const char *key) {
    const Node *old = node_get(parent, key);
    if (old ? !(old->marks & NODE_UNKNOWN) && !node_is(old, NODE_STRING) : !is_open(parent))
        return;
    Node *map = node_new(arena, NODE_MAP, NOWHERE);
    map->marks = NODE_OPEN;
    node_set(arena, parent, key, map);
}
