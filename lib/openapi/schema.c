#include "openapi/schema.h"

#include "openapi/invariants.h"
#include "syntax/format.h"
#include "yaml/scalar.h"

/* The tables use the names above. */
#include "schema/kubernetes/tables.inc"

const SchemaTables builtin_tables = {builtin_pool, builtin_schemas, builtin_members, builtin_constraints,
                                     NULL};

const BuiltinKind *builtin_kind_list(size_t *count) {
    *count = COUNT_OF(builtin_kinds);
    return builtin_kinds;
}

const Schema *builtin_metadata(void) {
    return &builtin_schemas[BUILTIN_METADATA];
}

const Member *schema_member(const SchemaTables *tables, Span members, const char *name) {
    uint32_t low = members.first, high = members.first + members.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        int order = strcmp(name, schema_text(tables, tables->members[middle].name));
        if (order == 0)
            return &tables->members[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

const Schema *schema_element(const SchemaTables *tables, const Schema *schema) {
    return schema ? schema_get(tables, schema->element) : NULL;
}

const Schema *schema_field(const SchemaTables *tables, const Schema *schema, const char *key) {
    const Member *property = schema ? schema_member(tables, schema->properties, key) : NULL;
    return property ? schema_get(tables, property->schema) : schema_element(tables, schema);
}

const Node *schema_default(const SchemaTables *tables, const Schema *schema, Node *storage) {
    if (!schema || !(schema->flags & SCHEMA_DEFAULTED))
        return NULL;
    const char *text = schema_text(tables, schema->default_text);
    NodeKind kind = schema->type == TYPE_STRING ? NODE_STRING : scalar_kind(text, DIALECT_KUSTOMIZE);
    *storage = (Node){.kind = kind, .text = text, .text_len = strlen(text)};
    return storage;
}

const Node *schema_any_default(const SchemaTables *tables, const Schema *schema, Node *storage) {
    if (schema && (schema->flags & SCHEMA_ASSIGNED) && tables->defaults)
        return tables->defaults[schema->default_text];
    return schema_default(tables, schema, storage);
}

bool schema_has_defaults(const SchemaTables *tables, const Schema *schema) {
    if (schema)
        each_member (property, tables, schema->properties)
            if (schema_get(tables, property->schema)->flags & (SCHEMA_DEFAULTED | SCHEMA_ASSIGNED))
                return true;
    return false;
}
