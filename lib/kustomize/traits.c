#include "kustomize/traits.h"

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

static void file_resource(Arena *arena, Map *index, Trait trait, Resource *resource) {
    if (trait == TRAIT_LABEL || trait == TRAIT_ANNOTATION) {
        const char *path = trait == TRAIT_LABEL ? "metadata.labels" : "metadata.annotations";
        vec_each (pair, node_fields(node_at(resource->node, path))) {
            file_under(arena, index, pair.key, resource);
            file_under(arena, index, value_text(pair.value), resource);
        }
        return;
    }
    each_id (id, resource) {
        file_under(arena, index,
                   trait == TRAIT_NAME   ? id->name
                   : trait == TRAIT_KIND ? id->gvk.kind
                                         : id->scope,
                   resource);
        if (trait == TRAIT_NAMESPACE)
            file_under(arena, index, id->namespace, resource);
    }
}

Resources traits_find(Arena *arena, Traits *traits, const Resources *all, Trait trait, const char *word) {
    if (!traits->indexes[trait]) {
        traits->indexes[trait] = NEW(arena, Map);
        vec_each (resource, all)
            file_resource(arena, traits->indexes[trait], trait, resource);
    }
    const Resources *found = map_get(traits->indexes[trait], word);
    return found ? *found : (Resources){0};
}

void traits_note(Arena *arena, Traits *traits, Resource *resource) {
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
        if (traits->indexes[trait])
            file_resource(arena, traits->indexes[trait], trait, resource);
}

void traits_forget_metadata(Traits *traits) {
    traits->indexes[TRAIT_LABEL] = traits->indexes[TRAIT_ANNOTATION] = NULL;
}
