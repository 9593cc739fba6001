#include "kustomize/resource_table.h"

#include "kustomize/value.h"

/* The index only grows, so whoever reads it checks that each entry still holds. */
typedef struct IdLink {
    Resource *resource;
    const struct IdLink *next;
} IdLink;

Resource *resource_new(const ResourceTable *set, Node *object) {
    Resource *resource = NEW(set->arena, Resource);
    resource->node = object;
    resource->id = resource_id_of(set->arena, set->schemas, object);
    return resource;
}

static void index_id(ResourceTable *set, Resource *resource, const ResourceId *id) {
    const IdLink *next = map_get(&set->by_key, id->key);
    if (!next || next->resource != resource)
        map_put(set->arena, &set->by_key, id->key,
                arena_copy(set->arena, &(IdLink){resource, next}, sizeof(IdLink)));
}

static bool check_id_is_free(const ResourceTable *set, const Resource *resource, Error *err) {
    for (const IdLink *link = map_get(&set->by_key, resource->id.key); link; link = link->next) {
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

bool resources_add(ResourceTable *set, Resource *resource, Error *err) {
    if (!check_id_is_free(set, resource, err))
        return false;
    resource->position = set->all.len;
    vec_push(set->arena, &set->all, resource);
    each_id (id, resource)
        index_id(set, resource, id);
    resource_index_add(set->arena, &set->index, resource);
    return true;
}

bool resources_take(ResourceTable *set, ResourceTable *from, Error *err) {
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

static void change_id(ResourceTable *set, Resource *resource) {
    ResourceId before = resource->id;
    resource->id = resource_id_of(set->arena, set->schemas, resource->node);
    if (resource_id_eq(&before, &resource->id))
        return;
    vec_each_ref (former, &resource->history.former_ids)
        former->gvk = (Gvk){resource->id.gvk.group, resource->id.gvk.version, former->gvk.kind};
    index_id(set, resource, &resource->id);
    vec_push(set->arena, &set->renamed, resource);
}

void resources_refresh(ResourceTable *set, Resource *resource) {
    if (!states_id(resource->node, &resource->id))
        change_id(set, resource);
    resource_index_add(set->arena, &set->index, resource);
}

bool resources_check_unique(ResourceTable *set, Error *err) {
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
    each_id (id, resource)
        if (resource_id_eq(id, wanted))
            return true;
    return false;
}

Resources resources_with_id(ResourceTable *set, const ResourceId *id) {
    Resources found = {0};
    for (const IdLink *link = map_get(&set->by_key, id->key); link; link = link->next)
        if (link->resource->node && has_or_had_id(link->resource, id))
            vec_push(set->arena, &found, link->resource);
    vec_sort(&found, by_position);
    size_t distinct = 0;
    vec_each (resource, &found)
        if (distinct == 0 || found.items[distinct - 1] != resource)
            found.items[distinct++] = resource;
    found.len = distinct;
    return found;
}

Resources resources_with(ResourceTable *set, IndexedField indexed, const char *word) {
    return *word ? resource_index_find(set->arena, &set->index, &set->all, indexed, word) : set->all;
}
