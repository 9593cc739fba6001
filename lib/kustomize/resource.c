#include "kustomize/resource.h"

#include "kustomize/value.h"

ResourceId resource_id_of(Arena *arena, MergeSchemas *schemas, const Node *object) {
    const char *api_version = value_text(node_get(object, "apiVersion"));
    const Node *metadata = node_get(object, "metadata");
    ResourceId id = {
        .gvk = gvk_parse(arena, api_version, value_text(node_get(object, "kind"))),
        .name = node_str(metadata, "name"),
        .namespace = node_str(metadata, "namespace"),
    };
    bool cluster_scoped = merge_schemas_cluster_scoped(arena, schemas, api_version, id.gvk.kind);
    id.scope = cluster_scoped ? CLUSTER_SCOPE : str_or(id.namespace, "default");
    id.key = str_concat(arena, WORDS(id.gvk.kind, "/", id.scope, "/", id.name));
    return id;
}

bool resource_id_eq(const ResourceId *a, const ResourceId *b) {
    return str_eq(a->name, b->name) && str_eq(a->scope, b->scope) && gvk_eq(a->gvk, b->gvk);
}

const char *resource_id_format(Arena *arena, const ResourceId *id) {
    bool bare = !*id->namespace || str_eq(id->scope, CLUSTER_SCOPE);
    return str_format(arena, "%s/%s%s%s", id->gvk.kind, bare ? "" : id->namespace, bare ? "" : "/", id->name);
}

const ResourceId *resource_original_id(const Resource *resource) {
    return resource->history.former_ids.len ? resource->history.former_ids.items : &resource->id;
}

const ResourceId *resource_next_id(const Resource *resource, const ResourceId *id) {
    if (id == &resource->id)
        return NULL;
    const ResourceHistory *history = &resource->history;
    return id + 1 < history->former_ids.items + history->former_ids.len ? id + 1 : &resource->id;
}

bool resource_is_cluster_scoped(const Resource *resource) {
    return str_eq(resource->id.scope, CLUSTER_SCOPE);
}

Node *resource_annotations(const Resource *resource) {
    return node_get(node_get(resource->node, "metadata"), "annotations");
}

void resource_remember_id(Arena *arena, Resource *resource) {
    ResourceId former = resource->id;
    former.namespace = former.scope;
    size_t count = resource->history.former_ids.len;
    if (count == 0 || !resource_id_eq(&resource->history.former_ids.items[count - 1], &former))
        vec_push(arena, &resource->history.former_ids, former);
}

void resource_show_history(Arena *arena, Resource *resource) {
    const ResourceHistory *history = &resource->history;
    bool has_history = history->former_ids.len || history->generated || history->origin;
    if (has_history && node_items(resource_annotations(resource))->len == 0)
        node_ensure_map(arena, node_ensure_map(arena, resource->node, "metadata"), "annotations");
}

void resource_check_history(Resource *resource, const Node *annotations) {
    if (resource_annotations(resource) != annotations)
        resource->history = (ResourceHistory){0};
}
