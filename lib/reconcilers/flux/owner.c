#include "reconcilers/flux/owner.h"

#include <strings.h>

#include "base/path.h"
#include "builder/builder.h"
#include "reconcilers/flux/flux.h"
#include "reconcilers/flux/ignored_fields.h"
#include "reconcilers/flux/root.h"

/* Owner.spec */
typedef struct {
    BuildSpec build;
    IgnoredFields ignored;
    Strings unresolved; /* variables in its definition that its parent had to leave as text */
} FluxSpec;

static FluxSpec *flux_spec(const Owner *owner) {
    return owner->spec;
}

static const Node *spec_of(const Owner *owner) {
    return node_get(object_manifest(owner->definition), "spec");
}

bool deletes_without_pruning(const Object *definition) {
    return str_index(node_str(object_manifest(definition), "spec.deletionPolicy"),
                     WORDS("Delete", "WaitForTermination")) >= 0;
}

static bool has_remote_parts(const Inventory *inventory) {
    vec_each (remark, &inventory->remarks)
        if (remark.kind == REMARK_UNSEEN)
            return true;
    return false;
}

bool flux_spec_is_known(const Owner *owner) {
    const ClusterWalk *walk = cluster_walk(owner->cluster);
    for (; owner; owner = owner->parent) {
        const char *policy =
            manifest_annotation(object_manifest(owner->definition), GROUP_FLUX_KUSTOMIZE "/ssa");
        if ((owner->definition->marks & MARKS_THAT_SKIP_APPLY) ||
            strcasecmp(str_or(policy, ""), "Merge") == 0 ||
            (owner->parent && has_remote_parts(owner->parent->inventory)))
            return false;
    }
    return walk && !walk->root.assumed;
}

/* Another cluster is known only by where its credentials are kept. */
const char *flux_target_of(Arena *arena, const char *cluster, const char *namespace, const Node *spec) {
    const Node *access = node_get(spec, "kubeConfig");
    const char *name = str_or(node_str(access, "secretRef.name"), node_str(access, "configMapRef.name"));
    const char *key = node_str(access, "secretRef.key");
    if (!*name)
        return cluster;
    bool own_key = *key && !str_eq(key, "value") && !str_eq(key, "value.yaml");
    return str_format(arena, "%s+%s/%s%s%s", cluster, namespace, name, own_key ? "/" : "",
                      own_key ? key : "");
}

typedef struct {
    Arena *arena;
    Strings names;
} Mentions;

static void note_mention(void *context, const char *name, Location at) {
    (void)at;
    Mentions *mentions = context;
    vec_push(mentions->arena, &mentions->names, name);
}

static const Variables *variables_of_parent(const Owner *owner) {
    return owner->parent && owner_is_flux(owner->parent) ? flux_spec(owner->parent)->build.variables : NULL;
}

/* `mentions` is filled in on first use. A parent of another kind passes on what it was left. */
static Strings unresolved_among(Arena *arena, const Owner *owner, Mentions *mentions) {
    const Variables *variables = variables_of_parent(owner);
    Strings names = {0};
    if (!variables && (!owner->parent || owner_is_flux(owner->parent)))
        return names;
    if (!mentions->arena) {
        mentions->arena = arena;
        variables_mentioned(arena, spec_of(owner), note_mention, mentions);
    }
    vec_each (name, &mentions->names)
        if (!variables || variables_leave(variables, name))
            vec_push(arena, &names, name);
    return names;
}

Strings flux_unresolved(Arena *arena, const Owner *owner) {
    return unresolved_among(arena, owner, &(Mentions){0});
}

Strings flux_unresolved_in_walk(ClusterWalk *walk, const Owner *owner) {
    Renderer *renderer = walk->fleet->renderer;
    PointerMap *known = renderer_memo_by_address(renderer, "mentions");
    return unresolved_among(renderer->arena, owner,
                            POINTER_MAP_ENSURE(renderer->arena, known, owner->definition, Mentions));
}

