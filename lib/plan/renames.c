#include "plan/renames.h"

#include "plan/planner.h"

enum { HASH_LENGTH = 10 };

/* Something that two objects of one kind have in common if they are the same thing; or NULL. */
typedef const char *(*RenameKey)(Arena *arena, const Object *object);

typedef VEC(Change *) Candidates;

typedef struct {
    const Object *removed, *created;
    Candidates removals; /* several if the object had several owners */
    bool ambiguous;
} RenameMatch;

const char *generated_name(Arena *arena, Identity id) {
    const char *dash = strrchr(id.name, '-');
    if (!dash || (!identity_is(id, "", "ConfigMap") && !identity_is(id, "", "Secret")))
        return NULL;
    if (strlen(dash + 1) != HASH_LENGTH || strspn(dash + 1, "2456789bcdfghkmt") != HASH_LENGTH)
        return NULL;
    return str_copy_n(arena, id.name, dash - id.name);
}

static const char *same_generator(Arena *arena, const Object *object) {
    const char *name = generated_name(arena, object->id);
    return name ? str_format(arena, "%s/%s", object->id.namespace, name) : NULL;
}

bool is_rehash(Arena *arena, const Change *change) {
    const char *generator = change->renamed_to ? same_generator(arena, change->before) : NULL;
    return generator && str_eq(generator, same_generator(arena, change->renamed_to));
}

static const char *same_name(Arena *arena, const Object *object) {
    (void)arena;
    return object->id.name;
}

static RenameHints hints_of(Arena *arena, const Object *object) {
    const Reconciler *reconciler = reconciler_for(object->id);
    return reconciler && reconciler->rename_hints ? reconciler->rename_hints(arena, object)
                                                  : (RenameHints){0};
}

static const char *same_deployment(Arena *arena, const Object *object) {
    return hints_of(arena, object).deploys;
}

/* Unrelated claims often have the same spec, so those must share a namespace too. */
static const char *same_spec(Arena *arena, const Object *object) {
    const Node *spec = node_get(object_manifest(object), "spec");
    const char *namespace = identity_is(object->id, "", "PersistentVolumeClaim") ? object->id.namespace : "";
    return node_fields(spec)->len ? digest_hex(arena, digest_with(node_digest(spec), namespace)) : NULL;
}

/* Other content in the same file is a replacement, not a rename. */
static const char *same_file(Arena *arena, const Object *object) {
    const char *content = str_or(hints_of(arena, object).content, "");
    return object->at.file ? str_format(arena, "%s\n%s", content, object->at.file) : NULL;
}

static void offer(RenameMatch *match, const Object **side, const Object *object) {
    match->ambiguous |= *side && !str_eq((*side)->key, object->key);
    *side = object;
}

static void pair_by(Arena *arena, const Candidates *candidates, Map *taken, RenameKey key_of) {
    Map matches = {0};
    vec_each (change, candidates) {
        bool removal = change->kind == CHANGE_REMOVED;
        if (removal ? change->renamed_to != NULL : map_has(taken, change->after->key))
            continue;
        const char *key = key_of(arena, removal ? change->before : change->after);
        if (!key)
            continue;
        RenameMatch *match = MAP_ENSURE(arena, &matches, key, RenameMatch);
        if (removal) {
            offer(match, &match->removed, change->before);
            vec_push(arena, &match->removals, change);
        } else {
            offer(match, &match->created, change->after);
        }
    }
    vec_each (entry, &matches) {
        const RenameMatch *match = entry.value;
        if (match->ambiguous || !match->removed || !match->created)
            continue;
        vec_each (removal, &match->removals)
            removal->renamed_to = match->created;
        map_put(arena, taken, match->created->key, NULL);
    }
}

static const char *kind_key(Arena *arena, const Change *change) {
    return str_format(arena, "%s\n%s\n%s", change->cluster, change->id.group, change->id.kind);
}

void plan_renames(Planner *planner) {
    static const RenameKey keys[] = {same_generator, same_name, same_deployment, same_spec, same_file};
    Arena *arena = planner->arena;
    Map by_kind = {0};
    vec_each (change, &planner->changes) {
        if (change->kind != CHANGE_REMOVED)
            continue;
        Candidates *candidates = MAP_ENSURE(arena, &by_kind, kind_key(arena, change), Candidates);
        vec_push(arena, candidates, change);
    }
    if (by_kind.len == 0)
        return;
    vec_each (change, &planner->changes) {
        Candidates *candidates =
            change->kind == CHANGE_CREATED ? map_get(&by_kind, kind_key(arena, change)) : NULL;
        if (candidates)
            vec_push(arena, candidates, change);
    }
    vec_each (entry, &by_kind) {
        const Candidates *candidates = entry.value;
        if (candidates->items[candidates->len - 1]->kind != CHANGE_CREATED)
            continue;
        Map taken = {0};
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            pair_by(arena, candidates, &taken, keys[i]);
    }
}
