#include "reconcilers/flux/root.h"

#include "base/path.h"
#include "kustomize/kustomize.h"
#include "reconcilers/flux/owner.h"
#include "snapshot/compose.h"
#include "yaml/write.h"

static const char default_namespace[] = "flux-system";

bool is_flux_kustomization(const Node *manifest) {
    return str_eq(node_str(manifest, "kind"), "Kustomization") &&
           str_starts(node_str(manifest, "apiVersion"), GROUP_FLUX_KUSTOMIZE "/");
}

const char *kustomization_path(Arena *arena, const Node *manifest) {
    return path_confine(arena, node_str(manifest, "spec.path"));
}

static Node *new_manifest(Arena *arena, const char *group, Identity id, Location at) {
    Node *manifest = node_new(arena, NODE_MAP, at);
    node_set_string(arena, manifest, "apiVersion", str_format(arena, "%s/v1", group));
    node_set_string(arena, manifest, "kind", id.kind);
    Node *metadata = node_ensure_map(arena, manifest, "metadata");
    node_set_string(arena, metadata, "name", id.name);
    node_set_string(arena, metadata, "namespace", id.namespace);
    node_ensure_map(arena, manifest, "spec");
    return manifest;
}

static const Object *as_object(Arena *arena, const Node *manifest) {
    Identity id = identity_of(arena, manifest);
    id.namespace = str_or(id.namespace, default_namespace);
    return object_new(arena, id, manifest);
}

static Identity source_identity(const Node *reference, const char *namespace) {
    return (Identity){GROUP_FLUX_SOURCE, node_str(reference, "kind"),
                      str_or(node_str(reference, "namespace"), namespace), node_str(reference, "name")};
}

/* A pruning Kustomization with the namespace and name of its source. */
static Node *new_kustomization(Arena *arena, Identity source, const char *path, Location at) {
    Identity id = {.kind = "Kustomization", .namespace = source.namespace, .name = source.name};
    Node *manifest = new_manifest(arena, GROUP_FLUX_KUSTOMIZE, id, at), *spec = node_get(manifest, "spec");
    node_set_string(arena, spec, "interval", "10m");
    node_set_string(arena, spec, "path", str_format(arena, "./%s", path_confine(arena, path)));
    node_set(arena, spec, "prune", node_new_scalar(arena, NODE_BOOL, "true", at));
    Node *reference = node_ensure_map(arena, spec, "sourceRef");
    node_set_string(arena, reference, "kind", source.kind);
    node_set_string(arena, reference, "name", source.name);
    return manifest;
}

const char *root_path(Arena *arena, const Root *root) {
    return kustomization_path(arena, object_manifest(root->definition));
}

const char *root_directory(Arena *arena, const Root *root) {
    return path_join(arena, root->dir, root_path(arena, root));
}

const char *root_text(Arena *arena, const Root *root) {
    return root_text_join(arena, root->dir, root_path(arena, root));
}

Root root_assume(Arena *arena, const char *text, const char *namespace, const char *evidence, Location at) {
    Root root = {.assumed = true, .evidence = evidence, .at = at};
    const char *path = root_text_split(arena, text, &root.dir);
    namespace = str_or(namespace, default_namespace);
    Identity source = {GROUP_FLUX_SOURCE, strstr(text, "//") ? "OCIRepository" : "GitRepository", namespace,
                       namespace};
    root.definition = as_object(arena, new_kustomization(arena, source, path, at));
    root.source = as_object(arena, new_manifest(arena, GROUP_FLUX_SOURCE, source, at));
    return root;
}

Identity kustomization_source(const Object *kustomization) {
    return source_identity(node_at(object_manifest(kustomization), "spec.sourceRef"),
                           kustomization->id.namespace);
}

void root_assume_source(Arena *arena, Root *root, Identity source, const char *path) {
    Node *manifest = node_clone(arena, object_manifest(root->definition)), *spec = node_get(manifest, "spec");
    Node *reference = node_get(spec, "sourceRef");
    node_set_string(arena, spec, "path", str_format(arena, "./%s", path));
    node_set_string(arena, reference, "kind", source.kind);
    node_set_string(arena, reference, "namespace", source.namespace);
    node_set_string(arena, reference, "name", source.name);
    root->definition = as_object(arena, manifest);
    root->source = as_object(arena, new_manifest(arena, GROUP_FLUX_SOURCE, source, root->at));
}

