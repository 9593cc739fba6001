#include "plan/renames.h"

#include "reconcilers/helm/release.h"

enum { HASH_LENGTH = 10 };

/* Something that two objects of one kind have in common if they are the same thing; or NULL. */
typedef const char *(*Trait)(Arena *arena, const Object *object);

typedef VEC(Change *) Candidates;

typedef struct {
    const Object *removed, *created;
    Candidates removals; /* several if the object had several owners */
    bool ambiguous;
} Match;

/* The name of a generated ConfigMap or Secret without its content hash; NULL for other objects. */
static const char *generated_name(Arena *arena, Identity id) {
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

static const char *same_release(Arena *arena, const Object *object) {
    if (!is_helm_release(object->id))
        return NULL;
    HelmTarget target = helm_target(arena, object);
    return str_format(arena, "%s/%s", target.namespace, target.name);
}

static const char *same_spec(Arena *arena, const Object *object) {
    const Node *spec = node_get(object_manifest(object), "spec");
    return node_fields(spec)->len ? digest_hex(arena, node_digest(spec)) : NULL;
}

/* Another chart in the same file is a replacement, not a rename. */
static const char *same_file(Arena *arena, const Object *object) {
    const char *chart =
        is_helm_release(object->id) ? node_str(object_manifest(object), "spec.chart.spec.chart") : "";
    return object->at.file ? str_format(arena, "%s\n%s", chart, object->at.file) : NULL;
}

static const char *same_path(Arena *arena, const Object *object) {
    (void)arena;
    bool is_owner = identity_is(object->id, GROUP_FLUX_KUSTOMIZE, "Kustomization");
    return is_owner ? node_str(object_manifest(object), "spec.path") : NULL;
}

static void offer(Match *match, const Object **side, const Object *object) {
    match->ambiguous |= *side && !str_eq((*side)->key, object->key);
    *side = object;
}

static void pair_by(Arena *arena, const Candidates *candidates, Map *taken, Trait trait) {
    Map matches = {0};
    vec_each (change, candidates) {
        bool removal = change->kind == CHANGE_REMOVED;
        if (removal ? change->renamed_to != NULL : map_has(taken, change->after->key))
            continue;
        const char *key = trait(arena, removal ? change->before : change->after);
        if (!key)
            continue;
        Match *match = MAP_ENSURE(arena, &matches, key, Match);
        if (removal) {
            offer(match, &match->removed, change->before);
            vec_push(arena, &match->removals, change);
        } else {
            offer(match, &match->created, change->after);
        }
    }
    vec_each (entry, &matches) {
        const Match *match = entry.value;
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
    static const Trait traits[] = {same_generator, same_name, same_release, same_path, same_spec, same_file};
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
        for (size_t i = 0; i < COUNT_OF(traits); i++)
            pair_by(arena, candidates, &taken, traits[i]);
    }
}
