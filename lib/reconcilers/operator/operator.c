#include "reconcilers/operator/operator.h"

#include "builder/builder.h"
#include "model/labels.h"
#include "reconcilers/operator/build.h"
#include "render/clusters.h"

#define PROVIDER_KIND "ResourceSetInputProvider"
#define OPERATOR_PROTECTION GROUP_FLUX_OPERATOR "/prune: disabled"

static bool is_provider(const Object *object) {
    return identity_is(object->id, GROUP_FLUX_OPERATOR, PROVIDER_KIND);
}

static const Nodes *references_of(const Owner *owner) {
    return node_items(node_at(object_manifest(owner->definition), "spec.inputsFrom"));
}

/* A selector has to see them all. */
static void lookup_keys(Arena *arena, const Object *object, Strings *keys) {
    if (is_provider(object))
        vec_push(arena, keys, INDEX_UNNAMED);
}

static void read_spec(Arena *arena, Owner *owner) {
    const Node *manifest = object_manifest(owner->definition);
    owner->prune = true;
    owner->suspended = operator_annotation_is(manifest, GROUP_FLUX_OPERATOR "/reconcile", "disabled");
    owner->cascades = !owner->suspended;
    owner->force = operator_annotation_is(manifest, GROUP_FLUX_OPERATOR "/force", "enabled");
    vec_each (item, node_items(node_at(manifest, "spec.dependsOn"))) {
        const char *api = node_str(item, "apiVersion");
        Identity id = {str_copy_n(arena, api, strcspn(api, "/")), node_str(item, "kind"),
                       node_str(item, "namespace"), node_str(item, "name")};
        const Reconciler *other = reconciler_of_owner(id);
        if (other && node_true(item, "ready"))
            vec_push(arena, &owner->depends_on,
                     (Dependency){.key = owner_key(arena, other, id.namespace, id.name),
                                  .name = owner_name(arena, other, id.namespace, id.name),
                                  .at = node_location(item)});
    }
}

/* Any owner may yet render a provider. */
static bool is_ready(ClusterWalk *walk, const Owner *owner) {
    (void)walk;
    return references_of(owner)->len == 0;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const InputProvider *)a)->name, ((const InputProvider *)b)->name);
}

/* The providers of the owner's namespace, by name. */
static Map providers_in(ClusterWalk *walk, const Owner *owner) {
    Map found = {0};
    if (references_of(owner)->len == 0)
        return found;
    vec_each (entry, index_unnamed(walk_index(walk, owner_controller_cluster(owner)))) {
        const Object *object = entry.value;
        if (is_provider(object) && str_eq(object->id.namespace, owner->definition->id.namespace))
            map_put(walk->fleet->renderer->arena, &found, object->id.name, object);
    }
    return found;
}

static ResourceSetSpec *spec_with(Arena *arena, const Owner *owner, const Map *providers) {
    ResourceSetSpec *spec = NEW(arena, ResourceSetSpec);
    *spec = (ResourceSetSpec){.definition = owner->definition, .secrets = owner->secrets};
    Map taken = {0};
    vec_each (reference, references_of(owner)) {
        const char *name = node_str(reference, "name");
        Location at = node_location(reference);
        if (*name && map_add(arena, &taken, name, NULL))
            vec_push(arena, &spec->providers, (InputProvider){name, map_get(providers, name), at});
        vec_each (entry, providers)
            if (!*name &&
                labels_match(node_get(reference, "selector"),
                             node_at(object_manifest(entry.value), "metadata.labels")) &&
                map_add(arena, &taken, entry.key, NULL))
                vec_push(arena, &spec->providers, (InputProvider){entry.key, entry.value, at});
    }
    vec_sort(&spec->providers, by_name);
    return spec;
}

/* Any owner's postBuild may have put the value of a Secret into a provider. */
static void add_secrets_of(Arena *arena, const Object *provider, Owner *owner) {
    const Node *values = node_at(object_manifest(provider), "spec.defaultValues");
    vec_each (other, &owner->cluster->owners)
        vec_each (secret, &other->secrets)
            if (other != owner && holds_text(values, secret))
                strings_add(arena, &owner->secrets, secret);
}

