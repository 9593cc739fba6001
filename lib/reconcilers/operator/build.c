#include "reconcilers/operator/build.h"

#include <strings.h>

#include "base/attempt.h"
#include "builder/builder.h"
#include "openapi/scope.h"
#include "reconcilers/operator/templates.h"
#include "render/walk.h"
#include "snapshot/compose.h"

typedef struct {
    Arena *arena, *scratch;
    const ResourceSetSpec *spec;
    const TemplateDialect *dialect;
    TemplateValueList sets;
    Map steps; /* by the key of each object: the step that makes it */
    Remarks remarks;
    Inventory *inventory;
} ResourceSetBuild;

bool operator_annotation_is(const Node *manifest, const char *key, const char *value) {
    return strcasecmp(str_or(manifest_annotation(manifest, key), ""), value) == 0;
}

static bool is_marked(const Node *manifest, const char *key, const char *value) {
    return operator_annotation_is(manifest, key, value) ||
           strcasecmp(str_or(manifest_label(manifest, key), ""), value) == 0;
}

static const Node *spec_of(const ResourceSetBuild *build) {
    return node_get(object_manifest(build->spec->definition), "spec");
}

/* Within a step, the first object of an identity wins. */
static bool keep_object(ResourceSetBuild *build, const Node *step, Node *made) {
    const Identity written = identity_of(build->scratch, made);
    const char *key = identity_key(build->scratch, written);
    const Node *earlier = map_get(&build->steps, key);
    if (earlier)
        return earlier == step || fail_at(&build->inventory->failure, node_location(made),
                                          "the steps %s and %s both make %s", node_str(earlier, "name"),
                                          node_str(step, "name"), identity_format(build->scratch, written));
    map_put(build->scratch, &build->steps, key, step);
    set_common_metadata(build->scratch, made, node_get(spec_of(build), "commonMetadata"));
    const Node *manifest = node_detach(build->arena, made);
    Identity id = identity_of(build->arena, manifest);
    if (openapi_scope(id.group, id.kind) == SCOPE_CLUSTER)
        id.namespace = "";
    Object *object = object_new(build->arena, id, manifest);
    object->marks |= is_marked(manifest, GROUP_FLUX_OPERATOR "/prune", "disabled") ? MARK_PROTECTED : 0;
    object->marks |= is_marked(manifest, GROUP_FLUX_OPERATOR "/force", "enabled") ? MARK_FORCE : 0;
    vec_push(build->arena, &build->inventory->objects, object);
    check_object_count(build->inventory->objects.len);
    return true;
}

static void remark_incomplete(ResourceSetBuild *build, const Node *source) {
    vec_each (remark, &build->remarks)
        if (remark.kind == REMARK_UNSEEN)
            return;
    vec_push(build->scratch, &build->remarks,
             (Remark){REMARK_UNSEEN, node_location(source), UNKNOWN_INPUT,
                      "a value that git does not hold decides which objects it makes"});
}

static bool run_once(ResourceSetBuild *build, const Node *step, ResourceTemplate template, size_t index) {
    bool has_inputs = build->sets.len > 0;
    TemplateValue inputs = has_inputs ? build->sets.items[index] : value_new_map(build->scratch, &go_nil_map);
    TemplateOutput output = {0};
    attempt_progress(template.source->file);
    if (!resource_template_run(build->scratch, build->dialect, template, inputs, &output,
                               &build->inventory->failure))
        return false;
    if (output.incomplete)
        remark_incomplete(build, template.source);
    bool may_skip = has_inputs || node_is_scalar(template.source);
    vec_each (manifest, &output.manifests) {
        const char *reconcile = str_or(manifest_annotation(manifest, GROUP_FLUX_OPERATOR "/reconcile"), "");
        if (may_skip && strstr(reconcile, "${"))
            remark_incomplete(build, template.source);
        else if (!(may_skip && str_eq(reconcile, "disabled")) && !keep_object(build, step, manifest))
            return false;
    }
    return true;
}

