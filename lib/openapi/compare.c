#include "openapi/compare.h"

#include "syntax/quantity.h"

typedef struct {
    const SchemaWalk *walk;
    const char *const *ignored;
    ValueDifference worst;
} Comparison;

/* Pairs of fields of which the API server copies one to the other. */
static const char *const twins[][2] = {{"serviceAccountName", "serviceAccount"},
                                       {"dataSourceRef", "dataSource"}};

static void compare(Comparison *comparison, const Node *before, const SchemaPlace *after);

static void note(Comparison *comparison, Likeness likeness, const Node *before, const SchemaPlace *after) {
    if (likeness > comparison->worst.likeness)
        comparison->worst = (ValueDifference){likeness, place_path(comparison->walk->arena, after), after->at,
                                              before, after->node};
}

static const char *twin_of(const char *key) {
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        if (str_eq(key, twins[i][0]) || str_eq(key, twins[i][1]))
            return twins[i][str_eq(key, twins[i][0])];
    }
    return NULL;
}

static bool is_in_list(const SchemaPlace *place) {
    return place->parent && (!place->key || is_in_list(place->parent));
}

static void compare_field(Comparison *comparison, const Node *old_map, const Node *before,
                          SchemaPlace after) {
    const SchemaWalk *walk = comparison->walk;
    const Schema *map = after.parent->schema;
    /* A field that a native kind does not have is dropped or refused, and so never stored. */
    bool unknown = walk->native && !after.schema && map && map->properties.count;
    if (unknown || words_contain(comparison->ignored, after.key))
        return;
    if ((!before && is_open(old_map)) || (!after.node && is_open(after.parent->node))) {
        note(comparison, VALUES_UNSURE, before, &after);
        return;
    }
    if (schema_element(walk->tables, after.parent->schema) && (!before || !after.node)) {
        bool renamed = has_opaque_keys(walk, old_map) || has_opaque_keys(walk, after.parent->node);
        note(comparison, renamed ? VALUES_UNSURE : VALUES_DIFFER, before, &after);
        return;
    }
    const char *twin = walk->native ? twin_of(after.key) : NULL;
    if (twin && node_is_nil(before))
        before = node_get(old_map, twin);
    if (twin && node_is_nil(after.node))
        after.node = node_get(after.parent->node, twin);
    /* The server's copy outlives the removal and is copied back, unless a list is replaced whole. */
    if (twin && node_is_nil(after.node) && !is_in_list(&after))
        return;
    compare(comparison, before, &after);
}

static void compare_maps(Comparison *comparison, const Node *before, const SchemaPlace *after) {
    const SchemaWalk *walk = comparison->walk;
    Map old_fields = {0}, seen = {0};
    vec_each (field, node_fields(before))
        map_put(walk->arena, &old_fields, field.key, field.value);
    vec_each_ref (field, node_fields(after->node)) {
        map_put(walk->arena, &seen, field->key, NULL);
        compare_field(comparison, before, map_get(&old_fields, field->key),
                      place_of_field(walk, after, field));
    }
    vec_each (field, node_fields(before)) {
        SchemaPlace gone = {.parent = after, .key = field.key, .at = after->at};
        gone.schema = schema_field(walk->tables, after->schema, field.key);
        if (!map_has(&seen, field.key))
            compare_field(comparison, before, field.value, gone);
    }
}

/* CEL compares sets and keyed lists whatever their order. */
static bool is_unordered(const SchemaWalk *walk, const Schema *schema) {
    if (!schema || walk->native)
        return false;
    each_constraint (constraint, walk->tables, schema) {
        if (constraint->kind == CONSTRAINT_UNIQUE)
            return true;
    }
    return false;
}

static void compare_lists(Comparison *comparison, const Node *before, const SchemaPlace *after) {
    if (before->list.len != after->node->list.len) {
        note(comparison, is_open(before) || is_open(after->node) ? VALUES_UNSURE : VALUES_DIFFER, before,
             after);
        return;
    }
    Comparison inner = {comparison->walk, comparison->ignored, {0}};
    for (size_t i = 0; i < before->list.len; i++) {
        SchemaPlace item = place_of_item(comparison->walk, after, i);
        compare(&inner, before->list.items[i], &item);
    }
    if (inner.worst.likeness && is_unordered(comparison->walk, after->schema))
        inner.worst.likeness = VALUES_UNSURE;
    if (inner.worst.likeness > comparison->worst.likeness)
        comparison->worst = inner.worst;
}

static bool same_scalars(const Node *a, const Node *b, const Schema *schema) {
    double left, right;
    if (schema && schema->type == TYPE_QUANTITY && quantity_of(a, &left) && quantity_of(b, &right))
        return quantity_compare(left, right) == 0;
    return is_string(a) && is_string(b) ? str_eq(a->text, b->text) : node_equal(a, b);
}

static bool is_zero_quantity(const Node *node, const Schema *schema) {
    double value;
    return schema && schema->type == TYPE_QUANTITY && quantity_of(node, &value) && value == 0;
}

/* What an absent field stands for. To a native kind, a zero is as good as absent. */
static const Node *effective(const SchemaWalk *walk, const Node *node, const Schema *schema, Node *storage) {
    SchemaPlace place = {.node = node, .schema = schema};
    const Node *fallback = schema_default(walk->tables, schema, storage);
    if (!is_unset(walk, &place))
        return !fallback && (is_zero(walk, &place) || is_zero_quantity(node, schema)) ? NULL : node;
    place.node = fallback;
    return is_zero(walk, &place) ? NULL : fallback;
}

static void compare(Comparison *comparison, const Node *before, const SchemaPlace *after) {
    const SchemaWalk *walk = comparison->walk;
    Node old_default, new_default;
    const Node *old = effective(walk, before, after->schema, &old_default);
    const Node *new = effective(walk, after->node, after->schema, &new_default);
    bool assigned = after->schema && (after->schema->flags & SCHEMA_ASSIGNED);
    if (!old && !new)
        return;
    if (is_opaque(walk, old) || is_opaque(walk, new))
        note(comparison, str_eq(node_text(old), node_text(new)) ? VALUES_SAME : VALUES_UNSURE, before, after);
    else if (assigned && (!old || !new))
        note(comparison, VALUES_UNSURE, before, after);
    else if (node_is(old, NODE_LIST) && node_is(new, NODE_LIST))
        compare_lists(comparison, old, after);
    else if ((old ? old->kind == NODE_MAP : walk->native) && (new ? new->kind == NODE_MAP : walk->native))
        compare_maps(comparison, old, after);
    else if (!old || !new || !same_scalars(old, new, after->schema))
        note(comparison, old && new &&schema_is_decoded(after->schema) ? VALUES_UNSURE : VALUES_DIFFER,
             before, after);
}

ValueDifference compare_values(const SchemaWalk *walk, const Node *before, const SchemaPlace *after,
                               const char *const *ignored) {
    Comparison comparison = {walk, ignored, {0}};
    if (!before || !after->node || !node_equal(before, after->node))
        compare(&comparison, before, after);
    return comparison.worst;
}
