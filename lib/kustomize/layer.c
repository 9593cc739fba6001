#include "kustomize/layer.h"

#include "base/attempt.h"
#include "base/limits.h"
#include "base/url.h"

Harvest *harvest_new(Arena *arena, Build *build) {
    Harvest *harvest = NEW(arena, Harvest);
    harvest->resources = (ResourceSet){.arena = arena, .schemas = &build->schemas};
    return harvest;
}

const Nodes *layer_list(const Layer *layer, const char *key) {
    return node_items(node_get(layer->spec, key));
}

bool layer_blame(const Layer *layer, Location step) {
    Error *err = layer->err;
    Location last = err->chain.len ? err->chain.items[err->chain.len - 1] : err->at;
    if (step.file && !str_eq(last.file, step.file))
        error_included_from(err, step);
    return false;
}

bool layer_blame_resource(const Layer *layer, const Resource *resource) {
    error_prefix(layer->err, "%s", resource_id_format(layer->arena, &resource->id));
    return false;
}

void layer_note_unseen(const Layer *layer, const Node *reference, Unseen reach, const char *why) {
    if (reach > layer->harvest->unseen)
        layer->harvest->unseen = reach;
    const char *subject = url_without_credentials(layer->arena, reference->text);
    vec_push(layer->arena, &layer->build->result->remarks,
             (Remark){REMARK_UNSEEN, node_location(reference), subject,
                      str_format(layer->arena, "%s %s", subject, why)});
}

Resource *layer_add_object(const Layer *layer, Node *object) {
    attempt_progress(object->file);
    if (++layer->build->object_count > limits.objects) {
        error_set(layer->err, ERROR_LIMIT, node_location(object),
                  "the build has more than %lld objects (limits.objects)", (long long)limits.objects);
        return NULL;
    }
    Resource *resource = resource_new(&layer->harvest->resources, object);
    return resources_add(&layer->harvest->resources, resource, layer->err) ? resource : NULL;
}

const FieldSpecs *layer_specs(const Layer *layer, SpecSet set) {
    return spec_config_get(layer->arena, &layer->harvest->specs, set);
}
