#include "kustomize/merge_schema.h"

#include "kustomize/frozen/merge_keys.inc"
#include "kustomize/gvk.h"

#define GVK_EXTENSION "x-kubernetes-group-version-kind"

static const char *type_key(Arena *arena, const char *api_version, const char *kind) {
    return str_format(arena, "%s %s", api_version, kind);
}

static const char *extension_key(Arena *arena, const Node *extension) {
    Gvk gvk = gvk_read(extension);
    return type_key(arena, *gvk.group ? str_format(arena, "%s/%s", gvk.group, gvk.version) : gvk.version,
                    gvk.kind);
}

void merge_schemas_load(Arena *arena, MergeSchemas *schemas, const Node *openapi) {
    schemas->custom = true;
    vec_each (definition, node_fields(node_get(openapi, "definitions"))) {
        map_put(arena, &schemas->definitions, definition.key, definition.value);
        vec_each (extension, node_items(node_get(definition.value, GVK_EXTENSION)))
            map_put(arena, &schemas->roots, extension_key(arena, extension), definition.value);
    }
    vec_each (path, node_fields(node_get(openapi, "paths"))) {
        const Node *extension = node_get(node_get(path.value, "get"), GVK_EXTENSION);
        Map *scope =
            strstr(path.key, "namespaces/{namespace}") ? &schemas->namespaced : &schemas->cluster_scoped;
        if (extension)
            map_put(arena, scope, extension_key(arena, extension), extension);
    }
}

bool merge_schemas_cluster_scoped(Arena *arena, MergeSchemas *schemas, const char *api_version,
                                  const char *kind) {
    bool cluster_scoped = false;
    if (gvk_frozen_scope(api_version, kind, &cluster_scoped))
        return cluster_scoped;
    if (!schemas->custom) {
        schemas->frozen_asked = true;
        return false;
    }
    const char *key = type_key(arena, api_version, kind);
    return map_has(&schemas->cluster_scoped, key) && !map_has(&schemas->namespaced, key);
}

bool merge_schema_known(MergeSchema schema) {
    return schema.custom || schema.frozen_type || schema.frozen_list;
}

/* kustomize's own kinds are known whatever the build chose. */
static bool frozen_applies(const MergeSchemas *schemas, int type) {
    return schemas->frozen_asked || strstr(frozen_types[type].name, "Kustomization");
}

MergeSchema merge_schema_of(Arena *arena, MergeSchemas *schemas, const Node *object) {
    const char *kind = node_text(node_get(object, "kind"));
    const char *api_version = kind ? node_text(node_get(object, "apiVersion")) : NULL;
    if (!api_version)
        return (MergeSchema){0};
    schemas->frozen_asked |= !schemas->custom;
    const Node *custom =
        schemas->custom ? map_get(&schemas->roots, type_key(arena, api_version, kind)) : NULL;
    for (size_t i = 0; !custom && i < COUNT_OF(frozen_roots); i++)
        if (str_eq(frozen_roots[i].kind, kind) && str_eq(frozen_roots[i].api_version, api_version) &&
            frozen_applies(schemas, frozen_roots[i].type))
            return (MergeSchema){.frozen_type = frozen_roots[i].type + 1};
    return (MergeSchema){.custom = custom};
}

static MergeSchema resolve(const MergeSchemas *schemas, const Node *schema) {
    /* More steps than there are definitions means a cycle. */
    for (size_t steps = 0; steps <= schemas->definitions.len + 1; steps++) {
        const char *reference = node_text(node_get(schema, "$ref"));
        if (str_empty(reference))
            return (MergeSchema){.custom = schema};
        const char *name = str_after(reference, "#/definitions/");
        schema = name ? map_get(&schemas->definitions, name) : NULL;
        for (size_t i = 0; !schema && i < COUNT_OF(frozen_types); i++)
            if (str_eq(frozen_types[i].name, name) && frozen_applies(schemas, i))
                return (MergeSchema){.frozen_type = i + 1};
    }
    return (MergeSchema){0};
}

MergeSchema merge_schema_field(const MergeSchemas *schemas, MergeSchema map, const char *key) {
    if (map.custom) {
        const Node *field = node_get(node_get(map.custom, "properties"), key);
        field = field ? field : node_get(map.custom, "additionalProperties");
        return resolve(schemas, node_is(field, NODE_MAP) ? field : NULL);
    }
    if (!map.frozen_type)
        return (MergeSchema){0};
    int first = frozen_types[map.frozen_type - 1].first;
    for (int i = first; i < first + frozen_types[map.frozen_type - 1].count; i++)
        if (str_eq(frozen_properties[i].name, key))
            return frozen_properties[i].is_list ? (MergeSchema){.frozen_list = i + 1}
                                                : (MergeSchema){.frozen_type = frozen_properties[i].type + 1};
    return (MergeSchema){0};
}

MergeSchema merge_schema_items(const MergeSchemas *schemas, MergeSchema list) {
    if (list.frozen_list)
        return (MergeSchema){.frozen_type = frozen_properties[list.frozen_list - 1].type + 1};
    return resolve(schemas,
                   str_eq(node_str(list.custom, "type"), "array") ? node_get(list.custom, "items") : NULL);
}

bool merge_schema_keys(Arena *arena, MergeSchema list, Strings *keys) {
    *keys = (Strings){0};
    if (list.frozen_list) {
        const char *joined = frozen_properties[list.frozen_list - 1].keys;
        if (*joined)
            *keys = str_split(arena, joined, ',');
        return frozen_properties[list.frozen_list - 1].merges;
    }
    const char *strategy = node_text(node_get(list.custom, "x-kubernetes-patch-strategy"));
    if (!strategy)
        return false;
    vec_each (key, node_items(node_get(list.custom, "x-kubernetes-list-map-keys")))
        vec_push(arena, keys, node_str(key, ""));
    const char *key = node_text(node_get(list.custom, "x-kubernetes-patch-merge-key"));
    if (keys->len == 0 && !str_empty(key))
        vec_push(arena, keys, key);
    Strings strategies = str_split(arena, strategy, ',');
    return strings_contain(&strategies, "merge");
}
