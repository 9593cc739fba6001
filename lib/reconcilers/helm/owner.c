#include "reconcilers/helm/owner.h"

#include "builder/builder.h"
#include "kustomize/kustomize.h"
#include "reconcilers/flux/flux.h"
#include "reconcilers/flux/owner.h"
#include "reconcilers/helm/chart.h"
#include "reconcilers/helm/release.h"
#include "reconcilers/helm/values.h"
#include "snapshot/compose.h"

static const Node *spec_of(const Object *release) {
    return node_get(object_manifest(release), "spec");
}

bool helm_remediates(const Object *release, bool install) {
    const Node *action = node_get(spec_of(release), install ? "install" : "upgrade");
    int64_t retries = 0;
    node_int(node_at(action, "remediation.retries"), &retries);
    return !str_eq(node_str(action, "strategy.name"), "RetryOnFailure") &&
           (retries != 0 || node_true(action, "remediation.remediateLastFailure"));
}

void helm_read_spec(Arena *arena, Owner *owner) {
    const Object *release = owner->definition;
    const Node *spec = spec_of(release);
    const char *namespace = release->id.namespace;
    owner->spec = NEW(arena, HelmSpec);
    owner->target = flux_target_of(arena, owner->target, namespace, spec);
    owner->prune = true;
    owner->suspended = node_true(spec, "suspend");
    owner->cascades = !owner->suspended;
    owner->uninstalls_on_failure = str_eq(node_str(spec, "upgrade.remediation.strategy"), "uninstall") &&
                                   helm_remediates(release, false);
    vec_each (item, node_items(node_get(spec, "dependsOn"))) {
        const char *other = str_or(node_str(item, "namespace"), namespace), *name = node_str(item, "name");
        vec_push(arena, &owner->depends_on,
                 (Dependency){.key = owner_key(arena, &helm_reconciler, other, name),
                              .name = owner_name(arena, &helm_reconciler, other, name),
                              .at = node_location(item)});
    }
    vec_each (item, node_items(node_get(spec, "valuesFrom")))
        vec_push(
            arena, &owner->inputs,
            identity_key(arena, (Identity){"", node_str(item, "kind"), namespace, node_str(item, "name")}));
    helm_read_chart(arena, owner);
}

/* What helm-controller does to a chart's objects. */

typedef struct {
    ReleaseValues values;
    const Node *spec;
    const Snapshot *no_files;
} ReleaseContext;

static bool add_values(Arena *arena, const ReleaseJob *job, Node *values, Error *err) {
    return helm_merge_values(arena, &((const ReleaseContext *)job->context)->values, values, err);
}

static bool is_hook(const Node *manifest) {
    return manifest_annotation(manifest, "helm.sh/hook") != NULL;
}

static bool run_kustomize(Arena *arena, const ReleaseContext *context, const Node *settings, Nodes *objects,
                          Error *err) {
    Node *top = node_new(arena, NODE_MAP, node_location(settings));
    for (const char *const *key = WORDS("patches", "images"); *key; key++)
        if (node_items(node_get(settings, *key))->len)
            node_set(arena, top, *key, node_get(settings, *key));
    if (top->map.len == 0)
        return true;
    KustomizeRequest request = {.files = context->no_files,
                                .dir = "",
                                .top = kustomization_read_leniently(arena, top, err),
                                .objects = objects};
    KustomizeResult result;
    if (!request.top || !kustomize_build(arena, &request, &result, err)) {
        error_prefix(err, "a post-renderer fails");
        return false;
    }
    *objects = result.objects;
    return true;
}

static bool post_render(Arena *arena, const ReleaseJob *job, Nodes *objects, Error *err) {
    const ReleaseContext *context = job->context;
    bool spares_hooks = str_eq(node_str(context->spec, "postRenderStrategy"), "nohooks");
    Nodes edited = {0}, spared = {0};
    vec_each (object, objects) {
        Nodes *group = spares_hooks && is_hook(object) ? &spared : &edited;
        vec_push(arena, group, object);
    }
    vec_each (renderer, node_items(node_get(context->spec, "postRenderers")))
        if (!run_kustomize(arena, context, node_get(renderer, "kustomize"), &edited, err))
            return false;
    vec_each (object, &edited)
        set_common_metadata(arena, object, node_clone(arena, node_get(context->spec, "commonMetadata")));
    vec_append(arena, &edited, &spared);
    *objects = edited;
    return true;
}

