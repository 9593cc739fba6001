#include "render/index.h"

const char *index_key(Arena *arena, const char *kind, const char *namespace, const char *name) {
    return str_concat(arena, WORDS(kind, "/", namespace, "/", name));
}

const char *index_key_of(Arena *arena, Identity id) {
    return index_key(arena, id.kind, id.namespace, id.name);
}

const char *index_reference(Arena *arena, const Node *reference, const char *namespace) {
    return index_key(arena, node_str(reference, "kind"), str_or(node_str(reference, "namespace"), namespace),
                     node_str(reference, "name"));
}

Strings index_keys_for(Arena *arena, const Object *object) {
    Strings keys = {0};
    each_reconciler (reconciler)
        if (reconciler->lookup_keys)
            reconciler->lookup_keys(arena, object, &keys);
    return keys;
}

void index_begin_pass(ObjectIndex *index) {
    *index = (ObjectIndex){.arena = index->arena,
                           .known = index->known,
                           .unnamed = index->unnamed,
                           .knew_before = index->known.len || index->unnamed.len};
}

/* `question` is what must have been asked for a change to matter. */
static void remember(ObjectIndex *index, Map *map, const char *key, const char *question,
                     const Object *object) {
    if (!index->knew_before) {
        index->stale |= map_add(index->arena, map, key, object) && map_has(&index->asked, question);
        return;
    }
    if (!map_add(index->arena, &index->learnt, key, object))
        return;
    const Object *old = map_get(map, key);
    if (map_has(&index->asked, question) && !(old && digest_eq(old->digest, object->digest)))
        index->stale = true;
    map_put(index->arena, map, key, object);
}

void index_learn(ObjectIndex *index, const Object *object) {
    Strings keys = index_keys_for(index->arena, object);
    vec_each (key, &keys)
        if (str_eq(key, INDEX_UNNAMED))
            remember(index, &index->unnamed, object->key, key, object);
        else
            remember(index, &index->known, key, key, object);
}

const Object *index_find(ObjectIndex *index, const char *key) {
    map_add(index->arena, &index->asked, key, key);
    return map_get(&index->known, key);
}

const Map *index_unnamed(ObjectIndex *index) {
    map_add(index->arena, &index->asked, INDEX_UNNAMED, NULL);
    return &index->unnamed;
}

ObjectIndex *index_borrow(const ObjectIndex *index) {
    ObjectIndex copy = {
        .arena = index->arena, .known = index->known, .borrowed = true, .unnamed = index->unnamed};
    return arena_copy(index->arena, &copy, sizeof copy);
}

static void put_in_own_copy(ObjectIndex *index, const char *key, const Object *object) {
    if (index->borrowed)
        index->known = map_copy(index->arena, &index->known);
    index->borrowed = false;
    map_put(index->arena, &index->known, key, object);
}

void index_override(ObjectIndex *index, const Object *object) {
    Strings keys = index_keys_for(index->arena, object);
    vec_each (key, &keys) {
        if (!str_eq(key, INDEX_UNNAMED)) {
            put_in_own_copy(index, key, object);
            continue;
        }
        index->unnamed = map_copy(index->arena, &index->unnamed);
        map_put(index->arena, &index->unnamed, object->key, object);
    }
}

void index_replace(ObjectIndex *index, const Object *old, const Object *new) {
    Strings keys = old == new ? (Strings){0} : index_keys_for(index->arena, old);
    vec_each (key, &keys)
        if (map_get(&index->known, key) == old)
            put_in_own_copy(index, key, new);
}
