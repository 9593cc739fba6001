#include "kustomize/resource.h"

#include "kustomize/value.h"

/* An index only grows, so whoever reads one checks that each entry still holds. */
typedef struct Link {
    Resource *resource;
    const struct Link *next;
} Link;

static const char *id_key(Arena *arena, const ResourceId *id) {
    char *key = arena_alloc(arena, strlen(id->gvk.kind) + strlen(id->scope) + strlen(id->name) + sizeof "//");
    stpcpy(stpcpy(stpcpy(stpcpy(stpcpy(key, id->gvk.kind), "/"), id->scope), "/"), id->name);
    return key;
}

ResourceId resource_id_of(const ResourceSet *set, const Node *object) {
    const char *api_version = value_text(node_get(object, "apiVersion"));
    const Node *metadata = node_get(object, "metadata");
    ResourceId id = {
        .gvk = gvk_parse(set->arena, api_version, value_text(node_get(object, "kind"))),
        .name = node_str(metadata, "name"),
        .namespace = node_str(metadata, "namespace"),
    };
    bool cluster_scoped = merge_schemas_cluster_scoped(set->arena, set->schemas, api_version, id.gvk.kind);
    id.scope = cluster_scoped ? CLUSTER_SCOPE : str_or(id.namespace, "default");
    id.key = id_key(set->arena, &id);
    return id;
}

bool resource_id_eq(const ResourceId *a, const ResourceId *b) {
    return str_eq(a->name, b->name) && str_eq(a->scope, b->scope) && gvk_eq(a->gvk, b->gvk);
}

const char *resource_id_format(Arena *arena, const ResourceId *id) {
    bool bare = !*id->namespace || str_eq(id->scope, CLUSTER_SCOPE);
    return str_format(arena, "%s/%s%s%s", id->gvk.kind, bare ? "" : id->namespace, bare ? "" : "/", id->name);
}

const ResourceId *resource_nth_id(const Resource *resource, size_t n) {
    size_t former = resource->history.former_ids.len;
    return n < former ? &resource->history.former_ids.items[n] : n == former ? &resource->id : NULL;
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
    const History *history = &resource->history;
    bool has_history = history->former_ids.len || history->generated || history->origin;
    if (has_history && node_items(resource_annotations(resource))->len == 0)
        node_ensure_map(arena, node_ensure_map(arena, resource->node, "metadata"), "annotations");
}

void resource_check_history(Resource *resource, const Node *annotations) {
    if (resource_annotations(resource) != annotations)
        resource->history = (History){0};
}

Resource *resource_new(const ResourceSet *set, Node *object) {
    Resource *resource = NEW(set->arena, Resource);
    resource->node = object;
    resource->id = resource_id_of(set, object);
    return resource;
}

static void index_add(Arena *arena, Map *index, const char *key, Resource *resource) {
    const Link *next = map_get(index, key);
    if (!next || next->resource != resource)
        map_put(arena, index, key, arena_copy(arena, &(Link){resource, next}, sizeof(Link)));
}

static void index_id(ResourceSet *set, Resource *resource, const ResourceId *id) {
    index_add(set->arena, &set->by_key, id->key, resource);
    if (set->by_name.len)
        index_add(set->arena, &set->by_name, id->name, resource);
}

static bool check_id_is_free(const ResourceSet *set, const Resource *resource, Error *err) {
    for (const Link *link = map_get(&set->by_key, resource->id.key); link; link = link->next) {
        const Resource *other = link->resource;
        if (other == resource || !other->node || !resource_id_eq(&other->id, &resource->id))
            continue;
        const char *id = resource_id_format(set->arena, &resource->id);
        Location at = node_location(resource->node), other_at = node_location(other->node);
        if (str_eq(at.file, other_at.file) && at.line == other_at.line)
            return fail_at(err, at, "%s is included twice", id);
        return fail_at(err, at, "%s is also defined at %s", id, location_format(set->arena, other_at));
    }
    return true;
}

bool resources_add(ResourceSet *set, Resource *resource, Error *err) {
    if (!check_id_is_free(set, resource, err))
        return false;
    resource->position = set->all.len;
    vec_push(set->arena, &set->all, resource);
    const ResourceId *id;
    for (size_t n = 0; (id = resource_nth_id(resource, n)); n++)
        index_id(set, resource, id);
    return true;
}

bool resources_take(ResourceSet *set, ResourceSet *from, Error *err) {
    if (set->all.len == 0) {
        *set = *from;
        return resources_check_unique(set, err);
    }
    each_resource (resource, from) {
        if (!resources_add(set, resource, err))
            return false;
    }
    return true;
}

static bool states_id(const Node *object, const ResourceId *id) {
    const Node *metadata = node_get(object, "metadata");
    const char *version = value_text(node_get(object, "apiVersion"));
    if (*id->gvk.group)
        version = (version = str_after(version, id->gvk.group)) ? str_after(version, "/") : NULL;
    return str_eq(version, id->gvk.version) && str_eq(value_text(node_get(object, "kind")), id->gvk.kind) &&
           str_eq(node_str(metadata, "name"), id->name) &&
           str_eq(node_str(metadata, "namespace"), id->namespace);
}

void resources_refresh(ResourceSet *set, Resource *resource) {
    if (states_id(resource->node, &resource->id))
        return;
    ResourceId before = resource->id;
    resource->id = resource_id_of(set, resource->node);
    if (resource_id_eq(&before, &resource->id))
        return;
    vec_each_ref (former, &resource->history.former_ids)
        former->gvk = (Gvk){resource->id.gvk.group, resource->id.gvk.version, former->gvk.kind};
    index_id(set, resource, &resource->id);
    vec_push(set->arena, &set->renamed, resource);
}

bool resources_check_unique(ResourceSet *set, Error *err) {
    vec_each (resource, &set->renamed)
        if (resource->node && !check_id_is_free(set, resource, err))
            return false;
    set->renamed.len = 0;
    return true;
}

static int by_position(const void *a, const void *b) {
    size_t left = (*(Resource *const *)a)->position, right = (*(Resource *const *)b)->position;
    return (left > right) - (left < right);
}

static bool has_or_had_id(const Resource *resource, const ResourceId *wanted) {
    const ResourceId *id;
    for (size_t n = 0; (id = resource_nth_id(resource, n)); n++)
        if (resource_id_eq(id, wanted))
            return true;
    return false;
}

/* The distinct resources of a chain, in order. `id` may be NULL. */
static Resources gather(Arena *arena, const Link *link, const ResourceId *id) {
    Resources found = {0};
    for (; link; link = link->next)
        if (link->resource->node && (!id || has_or_had_id(link->resource, id)))
            vec_push(arena, &found, link->resource);
    vec_sort(&found, by_position);
    size_t distinct = 0;
    vec_each (resource, &found)
        if (distinct == 0 || found.items[distinct - 1] != resource)
            found.items[distinct++] = resource;
    found.len = distinct;
    return found;
}

Resources resources_with_id(ResourceSet *set, const ResourceId *id) {
    return gather(set->arena, map_get(&set->by_key, id->key), id);
}

Resources resources_named(ResourceSet *set, const char *name) {
    if (!*name)
        return set->all;
    if (set->by_name.len == 0) {
        each_resource (resource, set) {
            const ResourceId *id;
            for (size_t n = 0; (id = resource_nth_id(resource, n)); n++)
                index_add(set->arena, &set->by_name, id->name, resource);
        }
    }
    return gather(set->arena, map_get(&set->by_name, name), NULL);
}
