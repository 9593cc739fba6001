#include "kustomize/layer.h"

#include "base/attempt.h"
#include "base/limits.h"
#include "base/url.h"

BuildOutput *build_output_new(Arena *arena, KustomizeBuild *build) {
    BuildOutput *output = NEW(arena, BuildOutput);
    output->resources = (ResourceTable){.arena = arena, .schemas = &build->schemas};
    return output;
}

Layer layer_at_top(Arena *arena, KustomizeBuild *build, Error *err) {
    const KustomizeRequest *request = build->request;
    const char *real_dir = snapshot_real_path(arena, request->files, request->dir);
    return (Layer){.arena = arena,
                   .err = err,
                   .build = build,
                   .output = build_output_new(arena, build),
                   .depth = request->depth,
                   .dir = real_dir ? real_dir : request->dir,
                   .origin_dir = ""};
}

const Nodes *layer_list(const Layer *layer, const char *key) {
    return node_items(node_get(layer->spec, key));
}

bool layer_fail_from(const Layer *layer, Location step) {
    Error *err = layer->err;
    Location last = err->chain.len ? err->chain.items[err->chain.len - 1] : err->at;
    if (step.file && !str_eq(last.file, step.file))
        error_included_from(err, step);
    return false;
}

bool layer_fail_in_resource(const Layer *layer, const Resource *resource) {
    error_prefix(layer->err, "%s", resource_id_format(layer->arena, &resource->id));
    return false;
}

void layer_note_unseen(const Layer *layer, const Node *reference, Unseen reach, const char *why) {
    if (reach > layer->output->unseen)
        layer->output->unseen = reach;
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
    Resource *resource = resource_new(&layer->output->resources, object);
    return resources_add(&layer->output->resources, resource, layer->err) ? resource : NULL;
}

const FieldSpecs *layer_specs(const Layer *layer, SpecSet set) {
    return spec_config_get(layer->arena, &layer->output->specs, set);
}