Root root_of_kustomization(Arena *arena, const Node *manifest, const Nodes *beside, const char *evidence) {
    Root root = {.dir = "",
                 .definition = as_object(arena, manifest),
                 .evidence = evidence,
                 .at = node_location(manifest)};
    Identity source = source_identity(node_at(manifest, "spec.sourceRef"), root.definition->id.namespace);
    vec_each (other, beside) {
        if (!root.source && str_eq(node_str(other, "kind"), source.kind) &&
            str_eq(node_str(other, "metadata.name"), source.name))
            root.source = object_new(arena, source, other);
    }
    if (!root.source)
        root.source = as_object(arena, new_manifest(arena, GROUP_FLUX_SOURCE, source, root.at));
    return root;
}

static void move_to(Node *node, Location at) {
    node->file = at.file;
    node->line = at.line;
    vec_each (item, node_items(node))
        move_to(item, at);
    vec_each_ref (field, node_fields(node)) {
        field->line = at.line;
        move_to(field->value, at);
    }
}

/* Most of an instance's patches are for Flux's Deployments, and would find no target here. */
static Node *patches_for(Arena *arena, const Node *spec, const char *source_kind, Location at) {
    Node *patches = node_new(arena, NODE_LIST, at);
    vec_each (patch, node_items(node_at(spec, "kustomize.patches"))) {
        const char *text = node_str(patch, "patch");
        if (node_get(patch, "target") || strstr(text, "kind: Kustomization") ||
            strstr(text, str_format(arena, "kind: %s", source_kind)))
            node_append(arena, patches, patch);
    }
    return patches;
}

/* Leaves the two as they are if the patches do not apply. */
static void apply_instance_patches(Renderer *renderer, const Node *spec, Node **definition, Node **source) {
    Arena *arena = renderer->arena;
    Location at = node_location(*definition);
    Node *top = node_new(arena, NODE_MAP, at), *resources = node_new(arena, NODE_LIST, at);
    node_append(arena, resources, node_new_string(arena, "sync.yaml", at));
    node_set(arena, top, "resources", resources);
    node_set(arena, top, "patches", patches_for(arena, spec, node_str(*source, "kind"), at));

    Buf text = buf_new(arena);
    node_write_yaml(&text, *definition);
    buf_add_str(&text, "---\n");
    node_write_yaml(&text, *source);
    Draft *draft = draft_new(snapshot_empty(renderer->store));
    draft_put_text(draft, "sync.yaml", buf_bytes(&text), at.file);

    KustomizeResult result = {0};
    Error err = error_in(arena);
    KustomizeRequest request = {.files = draft_snapshot(draft), .dir = "", .top = top};
    if (!kustomize_build(arena, &request, &result, &err) || result.objects.len != 2)
        return;
    move_to(*definition = result.objects.items[0], at);
    move_to(*source = result.objects.items[1], at);
}

static Root make_instance_root(Renderer *renderer, const Node *spec, const char *namespace,
                               const char *evidence) {
    Arena *arena = renderer->arena;
    const Node *sync = node_get(spec, "sync");
    Location at = node_location(node_get(sync, "path"));
    namespace = str_or(namespace, default_namespace);
    Identity id = {GROUP_FLUX_SOURCE, str_or(node_str(sync, "kind"), "GitRepository"), namespace,
                   str_or(node_str(sync, "name"), namespace)};
    Node *definition = new_kustomization(arena, id, node_str(sync, "path"), at);
    Node *source = new_manifest(arena, GROUP_FLUX_SOURCE, id, at), *source_spec = node_get(source, "spec");
    node_set_string(arena, source_spec, "url", node_str(sync, "url"));
    node_set_string(arena, node_ensure_map(arena, source_spec, "ref"),
                    str_eq(id.kind, "GitRepository") ? "name" : "tag", node_str(sync, "ref"));
    if (node_at(spec, "kustomize.patches"))
        apply_instance_patches(renderer, spec, &definition, &source);
    return (Root){.dir = "",
                  .definition = as_object(arena, definition),
                  .source = as_object(arena, source),
                  .evidence = evidence,
                  .at = at};
}

Root root_of_instance(Renderer *renderer, const Node *spec, const char *namespace, const char *evidence) {
    PointerMap *instances = renderer_memo_by_address(renderer, "instances");
    if (!pointer_map_get(instances, spec)) {
        Root root = make_instance_root(renderer, spec, namespace, evidence);
        pointer_map_put(renderer->arena, instances, spec, arena_copy(renderer->arena, &root, sizeof root));
    }
    return *(const Root *)pointer_map_get(instances, spec);
}

/* The root's own Kustomization among what it applies, or NULL. One that only has the name which the root
 * was assumed to have is a child. */
