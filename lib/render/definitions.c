#include "render/definitions.h"

#define CRD "CustomResourceDefinition"

static Packed pack_definition(Arena *arena, const Object *crd) {
    const Node *spec = node_get(object_manifest(crd), "spec");
    Buf out = buf_new(arena);
    pack_text(&out, node_str(spec, "names.kind"));
    pack_number(&out, str_eq(node_str(spec, "scope"), "Cluster"));
    vec_each (version, node_items(node_get(spec, "versions")))
        if (node_true(version, "served"))
            pack_text(&out, node_str(version, "name"));
    return buf_bytes(&out);
}

const DefinedKind *defined_kind(Renderer *renderer, const Object *crd) {
    Arena *arena = renderer->arena;
    DefinedKind *defined = MAP_ENSURE(arena, renderer_memo(renderer, "defined kinds"),
                                      digest_hex(arena, crd->digest), DefinedKind);
    if (defined->kind)
        return defined;
    Digest key = digest_with(crd->digest, "defined kind");
    Packed in = cache_get(store_cache(renderer->store), key, 0);
    if (!in.data)
        cache_put(store_cache(renderer->store), key, in = pack_definition(arena, crd));
    defined->kind = unpack_text(&in);
    defined->cluster_scoped = unpack_number(&in);
    while (in.len)
        vec_push(arena, &defined->versions, unpack_text(&in));
    return defined;
}

void definition_keys(Arena *arena, const Object *object, Strings *keys) {
    const char *dot = identity_is(object->id, GROUP_CRD, CRD) ? strchr(object->id.name, '.') : NULL;
    if (!dot)
        return;
    vec_push(arena, keys, index_key(arena, CRD, "", object->id.name));
    vec_push(arena, keys, index_key(arena, CRD, dot + 1, ""));
}

static const char *usual_plural(Arena *arena, const char *kind) {
    char *lower = str_lower(arena, kind);
    size_t len = strlen(lower);
    if (len > 1 && lower[len - 1] == 'y' && !strchr("aeiou", lower[len - 2]))
        return str_format(arena, "%.*sies", (int)len - 1, lower);
    return str_concat(arena, WORDS(lower, str_ends(lower, "s") ? "es" : "s"));
}

const DefinedKind *definitions_find(Renderer *renderer, ObjectIndex *index, const char *group,
                                    const char *kind) {
    Arena *arena = renderer->arena;
    const Object *crd =
        index_find(index, kind ? index_key(arena, CRD, "",
                                           str_concat(arena, WORDS(usual_plural(arena, kind), ".", group)))
                               : index_key(arena, CRD, group, ""));
    const DefinedKind *defined = crd ? defined_kind(renderer, crd) : NULL;
    return defined && (!kind || str_eq(kind, defined->kind)) ? defined : NULL;
}
