#include "kustomize/kustomize.h"

#include "kustomize/accumulate.h"
#include "kustomize/generate.h"
#include "kustomize/input.h"
#include "kustomize/order.h"
#include "kustomize/origin.h"
#include "kustomize/parts.h"
#include "kustomize/references.h"
#include "kustomize/replacement.h"
#include "kustomize/round_trip.h"
#include "kustomize/transform.h"
#include "kustomize/value.h"
#include "kustomize/vars.h"
#include "yaml/write.h"

static bool check_resource(const Resource *resource, Error *err) {
    /* kustomize keeps former names as one text with commas between them, and skips empty ones. */
    const Location at = node_location(resource->node);
    vec_each_ref (former, &resource->history.former_ids) {
        if (strchr(former->name, ','))
            return fail_at(err, at, "kustomize cannot edit %s, whose name has a comma", former->name);
        if ((!*former->name || !*former->gvk.kind) && resource->history.former_ids.len > 1)
            return fail_at(err, at, "a patch left the object without a name or a kind");
    }
    return input_check_object(resource->node, err) &&
           value_check_pairs(node_get(resource->node, "metadata"), "annotations", err);
}

static bool drop_local_config(const Layer *top, Resources *kept) {
    each_resource (resource, &top->output->resources) {
        if (!check_resource(resource, top->err))
            return false;
        const Node *local = node_get(resource_annotations(resource), "config.kubernetes.io/local-config");
        if (local && !str_eq(value_text(local), "false"))
            resource->node = NULL;
        else
            vec_push(top->arena, kept, resource);
    }
    return resources_check_unique(&top->output->resources, top->err);
}

static bool add_managed_by(const Layer *top) {
    if (!origin_is_requested(top, "managedByLabel"))
        return true;
    Node *pairs = node_new(top->arena, NODE_MAP, node_location(node_get(top->spec, "buildMetadata")));
    node_set_string(top->arena, pairs, "app.kubernetes.io/managed-by", "kustomize-v5.8.1");
    FieldSpec spec = {.gvk = {"", "", ""}, .path = "metadata/labels", .create = true};
    return transform_pairs(top, pairs, &(FieldSpecs){.items = &spec, .len = 1});
}

/* Where kustomize writes the keys, the usual advice to quote one would not help. */
static bool check_written_keys(const Resource *resource, Error *err) {
    const char *const *maps =
        WORDS("metadata.annotations", "metadata.labels", resource->history.generated ? "data" : NULL);
    for (; *maps; maps++)
        vec_each_ref (field, node_fields(node_at(resource->node, *maps)))
            if (field->key_kind != NODE_STRING)
                return fail_at(err, field_location(field),
                               "kustomize cannot print the key %s in %s: it writes such keys "
                               "without quotes, and then this one is no string",
                               field->key, *maps);
    return true;
}

/* Called before and after the names get their hashes, as ids have to be unique both times. */
static void note_boundary(const Layer *top) {
    const KustomizeBuild *build = top->build;
    KustomizeBoundary *boundary = build->request->boundary;
    if (!boundary)
        return;
    each_resource (resource, &top->output->resources)
        boundary_claim(boundary, resource->id.key);
    boundary->affects_all = build->schemas.chosen || build->repeats_keys || top->output->vars.len > 0;
    for (SpecSet set = 0; set < SPEC_SET_COUNT; set++)
        boundary->affects_all |= !top->output->specs.sets[set].is_default;
    boundary->includes = build->include_count;
    boundary->objects = build->object_count;
    boundary->generated_bytes = build->generated_bytes;
}

static bool finish(const Layer *top) {
    note_boundary(top);
    generate_hashes(top);
    Resources kept = {0};
    if (!references_fix(top) || !vars_resolve(top) || !drop_local_config(top, &kept) ||
        !add_managed_by(top) ||
        !order_resources(top->arena, &kept, node_get(top->spec, "sortOptions"),
                         top->build->request->legacy_order, top->err))
        return false;
    note_boundary(top);
    Nodes objects = {0};
    vec_each (resource, &kept) {
        origin_finish_annotations(top, resource);
        if (!replacements_check(top, resource) || !check_written_keys(resource, top->err) ||
            !node_fits_json(resource->node, top->err) ||
            !yaml_round_trip(top->arena, resource->node, top->err))
            return false;
        vec_push(top->arena, &objects, resource->node);
    }
    top->build->result->objects = objects;
    return true;
}

/* Finds the includes that led to the file at fault, for an error that showed only later. */
static void trace_includes(const KustomizeResult *result, Error *err) {
    const char *file = err->at.file;
    for (size_t i = result->inclusions.len; i-- > 0;) {
        const Inclusion *inclusion = &result->inclusions.items[i];
        if (file && str_eq(inclusion->path, file) && inclusion->from.file) {
            error_included_from(err, inclusion->from);
            file = inclusion->from.file;
        }
    }
}

void kustomize_drop_repeated_remarks(Arena *arena, Remarks *remarks) {
    Map seen = {0};
    size_t kept = 0;
    vec_each (remark, remarks)
        if (map_add(arena, &seen,
                    str_format(arena, "%s %s", location_format(arena, remark.at), remark.message), NULL))
            remarks->items[kept++] = remark;
    remarks->len = kept;
}

bool kustomize_build(Arena *arena, const KustomizeRequest *request, KustomizeResult *result, Error *err) {
    *result = (KustomizeResult){0};
    KustomizeBuild build = {.request = request, .result = result};
    Layer top = layer_at_top(arena, &build, err);
    bool ok = accumulate_open(&top, request->top, NOWHERE);
    build.tracks_origins = layer_list(&top, "buildMetadata")->len > 0;
    for (size_t i = 0; ok && request->objects && i < request->objects->len; i++)
        ok = layer_add_object(&top, request->objects->items[i]) != NULL;
    ok = ok && accumulate(&top);
    if (ok && !(ok = finish(&top)))
        trace_includes(result, err);
    kustomize_drop_repeated_remarks(arena, &result->remarks);
    return ok;
}

static bool finish_replacements(const Layer *layer) {
    each_resource (resource, &layer->output->resources) {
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
    KustomizeBuild build = {.request = &(KustomizeRequest){0}, .result = &result};
    Layer layer = {
        .arena = arena, .err = err, .build = &build, .output = build_output_new(arena, &build), .dir = ""};
    vec_each (object, objects)
        if (!layer_add_object(&layer, object))
            return false;
    return replacements_apply(&layer, entries) && finish_replacements(&layer);
}
