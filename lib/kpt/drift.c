#include "kpt/drift.h"

#include "git/line_diff.h"
#include "kustomize/value.h"
#include "model/identity.h"
#include "yaml/write.h"

enum { CONTEXT_LINES = 2 };

static const Node *tidied(Arena *arena, const Node *object) {
    const Node *annotations = node_at(object, "metadata.annotations");
    if (!annotations || !value_is_empty(annotations))
        return object;
    Node *copy = node_clone(arena, object);
    node_remove(node_get(copy, "metadata"), "annotations");
    return copy;
}

typedef enum { BY_CONTENT_AND_ORIGIN, BY_CONTENT, BY_ORIGIN, BY_IDENTITY, MATCHINGS } DriftMatching;

/* `origin` is the object that `node` was before the functions ran. */
static const char *key_for(Arena *arena, DriftMatching matching, const Node *node, const Node *origin) {
    if (matching == BY_IDENTITY)
        return identity_key(arena, identity_of(arena, node));
    Buf key = buf_new(arena);
    if (matching != BY_CONTENT)
        buf_printf(&key, "%p ", (const void *)origin);
    if (matching != BY_ORIGIN)
        node_write_json(&key, tidied(arena, node));
    return key.data;
}

/* Takes the pairs that have one key out of both lists. */
static void match(Arena *arena, DriftMatching matching, Items *before, Items *after, Drifts *drifts) {
    Map waiting = {0};
    vec_each (item, before) {
        const char *key = key_for(arena, matching, item->node, item->committed);
        Items *same_key = map_get(&waiting, key);
        if (!same_key)
            map_put(arena, &waiting, key, same_key = NEW(arena, Items));
        vec_push(arena, same_key, item);
    }
    Items unmatched = {0};
    vec_each (item, after) {
        Items *same_key = map_get(&waiting, key_for(arena, matching, item->node, item->committed));
        const Item *old = same_key && same_key->len ? same_key->items[--same_key->len] : NULL;
        if (!old)
            vec_push(arena, &unmatched, item);
        else if (matching >= BY_ORIGIN)
            vec_push(arena, drifts, (Drift){old->committed, item->node, old->path, item->unknown, false});
    }
    *after = unmatched;
    *before = (Items){0};
    vec_each (entry, &waiting)
        vec_append(arena, before, (Items *)entry.value);
}

static Items without_kptfiles(Arena *arena, const Items *items) {
    Items kept = {0};
    vec_each (item, items)
        if (!is_kptfile(item->node))
            vec_push(arena, &kept, item);
    return kept;
}

Drifts drifts_between(Arena *arena, const Items *before, const Items *after) {
    Drifts drifts = {0};
    Items removed = without_kptfiles(arena, before), added = without_kptfiles(arena, after);
    for (DriftMatching matching = 0; matching < MATCHINGS; matching++)
        match(arena, matching, &removed, &added, &drifts);
    vec_each (item, &removed)
        vec_push(arena, &drifts, (Drift){.committed = item->committed, .path = item->path});
    vec_each (item, &added)
        vec_push(arena, &drifts,
                 (Drift){.rendered = item->node, .path = item->path, .unknown = item->unknown});
    return drifts;
}

static bool same(const Node *a, const Node *b) {
    return a && b ? node_equal(a, b) : a == b;
}

static const Node *nth(const Node *list, size_t index) {
    return index < node_items(list)->len ? node_items(list)->items[index] : NULL;
}

/* Whether the first run changes some field that the second leaves as it is. */
static bool settles(const Node *committed, const Node *once, const Node *twice) {
    if (same(once, twice))
        return !same(committed, once);
    vec_each (field, node_fields(once))
        if (settles(node_get(committed, field.key), field.value, node_get(twice, field.key)))
            return true;
    vec_each (field, node_fields(committed))
        if (node_is(once, NODE_MAP) && !node_get(once, field.key) && !node_get(twice, field.key))
            return true;
    if (node_items(once)->len == node_items(twice)->len)
        vec_each (item, node_items(once))
            if (settles(nth(committed, item_index), item, nth(twice, item_index)))
                return true;
    return false;
}

void drifts_mark_unstable(Arena *arena, Drifts *drifts, const Items *once, const Items *twice) {
    Items start = {0};
    vec_each (item, once) {
        Item *copy = NEW(arena, Item);
        *copy = (Item){.node = item->node, .path = item->path, .committed = item->node};
        vec_push(arena, &start, copy);
    }
    Drifts again = drifts_between(arena, &start, twice);
    PointerMap changed = {0};
    Map added_kinds = {0};
    vec_each_ref (drift, &again)
        if (drift->committed)
            pointer_map_put(arena, &changed, drift->committed, drift);
        else
            map_put(arena, &added_kinds, node_str(drift->rendered, "kind"), NULL);
    vec_each_ref (drift, drifts) {
        const Drift *next = drift->rendered ? pointer_map_get(&changed, drift->rendered) : NULL;
        if (!drift->committed)
            drift->unstable = map_has(&added_kinds, node_str(drift->rendered, "kind"));
        else if (next)
            drift->unstable = !settles(tidied(arena, drift->committed), tidied(arena, drift->rendered),
                                       tidied(arena, next->rendered));
    }
}

static Bytes text_of(Arena *arena, const Node *object) {
    Buf text = buf_new(arena);
    if (object)
        node_write_yaml(&text, tidied(arena, object));
    return buf_bytes(&text);
}

Strings drift_lines(Arena *arena, const Drift *drift) {
    if (str_eq(node_str(drift->committed, "kind"), "Secret") ||
        str_eq(node_str(drift->rendered, "kind"), "Secret"))
        return (Strings){0};
    return line_diff(arena, text_of(arena, drift->committed), text_of(arena, drift->rendered), CONTEXT_LINES);
}