static bool admit_crd(const Node *spec, unsigned *marks) {
    const char *on_upgrade = node_str(spec, "upgrade.crds");
    bool skipped = str_eq(node_str(spec, "install.crds"), "Skip") || node_true(spec, "install.skipCRDs");
    *marks = MARK_UNTRACKED | MARK_PROTECTED | (str_eq(on_upgrade, "CreateReplace") ? 0 : MARK_CREATE_ONLY);
    return !skipped || str_starts(on_upgrade, "Create");
}

static bool admit_hook(const Node *spec, const char *events, unsigned *marks) {
    *marks = MARK_UNTRACKED | MARK_PROTECTED | MARK_RECREATED;
    if (!strstr(events, "pre-") && !strstr(events, "post-"))
        return node_true(spec, "test.enable");
    return !node_true(spec, "install.disableHooks") || !node_true(spec, "upgrade.disableHooks");
}

/* An upgrade spares only the value "keep", and an uninstall any value. */
static bool admit(const ReleaseJob *job, const Node *manifest, HelmRole role, unsigned *marks) {
    const Node *spec = ((const ReleaseContext *)job->context)->spec;
    if (role == HELM_FROM_CRDS)
        return admit_crd(spec, marks);
    if (role == HELM_HOOK)
        return admit_hook(spec, str_or(manifest_annotation(manifest, "helm.sh/hook"), ""), marks);
    const char *policy = manifest_annotation(manifest, HELM_POLICY);
    *marks = str_eq(policy, "keep") ? MARK_PROTECTED : policy ? MARK_NO_CASCADE : 0;
    return true;
}

/* Rendering. */

static bool has_unmarked_secret(const ReleaseValues *values) {
    vec_each (secret, &values->secrets)
        vec_each (field, node_fields(spec_of(values->release)))
            if (!str_eq(field.key, "values") && holds_text(field.value, secret))
                return true;
    return false;
}

static const Inventory *inventory_of(ClusterWalk *walk, const Owner *owner, const ReleaseValues *values,
                                     const FoundChart *found) {
    Renderer *renderer = walk->fleet->renderer;
    Arena *arena = renderer->arena;
    const Node *spec = spec_of(owner->definition);
    Digest key = helm_values_digest(values);
    HelmTarget target = helm_target(arena, owner->definition);
    if (found->failure)
        return inventory_failed(arena, found->failure);
    if (found->unseen.message)
        return release_unseen(renderer, key, found->unseen);
    if (strstr(target.name, "${") || strstr(target.name, "ENC["))
        return release_unseen(renderer, key,
                              (Remark){REMARK_UNSEEN, owner->definition->at, target.name,
                                       "the release's name needs a variable that git does not hold"});
    ReleaseContext context = {*values, spec,
                              node_get(spec, "postRenderers") ? snapshot_empty(renderer->store) : NULL};
    ReleaseJob job = {.chart = found->place,
                      .replaces_defaults = true,
                      .version_metadata = found->version_metadata,
                      .name = target.name,
                      .namespace = target.namespace,
                      .skip_schema = node_true(spec, "install.disableSchemaValidation") ||
                                     node_true(spec, "upgrade.disableSchemaValidation"),
                      .context = arena_copy(arena, &context, sizeof context),
                      .key = key,
                      .has_secrets = has_unmarked_secret(values),
                      .add_values = add_values,
                      .post_render = post_render,
                      .admit = admit};
    return helm_check_tag(arena, found, release_inventory(walk, owner, arena_copy(arena, &job, sizeof job)));
}

/* The owners that a chart defines know secrets by their text. */
static void pass_secrets_on(Arena *arena, Owner *owner) {
    vec_append(arena, &owner->secrets, &helm_spec(owner)->values.secrets);
    vec_each (object, &owner->inventory->objects)
        if (object->marks & MARK_HOLDS_SECRET && reconciler_of_owner(object->id)) {
            Strings secrets = manifest_secrets(arena, object_manifest(object));
            vec_append(arena, &owner->secrets, &secrets);
        }
}

