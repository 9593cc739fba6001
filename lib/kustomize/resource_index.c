#include "kustomize/resource_index.h"

#include "kustomize/value.h"

static void insert_in_order(Arena *arena, Resources *list, Resource *resource) {
    size_t low = 0, high = list->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle]->position < resource->position)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < list->len && list->items[low] == resource)
        return;
    vec_push(arena, list, resource);
    memmove(list->items + low + 1, list->items + low, (list->len - 1 - low) * sizeof *list->items);
    list->items[low] = resource;
}

static void file_under(Arena *arena, Map *index, const char *word, Resource *resource) {
    Resources *list = map_get(index, word);
    if (!list)
        map_put(arena, index, word, list = NEW(arena, Resources));
    insert_in_order(arena, list, resource);
}

static void file_resource(Arena *arena, Map *index, IndexedField indexed, Resource *resource) {
    if (indexed == INDEX_LABEL || indexed == INDEX_ANNOTATION) {
        const char *path = indexed == INDEX_LABEL ? "metadata.labels" : "metadata.annotations";
        vec_each (pair, node_fields(node_at(resource->node, path))) {
            file_under(arena, index, pair.key, resource);
            file_under(arena, index, value_text(pair.value), resource);
        }
        return;
    }
    each_id (id, resource) {
        file_under(arena, index,
                   indexed == INDEX_NAME   ? id->name
                   : indexed == INDEX_KIND ? id->gvk.kind
                                           : id->scope,
                   resource);
        if (indexed == INDEX_NAMESPACE)
            file_under(arena, index, id->namespace, resource);
    }
}

Resources resource_index_find(Arena *arena, ResourceIndex *index, const Resources *all, IndexedField indexed,
                              const char *word) {
    if (!index->indexes[indexed]) {
        index->indexes[indexed] = NEW(arena, Map);
        vec_each (resource, all)
            file_resource(arena, index->indexes[indexed], indexed, resource);
    }
    const Resources *found = map_get(index->indexes[indexed], word);
    return found ? *found : (Resources){0};
}

void resource_index_add(Arena *arena, ResourceIndex *index, Resource *resource) {
    for (IndexedField indexed = 0; indexed < INDEX_COUNT; indexed++)
        if (index->indexes[indexed])
            file_resource(arena, index->indexes[indexed], indexed, resource);
}

void resource_index_drop_metadata(ResourceIndex *index) {
    index->indexes[INDEX_LABEL] = index->indexes[INDEX_ANNOTATION] = NULL;
}
