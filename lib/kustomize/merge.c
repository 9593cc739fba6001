#include "kustomize/merge.h"

#include "kustomize/value.h"

#define DIRECTIVE_KEY "$patch"

/* In the order of their names below. */
typedef enum { DIRECTIVE_UNKNOWN = -1, DIRECTIVE_MERGE, DIRECTIVE_REPLACE, DIRECTIVE_DELETE } Directive;

/* Returns the `$patch` value of a map, or of a list's entry that has no other key. */
static const Node *find_directive(const Node *patch) {
    vec_each (item, node_items(patch))
        if (node_get(item, DIRECTIVE_KEY))
            return item->map.len == 1 ? item->map.items[0].value : NULL;
    return node_get(patch, DIRECTIVE_KEY);
}

/* Reads the directive and, if it is a known one, takes it out of the patch. */
static Directive take_directive(Node *patch) {
    const Node *directive = patch ? find_directive(patch) : NULL;
    if (!directive)
        return DIRECTIVE_MERGE;
    const char *name = value_text(directive);
    Directive known = str_index(name, WORDS("merge", "replace", "delete"));
    if (known != DIRECTIVE_UNKNOWN && patch->kind == NODE_MAP) {
        node_remove(patch, DIRECTIVE_KEY);
    } else if (known != DIRECTIVE_UNKNOWN) {
        size_t kept = 0;
        vec_each (item, &patch->list)
            if (!value_is_empty(item) && !str_eq(value_text(node_get(item, DIRECTIVE_KEY)), name))
                patch->list.items[kept++] = item;
        patch->list.len = kept;
    }
    return known;
}

/* Chooses `dest` or `patch` as the start of the merge, or NULL to delete the value. `dest` is not null. */
static bool choose_base(const Merger *merger, Node *dest, Node *patch, Node **base) {
    Directive directive = node_is(patch, NODE_NULL) ? DIRECTIVE_DELETE : take_directive(patch);
    *base = directive == DIRECTIVE_DELETE ? NULL : directive == DIRECTIVE_REPLACE ? patch : dest;
    return directive != DIRECTIVE_UNKNOWN || fail_at(merger->err, node_location(find_directive(patch)),
                                                     "$patch must be merge, replace or delete");
}

/* Leaves the field's value NULL if it is to go. */
static bool merge_field(const Merger *merger, Field *field, const Field *patch, MergeSchema map) {
    Node *dest = field->value, *result;
    MergeSchema schema = merge_schema_field(merger->schemas, map, field->key);
    if (!merge_value(merger, field->key, dest, patch ? patch->value : NULL, schema, &result))
        return false;
    if (result && result != dest && patch)
        field->line = patch->line;
    value_protect(result);
    /* In place, as a label that one transformer put in several places is a single node. */
    if (result != dest && node_is_scalar(result) && node_is_scalar(dest))
        value_assign(dest, result);
    else
        field->value = result;
    return true;
}

static int by_key(const void *a, const void *b) {
    return strcmp(((const Field *)a)->key, ((const Field *)b)->key);
}

static bool merge_fields(const Merger *merger, Node *dest, const Node *patch, MergeSchema schema) {
    Fields patched = {0}, added = {0};
    FieldFinder in_patch = field_finder(merger->arena, patch, SIZE_MAX);
    vec_each_ref (field, node_fields(patch))
        if (field_find(&in_patch, field->key) == field) /* of a repeated key, the first counts */
            vec_push(merger->arena, &patched, *field);
    vec_sort(&patched, by_key);
    FieldFinder in_dest = field_finder(merger->arena, dest, patched.len);

    vec_each_ref (field, &dest->map)
        if (!field_find(&in_patch, field->key) && !merge_field(merger, field, NULL, schema))
            return false;
    vec_each_ref (change, &patched) {
        Field fresh = {.key = change->key, .key_kind = change->key_kind};
        Field *field = field_find(&in_dest, change->key);
        if (!merge_field(merger, field ? field : &fresh, change, schema))
            return false;
        if (fresh.value)
            vec_push(merger->arena, &added, fresh);
    }

    size_t kept = 0;
    vec_each (field, &dest->map)
        if (field.value)
            dest->map.items[kept++] = field;
    dest->map.len = kept;
    vec_append(merger->arena, &dest->map, &added);
    return true;
}

static bool merge_map(const Merger *merger, Node *dest, Node *patch, MergeSchema schema, Node **result) {
    if (!merge_schema_known(schema))
        schema = merge_schema_of(merger->arena, merger->schemas, dest);
    if (!merge_schema_known(schema))
        schema = merge_schema_of(merger->arena, merger->schemas, patch);
    if (node_is_nil(dest))
        *result = take_directive(patch) == DIRECTIVE_DELETE ? NULL : patch;
    else if (!choose_base(merger, dest, patch, result))
        return false;
    return !*result || merge_fields(merger, *result, patch, schema);
}

static bool merge_list(const Merger *merger, const char *name, Node *dest, Node *patch, MergeSchema schema,
                       Node **result) {
    Strings keys;
    if (!merge_schema_keys(merger->arena, schema, &keys)) {
        *result = !patch ? dest : node_is_nil(patch) ? NULL : patch;
        return true;
    }
    if (node_is_nil(dest))
        *result = patch;
    else if (!choose_base(merger, dest, patch, result))
        return false;
    return !*result ||
           merge_entries(merger, name, *result, patch, merge_schema_items(merger->schemas, schema), &keys);
}

/* An empty scalar with no type prints as null, but does not count as one yet. */
static bool is_null(const Node *node) {
    return node_is_nil(node) && !value_is_text(node);
}

bool merge_value(const Merger *merger, const char *name, Node *dest, Node *patch, MergeSchema schema,
                 Node **result) {
    const Node *leader = is_null(dest) ? patch : dest;
    if (!leader || is_null(leader)) {
        /* A null survives only if it is spelled out and the patch leaves it alone. */
        *result = !patch && *value_text(dest) ? dest : NULL;
        return true;
    }
    if (!node_is_nil(patch) && patch->kind != leader->kind &&
        !(node_is_scalar(patch) && node_is_scalar(leader)))
        return fail_at(merger->err, node_location(patch), "the patch has %s for %s, where %s has %s",
                       node_kind_name(patch), name, location_format(merger->arena, node_location(leader)),
                       node_kind_name(leader));
    if (leader->kind == NODE_MAP)
        return merge_map(merger, dest, patch, schema, result);
    if (leader->kind == NODE_LIST)
        return merge_list(merger, name, dest, patch, schema, result);
    *result = !patch ? dest : is_null(patch) ? NULL : patch;
    return true;
}
