#include "kustomize/edit.h"

#include "kustomize/replacement.h"

static bool finish(const Layer *layer) {
    each_resource (resource, &layer->harvest->resources) {
        if (!replacements_check(layer, resource))
            return false;
        const Node *annotations = resource_annotations(resource);
        if (annotations && node_fields(annotations)->len == 0)
            node_remove(node_get(resource->node, "metadata"), "annotations");
    }
    return true;
}

bool kustomize_replace(Arena *arena, const Nodes *objects, const Node *replacements, Error *err) {
    if (!replacements)
        return true;
    const Node *entries = shape_read(arena, replacements, SHAPE_REPLACEMENT_ENTRY, SHAPE_LENIENT | SHAPE_LIST,
                                     "replacements", err);
    if (!entries)
        return false;
    KustomizeResult result = {0};
    Build build = {.request = &(KustomizeRequest){0}, .result = &result};
    Layer layer = {
        .arena = arena, .err = err, .build = &build, .harvest = harvest_new(arena, &build), .dir = ""};
    vec_each (object, objects)
        if (!layer_add_object(&layer, object))
            return false;
    return replacements_apply(&layer, entries) && finish(&layer);
}