static bool run_template(ResourceSetBuild *build, const Node *step, const Node *source) {
    ResourceTemplate template;
    if (!resource_template_parse(build->scratch, build->dialect, source, &build->spec->secrets, &template,
                                 &build->inventory->failure))
        return false;
    for (size_t i = 0; i == 0 || i < build->sets.len; i++)
        if (!run_once(build, step, template, i))
            return false;
    return true;
}

static bool has_templates(const Node *step) {
    return node_items(node_get(step, "resources"))->len || *node_str(step, "resourcesTemplate");
}

/* A spec without steps is its own only step. */
static bool run_step(ResourceSetBuild *build, const Node *step) {
    vec_each (item, node_items(node_get(step, "resources")))
        if (!run_template(build, step, item))
            return false;
    return !*node_str(step, "resourcesTemplate") ||
           run_template(build, step, node_get(step, "resourcesTemplate"));
}

static bool check_steps(const Node *spec, Error *err) {
    vec_each (step, node_items(node_get(spec, "steps"))) {
        if (has_templates(spec))
            return fail_at(err, node_location(step),
                           "steps cannot stand beside resources or resourcesTemplate");
        if (!has_templates(step))
            return fail_at(err, node_location(step),
                           "the step has neither resources nor a resourcesTemplate");
    }
    return true;
}

static bool run_steps(ResourceSetBuild *build) {
    const Node *spec = spec_of(build), *references = node_get(spec, "inputsFrom");
    Error *err = &build->inventory->failure;
    if (!check_steps(spec, err) ||
        !input_sets(build->scratch, build->spec, &build->sets, &build->remarks, err))
        return false;
    if (node_items(references)->len && build->spec->providers.len == 0)
        vec_push(build->scratch, &build->remarks,
                 (Remark){REMARK_UNSEEN_EXTRA, node_location(references), "inputsFrom",
                          "its inputsFrom selects no provider in git"});
    if (node_items(references)->len && build->sets.len == 0)
        return true;
    vec_each (step, node_items(node_get(spec, "steps")))
        if (!run_step(build, step))
            return false;
    return run_step(build, spec);
}

static const Inventory *run_build(Arena *parent, const void *spec, const Snapshot *files,
                                  const Inventory *earlier) {
    (void)earlier;
    Arena *arena = arena_new(parent, "render"), *scratch = arena_new(arena, "render");
    arena_bound(arena);
    Inventory *inventory = NEW(arena, Inventory);
    inventory->failure = error_in(arena);
    ResourceSetBuild build = {.arena = arena,
                              .scratch = scratch,
                              .spec = spec,
                              .dialect = resource_set_dialect(scratch),
                              .inventory = inventory};
    if (run_steps(&build))
        *inventory = (Inventory){.objects = inventory->objects, .failure = error_in(arena)};
    else
        *inventory = (Inventory){.state = INVENTORY_FAILED, .failure = inventory->failure};
    keep_remarks(arena, &build.remarks, inventory);
    inventory->reads = readset_finish(arena, snapshot_recording(scratch, files), "");
    arena_free(scratch);
    inventory_seal(inventory);
    return inventory;
}

const Inventory *resource_set_inventory(Renderer *renderer, const ResourceSetSpec *spec) {
    Digest key = digest_with_places(renderer, object_manifest(spec->definition));
    vec_each (provider, &spec->providers)
        key = digest_join(key, provider.object ? provider.object->digest : (Digest){{0}}, provider.name);
    vec_each (secret, &spec->secrets)
        key = digest_with(key, secret);
    InventoryJob job = {.spec = spec,
                        .key = key,
                        .path = spec->definition->id.name,
                        .has_secrets = spec->secrets.len > 0,
                        .run = run_build};
    return renderer_inventory(renderer, &job, snapshot_empty(renderer->store));
}