static void read_references(Arena *arena, Owner *owner, const Node *spec) {
    const char *namespace = owner->definition->id.namespace;
    vec_each (item, node_items(node_get(spec, "dependsOn"))) {
        const char *other = str_or(node_str(item, "namespace"), namespace), *name = node_str(item, "name");
        vec_push(arena, &owner->depends_on,
                 (Dependency){.key = owner_key(arena, &flux_reconciler, other, name),
                              .name = owner_name(arena, &flux_reconciler, other, name),
                              .checks_revision = !*node_str(item, "readyExpr"),
                              .at = node_location(item)});
    }
    vec_each (item, node_items(node_at(spec, "postBuild.substituteFrom")))
        vec_push(
            arena, &owner->inputs,
            identity_key(arena, (Identity){"", node_str(item, "kind"), namespace, node_str(item, "name")}));
}

void flux_read_spec(Arena *arena, Owner *owner) {
    const Node *spec = spec_of(owner);
    const char *namespace = owner->definition->id.namespace;
    owner->spec = NEW(arena, FluxSpec);
    owner->target = flux_target_of(arena, owner->target, namespace, spec);
    owner->source = index_reference(arena, node_get(spec, "sourceRef"), namespace);
    owner->path = kustomization_path(arena, object_manifest(owner->definition));
    /* A value that git cannot know may be the dangerous one. */
    owner->prune = node_true(spec, "prune") || str_starts(node_str(spec, "prune"), "${");
    owner->suspended = node_true(spec, "suspend");
    owner->cascades =
        !owner->suspended && (deletes_without_pruning(owner->definition) ||
                              (owner->prune && !str_eq(node_str(spec, "deletionPolicy"), "Orphan")));
    owner->force = node_true(spec, "force");
    flux_spec(owner)->ignored = ignored_fields_read(arena, spec);
    read_references(arena, owner, spec);
}

bool flux_is_ready(ClusterWalk *walk, const Owner *owner) {
    Arena *arena = walk->fleet->renderer->arena;
    const char *cluster = owner_controller_cluster(owner);
    vec_each (reference, node_items(node_at(spec_of(owner), "postBuild.substituteFrom")))
        if (!walk_knows(walk, cluster, index_reference(arena, reference, owner->definition->id.namespace)))
            return false;
    return walk_knows(walk, cluster, owner->source);
}

static Location place_of(const Owner *owner, const char *key) {
    const Node *node = node_get(spec_of(owner), key);
    return node ? node_location(node) : owner->definition->at;
}

/* A path to build that holds a variable whose value git lacks, or NULL. */
static const char *unknown_path(const Owner *owner) {
    if (flux_spec(owner)->unresolved.len == 0)
        return NULL;
    vec_each (component, node_items(node_get(spec_of(owner), "components"))) {
        if (strstr(node_str(component, ""), "${"))
            return component->text;
    }
    return strstr(owner->path, "${") ? owner->path : NULL;
}

static const char left_out[] =
    "in git, but it is ignored, a symlink, or not on the ref that the source follows";

static bool is_in_git(const Owner *owner, const Sources *sources, const char *path) {
    return str_starts(owner->source, "GitRepository/") && snapshot_find(sources->revisions.tree, path);
}

/* A file that the pusher can see, and the build cannot, needs a word of explanation. */
static const Inventory *explain_failure(const Owner *owner, const Sources *sources,
                                        const Inventory *inventory) {
    Arena *arena = sources->index->arena;
    vec_each_ref (read, &inventory->reads->all) {
        if (read->origin || !strstr(inventory->failure.message, path_base(read->path)) ||
            !is_in_git(owner, sources, read->path))
            continue;
        Inventory *explained = arena_copy(arena, inventory, sizeof *inventory);
        explained->failure.message =
            str_format(arena, "%s: %s is %s", inventory->failure.message, read->path, left_out);
        inventory_seal(explained);
        return explained;
    }
    return inventory;
}