void helm_render_owner(ClusterWalk *walk, Owner *owner) {
    HelmSpec *spec = helm_spec(owner);
    FoundChart found = helm_find_chart(walk, owner, NULL);
    spec->values = helm_find_values(walk, owner);
    spec->template = found.template;
    spec->chart_source = found.source;
    spec->chart = found.place;
    spec->kubernetes = release_kubernetes(owner);
    owner->source = found.source_key;
    owner->source_state = found.source_state;
    owner->path = str_or(found.place.path, "");
    owner->chart = found.place.remote ? found.place.remote->name : owner->chart;
    owner->inventory = inventory_of(walk, owner, &spec->values, &found);
    pass_secrets_on(walk->fleet->renderer->arena, owner);
}

bool helm_is_outdated(const Owner *owner) {
    Version then = helm_spec(owner)->kubernetes, now = release_kubernetes(owner);
    return then.major != now.major || then.minor != now.minor;
}

static bool is_beside(const Owner *release, const Object *object) {
    return object && release->parent && inventory_find(release->parent->inventory, object->id);
}

/* What the release's parent applies arrives together with the release's new spec. All else may come first. */
const Inventory *helm_render_again(ClusterWalk *walk, const Owner *owner) {
    const HelmSpec *spec = helm_spec(owner);
    ReleaseValues values = helm_find_values(walk, owner);
    vec_each (input, &spec->values.inputs)
        if (!values.inputs.items[input_index].object || !input.object || is_beside(owner, input.object))
            values.inputs.items[input_index] = input;
    vec_each (secret, &spec->values.secrets)
        strings_add(walk->fleet->renderer->arena, &values.secrets, secret);
    bool with_spec = is_beside(owner, spec->chart_source);
    FoundChart found = helm_find_chart(walk, owner, with_spec ? spec->chart_source : NULL);
    return inventory_of(walk, owner, &values, &found);
}

static bool differ_only_in_values(const Node *before, const Node *after) {
    const Node *sides[] = {before, after};
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        vec_each (field, node_fields(sides[side]))
            if (!str_eq(field.key, "values") && !node_equal(field.value, node_get(sides[!side], field.key)))
                return false;
    return true;
}

static bool may_come_into_sight(const Owner *release) {
    const RemoteChart *chart = helm_spec(release)->chart.remote;
    return chart && chart->allowed;
}

/* Old values matter only if they can meet another chart, or other values, without the new ones. */
bool helm_stays_alike(const Owner *before, const Owner *after) {
    const HelmSpec *spec = helm_spec(after);
    if (after->inventory->state == INVENTORY_FOREIGN)
        return before->suspended == after->suspended && !may_come_into_sight(before) &&
               !may_come_into_sight(after);
    if (digest_eq(before->definition->digest, after->definition->digest))
        return true;
    bool chart_comes_with_spec =
        node_get(spec_of(after->definition), "chart") || is_beside(after, spec->chart_source);
    return spec->chart.remote && chart_comes_with_spec && after->inputs.len == 0 &&
           differ_only_in_values(spec_of(before->definition), spec_of(after->definition));
}

static bool is_watched(const Object *input) {
    return str_eq(manifest_label(object_manifest(input), "reconcile.fluxcd.io/watch"), "Enabled");
}

static bool has_same_spec_and_chart(const Owner *before, const Owner *after) {
    const Remark *old = release_chart(before->inventory), *new = release_chart(after->inventory);
    return digest_eq(before->definition->digest, after->definition->digest) &&
           (!old || !new || str_eq(old->message, new->message));
}

const Object *helm_unwatched_input(const Owner *before, const Owner *after) {
    const Object *found = NULL;
    if (before && (!has_same_spec_and_chart(before, after) ||
                   helm_spec(before)->values.inputs.len != helm_spec(after)->values.inputs.len))
        return NULL;
    vec_each (input, &helm_spec(after)->values.inputs) {
        const Object *old = before ? helm_spec(before)->values.inputs.items[input_index].object : NULL;
        if (!input.object || (old && digest_eq(old->digest, input.object->digest)))
            continue;
        if (!is_watched(input.object))
            found = input.object;
        else if (before)
            return NULL;
    }
    return found;
}

Millis helm_notice_delay(const Owner *before, const Owner *after) {
    Millis interval;
    return helm_unwatched_input(before, after) &&
                   duration_parse(node_str(spec_of(after->definition), "interval"), &interval)
               ? interval
               : 0;
}
