#include "openapi/structure.h"

#include <math.h>
#include <stdio.h>

#include "base/attempt.h"
#include "openapi/unknown.h"
#include "syntax/quantity.h"

enum { STEPS_PER_VALUE = 4 };

static const char *const type_names[] = {
    [TYPE_OBJECT] = "a map",           [TYPE_ARRAY] = "a list",
    [TYPE_STRING] = "a string",        [TYPE_INTEGER] = "an integer",
    [TYPE_INT32] = "a 32-bit integer", [TYPE_NUMBER] = "a number",
    [TYPE_BOOLEAN] = "true or false",  [TYPE_INT_OR_STRING] = "an integer or a string",
    [TYPE_QUANTITY] = "a quantity",
};

/* 2.0 reaches the API server as 2. */
static bool is_integer(const Node *node, double limit) {
    double number;
    return node_number(node, &number) && number == floor(number) && fabs(number + 0.5) <= limit;
}

static bool has_type(const Node *node, SchemaType type) {
    double number;
    switch (type) {
    case TYPE_OBJECT:
        return node_is(node, NODE_MAP);
    case TYPE_ARRAY:
        return node_is(node, NODE_LIST);
    case TYPE_STRING:
        return is_string(node);
    case TYPE_INTEGER:
        return is_integer(node, 0x1p63);
    case TYPE_INT32:
        return is_integer(node, 0x1p31);
    case TYPE_NUMBER:
        return node_number(node, &number);
    case TYPE_BOOLEAN:
        return node_is(node, NODE_BOOL);
    case TYPE_INT_OR_STRING:
        return is_string(node) || is_integer(node, 0x1p63);
    case TYPE_QUANTITY:
        return quantity_of(node, &number);
    case TYPE_ANY:
        break;
    }
    return true;
}

static const char *type_fix(const SchemaWalk *walk, const Node *node, SchemaType type) {
    if (type == TYPE_QUANTITY)
        return "write a number with a unit such as m, k, M, G, Ki, Mi or Gi: 250m, 1.5Gi";
    if (type == TYPE_ARRAY)
        return "write it as a list, with '- ' before each entry";
    bool quoted = is_string(node) && type != TYPE_OBJECT;
    return str_format(walk->arena, "write %s%s", type_names[type], quoted ? ", without quotes" : "");
}

static void complain_of_type(SchemaWalk *walk, const SchemaPlace *place, SchemaType type) {
    const Node *node = place->node;
    if (type == TYPE_STRING && node_text(node))
        (void)complain_as(walk, CAUSE_UNQUOTED, place, "put the value in quotes", "must be a string, not %s",
                          node_kind_name(node));
    else
        (void)complain_as(walk, CAUSE_TYPE, place, type_fix(walk, node, type), "must be %s, not %s",
                          type_names[type], walk->secret ? node_kind_name(node) : shown(walk, node));
}

/* The fields that every object has, which its schema need not list. */
static bool is_resource_field(const SchemaWalk *walk, const SchemaPlace *place, const char *key) {
    if (place->parent)
        return (place->schema->flags & SCHEMA_RESOURCE) &&
               words_contain(WORDS("apiVersion", "kind", "metadata"), key);
    return words_contain(WORDS("apiVersion", "kind", "metadata", "sops"), key) ||
           (walk->ignores_status && str_eq(key, "status"));
}

static void check_own_fields(SchemaWalk *walk, const SchemaPlace *place) {
    const Schema *schema = place->schema;
    vec_each_ref (field, &place->node->map) {
        if (is_resource_field(walk, place, field->key))
            continue;
        SchemaPlace child = place_of_field(walk, place, field);
        if (child.schema)
            check_value(walk, &child, child.schema);
        else if (!(schema->flags & SCHEMA_OPEN) && !text_is_opaque(walk, field->key))
            complain_of_unknown_field(walk, &child);
    }
}

/* Branches see the object after defaults were filled in. */
static void check_branch_fields(SchemaWalk *walk, const SchemaPlace *place, const Schema *branch) {
    each_member (property, walk->tables, branch->properties) {
        SchemaPlace child = place_of_key(walk, place, schema_text(walk->tables, property->name));
        const Schema *applied = schema_get(walk->tables, property->schema);
        if (is_unset(walk, &child))
            check_default(walk, &child, applied);
        else
            check_value(walk, &child, applied);
    }
}

