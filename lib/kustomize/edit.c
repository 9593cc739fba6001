#include "kustomize/edit.h"

#include "kustomize/patch.h"
#include "kustomize/replacement.h"

typedef bool Edit(const Layer *layer, const Node *entries);

static bool edit_objects(Arena *arena, Nodes *objects, Edit *edit, const Node *entries, Remarks *remarks,
                         Error *err) {
    KustomizeResult result = {0};
    Build build = {.request = &(KustomizeRequest){0}, .result = &result};
    Layer layer = {
        .arena = arena, .err = err, .build = &build, .harvest = harvest_new(arena, &build), .dir = ""};
    vec_each (object, objects)
        if (!layer_add_object(&layer, object))
            return false;
    if (!edit(&layer, entries))
        return false;
    Nodes edited = {0};
    each_resource (resource, &layer.harvest->resources) {
        if (!replacements_check(&layer, resource))
            return false;
        const Node *annotations = resource_annotations(resource);
        if (annotations && node_fields(annotations)->len == 0)
            node_remove(node_get(resource->node, "metadata"), "annotations");
        vec_push(arena, &edited, resource->node);
    }
    *objects = edited;
    if (remarks)
        vec_append(arena, remarks, &result.remarks);
    return true;
}

static bool apply_patches(const Layer *layer, const Node *entries) {
    vec_each (entry, node_items(entries))
        if (!patch_apply(layer, entry))
            return false;
    return true;
}

bool kustomize_patch(Arena *arena, Nodes *objects, const Node *patches, Remarks *remarks, Error *err) {
    if (!patches)
        return true;
    const Node *entries = shape_read(arena, patches, SHAPE_PATCH, SHAPE_LENIENT | SHAPE_LIST, "patches", err);
    return entries && edit_objects(arena, objects, apply_patches, entries, remarks, err);
}

bool kustomize_replace(Arena *arena, Nodes *objects, const Node *replacements, Error *err) {
    if (!replacements)
        return true;
    const Node *entries = shape_read(arena, replacements, SHAPE_REPLACEMENT_ENTRY, SHAPE_LENIENT | SHAPE_LIST,
                                     "replacements", err);
    return entries && edit_objects(arena, objects, replacements_apply, entries, NULL, err);
}
