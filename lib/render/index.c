#include "render/index.h"

static const char any_patterned[] = "ArtifactGenerator/*";

const char *site_key(Arena *arena, const char *kind, const char *namespace, const char *name) {
    return str_concat(arena, WORDS(kind, "/", namespace, "/", name));
}

const char *site_key_of(Arena *arena, Identity id) {
    return site_key(arena, id.kind, id.namespace, id.name);
}

const char *site_reference(Arena *arena, const Node *reference, const char *namespace) {
    return site_key(arena, node_str(reference, "kind"), str_or(node_str(reference, "namespace"), namespace),
                    node_str(reference, "name"));
}

void site_begin_pass(Site *site) {
    *site = (Site){.arena = site->arena, .known = site->known, .patterned = site->patterned};
}

/* `question` is what must have been asked for a change to matter. */
static void remember(Site *site, Map *map, const char *key, const char *question, const Object *object) {
    if (!map_add(site->arena, &site->learnt, key, object))
        return;
    const Object *old = map_get(map, key);
    if (map_has(&site->asked, question) && !(old && digest_eq(old->digest, object->digest)))
        site->stale = true;
    map_put(site->arena, map, key, object);
}

static void learn_generator(Site *site, const Object *generator) {
    const Node *spec = node_get(object_manifest(generator), "spec");
    if (*node_str(spec, "pathPattern")) {
        remember(site, &site->patterned, generator->key, any_patterned, generator);
        return;
    }
    vec_each (artifact, node_items(node_get(spec, "artifacts"))) {
        const char *key =
            site_key(site->arena, "ExternalArtifact", generator->id.namespace, node_str(artifact, "name"));
        remember(site, &site->known, key, key, generator);
    }
}

bool is_artifact_generator(Identity id) {
    return identity_is(id, "source.extensions.fluxcd.io", "ArtifactGenerator");
}

bool site_keeps(Identity id) {
    return identity_is(id, "", "ConfigMap") || identity_is(id, "", "Secret") ||
           identity_is(id, GROUP_FLUX_KUSTOMIZE, "Kustomization") ||
           (str_eq(id.group, GROUP_FLUX_SOURCE) && !str_eq(id.kind, "ExternalArtifact"));
}

void site_learn(Site *site, const Object *object) {
    if (is_artifact_generator(object->id)) {
        learn_generator(site, object);
    } else if (site_keeps(object->id)) {
        const char *key = site_key_of(site->arena, object->id);
        remember(site, &site->known, key, key, object);
    }
}

const Object *site_find(Site *site, const char *key) {
    map_add(site->arena, &site->asked, key, key);
    return map_get(&site->known, key);
}

const Map *site_patterned_generators(Site *site) {
    map_add(site->arena, &site->asked, any_patterned, any_patterned);
    return &site->patterned;
}

Site *site_borrow(const Site *site) {
    Site borrower = {
        .arena = site->arena, .known = site->known, .borrowed = true, .patterned = site->patterned};
    return arena_copy(site->arena, &borrower, sizeof borrower);
}

void site_replace(Site *site, const Object *old, const Object *new) {
    if (old == new || !site_keeps(old->id))
        return;
    const char *key = site_key_of(site->arena, old->id);
    if (map_get(&site->known, key) != old)
        return;
    if (site->borrowed)
        site->known = map_copy(site->arena, &site->known);
    site->borrowed = false;
    map_put(site->arena, &site->known, key, new);
}