bool check_default(SchemaWalk *walk, const SchemaPlace *place, const Schema *applied) {
    Node storage;
    SchemaPlace filled = *place;
    filled.node = schema_default(walk->tables, place->schema, &storage);
    if (place->schema && (place->schema->flags & SCHEMA_ASSIGNED) && !walk->native) {
        walk->undecided++;
        return true;
    }
    if (is_zero(walk, &filled))
        return false;
    check_value(walk, &filled, applied);
    return true;
}

/* Unlike other writes, server-side apply does not drop the nulls of a custom kind. */
static void check_custom_null(SchemaWalk *walk, const SchemaPlace *place) {
    const Schema *schema = place->schema;
    if (schema->type == TYPE_ANY || (schema->flags & (SCHEMA_NULLABLE | SCHEMA_DEFAULTED | SCHEMA_ASSIGNED)))
        return;
    SchemaProblem *problem = complain_as(walk, CAUSE_TYPE, place, "give it a value, or remove it",
                                         "must be %s, not null", type_names[schema->type]);
    if (problem && place->key && schema_has_defaults(walk->tables, schema))
        problem->doubt = "An object that exists may take it, but a new one would be refused.";
}

/* To a native kind a null field is absent, and a null entry of a list is an empty one. */
static void check_null(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace empty = *place;
    Node map = {.kind = NODE_MAP}, string = {.kind = NODE_STRING, .text = ""};
    empty.node = place->schema->type == TYPE_OBJECT ? &map : &string;
    if (!walk->native)
        check_custom_null(walk, place);
    else if (!place->key && has_type(empty.node, place->schema->type))
        check_constraints(walk, &empty, place->schema);
}

/* The API server cuts a native kind's number down to 32 bits, and judges what is left. */
static void check_overflow(SchemaWalk *walk, const SchemaPlace *place, int64_t value) {
    char digits[sizeof "-2147483648"];
    snprintf(digits, sizeof digits, "%d", (int32_t)value);
    SchemaPlace cut = *place;
    cut.node = &(Node){.kind = NODE_INT, .text = digits, .text_len = strlen(digits)};
    SchemaWalk trial = walk_trial(walk);
    check_constraints(&trial, &cut, place->schema);
    SchemaProblem *problem =
        complain_as(walk, CAUSE_VALUE, place, "use a number up to 2147483647", "is too large");
    if (problem && !trial.failures)
        problem->doubt = str_format(walk->arena, "The API server may take it for %s.", digits);
}

void check_value(SchemaWalk *walk, const SchemaPlace *place, const Schema *applied) {
    const Node *node = place->node;
    attempt_steps(STEPS_PER_VALUE);
    if (node_is_nil(node)) {
        if (applied == place->schema)
            check_null(walk, place);
        return;
    }
    if (is_opaque(walk, node)) {
        walk->undecided++;
        return;
    }
    if (!has_type(node, applied->type)) {
        int64_t value;
        if (walk->native && applied->type == TYPE_INT32 && node_int(node, &value))
            check_overflow(walk, place, value);
        else
            complain_of_type(walk, place, applied->type);
        return;
    }
    if (node->kind == NODE_MAP && applied == place->schema)
        check_own_fields(walk, place);
    else if (node->kind == NODE_MAP)
        check_branch_fields(walk, place, applied);
    for (size_t i = 0; applied->element && i < node_items(node)->len; i++) {
        SchemaPlace item = place_of_item(walk, place, i);
        check_value(walk, &item, schema_element(walk->tables, applied));
    }
    if (!place->key || !is_unset(walk, place))
        check_constraints(walk, place, applied);
}

void check_object(SchemaWalk *walk, const SchemaPlace *root) {
    check_value(walk, root, root->schema);
    /* A CRD may narrow its objects' names. */
    SchemaPlace metadata = place_of_key(walk, root, "metadata");
    if (metadata.schema && !walk->native && node_is(metadata.node, NODE_MAP))
        check_branch_fields(walk, &metadata, metadata.schema);
}
