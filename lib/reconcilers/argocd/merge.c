#include "reconcilers/argocd/merge.h"

#include "base/attempt.h"

static bool is_empty(const Node *node) {
    if (node_is(node, NODE_BOOL))
        return !node_true(node, "");
    return node_is_scalar(node) ? !*node_str(node, "") : node_is(node, NODE_LIST) && node->list.len == 0;
}

static void merge_value(Arena *arena, Node *into, const char *key, const Node *value, MergeRule rule) {
    attempt_steps(into->map.len);
    Node *old = node_get(into, key);
    if (node_is(value, NODE_MAP) && (node_is(old, NODE_MAP) || rule == MERGE_AS_PATCH)) {
        if (!node_is(old, NODE_MAP))
            node_set(arena, into, key, old = node_new(arena, NODE_MAP, node_location(value)));
        merge_maps(arena, old, value, rule);
    } else if (rule == MERGE_AS_PATCH && node_is_nil(value)) {
        node_remove(into, key);
    } else if (rule != MERGE_SKIPS_EMPTY || !is_empty(value)) {
        node_set(arena, into, key, node_clone(arena, value));
    }
}

void merge_field(Arena *arena, Node *into, const Node *over, const char *key, MergeRule rule) {
    if (node_is(into, NODE_MAP) && node_get(over, key))
        merge_value(arena, into, key, node_get(over, key), rule);
}

void merge_maps(Arena *arena, Node *into, const Node *over, MergeRule rule) {
    if (!node_is(into, NODE_MAP) || !node_is(over, NODE_MAP))
        return;
    into->marks |= over->marks;
    vec_each (field, &over->map)
        merge_value(arena, into, field.key, field.value, rule);
}