static void render(ClusterWalk *walk, Owner *owner) {
    Arena *arena = walk->fleet->renderer->arena;
    Map providers = providers_in(walk, owner);
    owner->secrets = secrets_in_definition(arena, owner);
    ResourceSetSpec *spec = spec_with(arena, owner, &providers);
    vec_each (provider, &spec->providers) {
        if (provider.object)
            add_secrets_of(arena, provider.object, owner);
        vec_push(arena, &owner->inputs,
                 identity_key(arena, (Identity){GROUP_FLUX_OPERATOR, PROVIDER_KIND,
                                                owner->definition->id.namespace, provider.name}));
    }
    spec->secrets = owner->secrets;
    owner->inventory = resource_set_inventory(walk->fleet->renderer, spec);
}

/* The old spec may meet the new providers. One that leaves the set's own parent is still there then, as
 * the parent applies the new spec before it prunes. */
static const Inventory *render_again(ClusterWalk *walk, const Owner *owner) {
    Arena *arena = walk->fleet->renderer->arena;
    ClusterWalk *later = cluster_walk(fleet_same_cluster(&walk->fleet->fleet, owner->cluster));
    Map earlier = providers_in(walk, owner), providers = later ? providers_in(later, owner) : earlier;
    vec_each (entry, &earlier)
        if (later && inventory_find(owner->parent->inventory, ((const Object *)entry.value)->id))
            map_add(arena, &providers, entry.key, entry.value);
    return resource_set_inventory(walk->fleet->renderer, spec_with(arena, owner, &providers));
}

static OnArrival on_arrival(const Owner *owner, const Object *copy) {
    (void)owner;
    (void)copy;
    return ARRIVAL_ADOPTS;
}

/* It prunes only what still has its labels, and only another ResourceSet replaces those. */
static bool yields_to(const Owner *owner, const Owner *other) {
    return other->reconciler == owner->reconciler;
}

static RenameHints rename_hints(Arena *arena, const Object *definition) {
    const Node *spec = node_get(object_manifest(definition), "spec");
    return (RenameHints){.deploys = spec ? digest_hex(arena, node_digest(spec)) : ""};
}

static const char *describe(Arena *arena, const Owner *owner) {
    return str_format(arena, "%s runs its templates over its inputs", owner->name);
}

static Advice protect(Arena *arena, const Plan *plan, const Change *change, const char *step) {
    (void)plan;
    Advice advice = {.text = str_format(arena,
                                        "push this annotation in its template in %s first, let the operator "
                                        "apply it, then push the %s:",
                                        change->from->name, step)};
    vec_push(arena, &advice.lines, OPERATOR_PROTECTION);
    return advice;
}

static void label(Arena *arena, const Owner *owner, Node *manifest) {
    Node *labels = node_ensure_map(arena, node_ensure_map(arena, manifest, "metadata"), "labels");
    node_set_string(arena, labels, "resourceset." GROUP_FLUX_OPERATOR "/name", owner->definition->id.name);
    node_set_string(arena, labels, "resourceset." GROUP_FLUX_OPERATOR "/namespace",
                    owner->definition->id.namespace);
}

const Reconciler resource_set_reconciler = {
    .group = GROUP_FLUX_OPERATOR,
    .kind = "ResourceSet",
    .tool = "the Flux Operator",
    .mode = APPLIED_BY_CONTROLLER,

    .lookup_keys = lookup_keys,
    .read_spec = read_spec,
    .is_ready = is_ready,
    .render = render,
    .render_again = render_again,

    .on_arrival = on_arrival,
    .yields_to = yields_to,
    .rename_hints = rename_hints,

    .protection = OPERATOR_PROTECTION,
    .force = GROUP_FLUX_OPERATOR "/force: enabled",
    .list_command = "flux-operator tree resourceset",
    .describe = describe,
    .protect = protect,
    .label = label,
};

const Reconciler flux_instance_reconciler = {
    .group = GROUP_FLUX_OPERATOR,
    .kind = "FluxInstance",
    .tool = "the Flux Operator",
    .mode = APPLIED_BY_CONTROLLER,
    .unseen = "the Flux Operator makes Flux's own objects in the cluster",
};