static const Object *own_definition(Arena *arena, const Root *root, const Inventory *inventory) {
    const Object *same_name = inventory_find(inventory, root->definition->id), *found = NULL;
    if (!root->assumed ||
        (same_name && (root->bootstrapped || str_eq(path_base(same_name->at.file), "gotk-sync.yaml"))))
        return same_name;
    vec_each (object, &inventory->objects) {
        const Node *manifest = is_kustomization(object->id) ? object_manifest(object) : NULL;
        if (*node_str(manifest, "spec.path") &&
            str_eq(kustomization_path(arena, manifest), root_path(arena, root)) &&
            (!found || identity_eq(kustomization_source(object), root->source->id)))
            found = object;
    }
    /* Where the root's source is in use, a Kustomization with the same path in another is a child too. */
    if (found && found != same_name && !identity_eq(kustomization_source(found), root->source->id) &&
        (root->bootstrapped || inventory_names_source(inventory, root->source->id)))
        return NULL;
    return found;
}

bool inventory_names_source(const Inventory *inventory, Identity source) {
    vec_each (object, &inventory->objects)
        if (is_kustomization(object->id) && identity_eq(kustomization_source(object), source))
            return true;
    return false;
}

static bool same_spec(const Object *a, const Object *b) {
    return node_equal(node_get(object_manifest(a), "spec"), node_get(object_manifest(b), "spec"));
}

static void adopt(Arena *arena, Root *root, const Inventory *inventory) {
    const Root was = *root;
    const Object *definition = own_definition(arena, root, inventory);
    if (definition) {
        root->definition = definition;
        root->assumed = false;
        if (!identity_eq(kustomization_source(definition), root->source->id))
            root->source =
                root_of_kustomization(arena, object_manifest(definition), &(Nodes){0}, NULL).source;
    }
    const Object *source = inventory_find(inventory, root->source->id);
    if (source)
        root->source = source;
    root->is_patched |= !same_spec(was.definition, root->definition) || !same_spec(was.source, root->source);
}

const Inventory *root_settle(const FleetRender *render, Root *root) {
    Arena *arena = render->renderer->arena;
    /* The given tree decides what the root follows, whichever ref that turns out to be. */
    FleetRender given = render_trial(render);
    given.request.ref = NULL;
    Map vars = render_cluster_vars(render, root_text(arena, root));
    for (int pass = 1;; pass++) {
        ClusterWalk walk = {.cluster = {.name = ""}, .fleet = &given, .root = *root, .vars = vars};
        Owner *owner = owner_read(arena, &walk.cluster, NULL, root->definition);
        walk_render(&walk, owner);
        adopt(arena, root, owner->inventory);
        walk_trace(&walk);
        if (pass == MOST_PASSES || (digest_eq(walk.root.definition->digest, root->definition->digest) &&
                                    digest_eq(walk.root.source->digest, root->source->digest)))
            return owner->inventory;
    }
}

/* The name of an assumed root, if a real Kustomization has Flux's default one. */
static const char unnamed_root[] = "_root";

/* Within a push it keeps its name, or all its objects would seem to move. */
static void settle_name(ClusterWalk *walk) {
    Arena *arena = walk->fleet->renderer->arena;
    const Object *assumed = walk->root.definition;
    if (!walk->root.assumed || walk->root.bootstrapped || walk->cluster.roots.items[0]->definition != assumed)
        return;
    bool taken = index_find(walk_index(walk, walk->cluster.name), index_key_of(arena, assumed->id)) != NULL;
    const char *name = taken ? unnamed_root : assumed->id.name;
    const ClusterWalk *previous = cluster_walk(walk->previous);
    if (previous && taken != str_eq(previous->root.definition->id.name, unnamed_root)) {
        name = taken ? assumed->id.name : unnamed_root;
        walk->fleet->fleet.inherits = true;
    }
    if (str_eq(name, assumed->id.name))
        return;
    Node *manifest = node_clone(arena, object_manifest(assumed));
    node_set_string(arena, node_get(manifest, "metadata"), "name", name);
    walk->root.definition = as_object(arena, manifest);
    walk_cluster(walk);
}

ClusterWalk *root_add_cluster(FleetRender *render, Root root, const char *text) {
    const char *settled = root_text(render->renderer->arena, &root);
    ClusterWalk *walk = render_add_cluster(render, root, str_or(text, settled), settled);
    if (!walk)
        return NULL;
    settle_name(walk);
    const Sources *sources = sources_of(walk, walk->cluster.name);
    walk->cluster.source_url = str_or(node_str(sources_root_spec(sources), "url"), NULL);
    walk->cluster.source_ref = sources_root_ref(sources);
    return walk;
}