static const Inventory *path_not_found(const Owner *owner, const Sources *sources, const Snapshot *files) {
    Arena *arena = sources->index->arena;
    const char *path = owner->path, *hint = "";
    const Entry *nearest = NULL;
    for (const char *dir = path; !(nearest = snapshot_find(files, dir));)
        dir = path_dir(arena, dir);
    if (nearest->kind == ENTRY_SUBMODULE)
        return inventory_foreign(
            arena, place_of(owner, "path"), path,
            str_format(arena, "%s comes from another repository, which is not here", nearest->origin));
    if (nearest->kind == ENTRY_FILE)
        hint = str_format(arena, ": %s is a file", nearest->origin);
    else if (is_in_git(owner, sources, path))
        hint = str_format(arena, ": it is %s", left_out);
    Error err = error_in(arena);
    error_set(&err, ERROR_INVALID, place_of(owner, "path"), "the path ./%s is not a directory in %s%s", path,
              owner->source, hint);
    return inventory_failed(arena, &err);
}

const Inventory *flux_render_again(ClusterWalk *walk, const Owner *owner) {
    Renderer *renderer = walk->fleet->renderer;
    Arena *arena = renderer->arena;
    Sources *sources = sources_of(walk, owner_controller_cluster(owner));
    const char *source = owner->source, *unknown = unknown_path(owner);
    Artifact artifact = sources_artifact(sources, source);
    if (artifact.failure)
        return inventory_failed(arena, artifact.failure);
    if (!artifact.files)
        return inventory_foreign(
            arena, place_of(owner, "sourceRef"), source,
            str_format(arena, "the source %s cannot be read: %s", source, artifact.unseen));
    if (unknown)
        return inventory_foreign(
            arena, place_of(owner, "path"), unknown,
            str_format(arena, "the path %s needs a variable that git does not hold", unknown));
    const Entry *dir = snapshot_find(artifact.files, owner->path);
    if (!dir || dir->kind != ENTRY_DIR)
        return path_not_found(owner, sources, artifact.files);
    const Inventory *inventory = build_inventory(renderer, &flux_spec(owner)->build, source, artifact.files);
    return inventory->state == INVENTORY_FAILED ? explain_failure(owner, sources, inventory) : inventory;
}

void flux_read_source(ClusterWalk *walk, Owner *owner) {
    sources_describe(sources_of(walk, owner_controller_cluster(owner)), owner);
}

bool flux_awaits(const Owner *owner, const Object *object) {
    if (node_true(spec_of(owner), "wait"))
        return true;
    vec_each (check, node_items(node_get(spec_of(owner), "healthChecks")))
        if (str_eq(node_str(check, "kind"), object->id.kind) &&
            str_eq(node_str(check, "name"), object->id.name) &&
            str_eq(node_str(check, "namespace"), object->id.namespace))
            return true;
    return false;
}

bool flux_ignores(const Owner *owner, const Object *object, const char *pointer) {
    return ignored_fields_cover(&flux_spec(owner)->ignored, object, pointer);
}

static bool merges_images(const Owner *owner) {
    return node_get(spec_of(owner), "images") && version_at_least(owner->cluster->flux, 2, 9);
}

bool flux_is_outdated(const Owner *owner) {
    return flux_spec(owner)->build.merges_images != merges_images(owner);
}

/* The values from Secrets in its own variables, and those that its parent has put into its spec. */
static Strings secrets_of(Arena *arena, const Owner *owner, const Variables *variables) {
    Strings secrets = secrets_in_definition(arena, owner);
    if (variables)
        vec_append(arena, &secrets, &variables->secrets);
    return secrets;
}

void flux_render(ClusterWalk *walk, Owner *owner) {
    Arena *arena = walk->fleet->renderer->arena;
    Sources *sources = sources_of(walk, owner_controller_cluster(owner));
    const Node *spec = spec_of(owner);
    flux_spec(owner)->unresolved = flux_unresolved_in_walk(walk, owner);
    const Variables *variables = variables_collect(arena, sources->index, owner->definition, &walk->vars,
                                                   &flux_spec(owner)->unresolved);
    owner->secrets = secrets_of(arena, owner, variables);
    flux_spec(owner)->build = (BuildSpec){
        .path = owner->path,
        .spec = spec ? spec : node_new(arena, NODE_MAP, owner->definition->at),
        .variables = variables,
        .merges_images = merges_images(owner),
        .has_secrets = owner->secrets.len > 0,
    };
    owner->inventory = flux_render_again(walk, owner);
    sources_describe(sources, owner);
}
