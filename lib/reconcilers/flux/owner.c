#include "reconcilers/flux/owner.h"

#include "base/limits.h"
#include "base/path.h"

static const Node *spec_of(const FluxOwner *owner) {
    return node_get(object_manifest(owner->owner.definition), "spec");
}

static DeletionPolicy deletion_policy(const char *text) {
    if (str_eq(text, "Orphan"))
        return DELETION_ORPHAN;
    return str_eq(text, "Delete") || str_eq(text, "WaitForTermination") ? DELETION_DELETE
                                                                        : DELETION_MIRROR_PRUNE;
}

/* Another cluster is known only by where its credentials are kept. */
static const char *target_of(Arena *arena, const char *site, const char *namespace, const Node *spec) {
    const Node *access = node_get(spec, "kubeConfig");
    const char *name = str_or(node_str(access, "secretRef.name"), node_str(access, "configMapRef.name"));
    const char *key = node_str(access, "secretRef.key");
    if (!*name)
        return site;
    bool own_key = *key && !str_eq(key, "value") && !str_eq(key, "value.yaml");
    return str_format(arena, "%s+%s/%s%s%s", site, namespace, name, own_key ? "/" : "", own_key ? key : "");
}

typedef struct {
    Arena *arena;
    const FluxOwner *parent;
    Strings *names;
} Unresolved;

static void note_unresolved(void *context, const char *name, Location at) {
    (void)at;
    Unresolved *unresolved = context;
    if (variables_leave(unresolved->parent->recipe.variables, name))
        vec_push(unresolved->arena, unresolved->names, name);
}

FluxOwner *owner_new(Arena *arena, const Cluster *cluster, const FluxOwner *parent,
                     const Object *definition) {
    const Node *manifest = object_manifest(definition), *spec = node_get(manifest, "spec");
    const char *namespace = definition->id.namespace;
    FluxOwner *made = NEW(arena, FluxOwner);
    made->site = parent ? parent->owner.target : cluster->name;
    made->depth = parent ? parent->depth + 1 : 0;
    made->owner = (Owner){
        .kind = OWNER_FLUX,
        .name = str_concat(arena, WORDS(namespace, "/", definition->id.name)),
        .cluster = cluster,
        .parent = parent ? &parent->owner : NULL,
        .definition = definition,
        .target = target_of(arena, made->site, namespace, spec),
        .source = site_reference(arena, node_get(spec, "sourceRef"), namespace),
        .path = kustomization_path(arena, manifest),
        .prune = node_true(spec, "prune"),
        .suspended = node_true(spec, "suspend"),
        .force = node_true(spec, "force"),
        .deletion = deletion_policy(node_str(spec, "deletionPolicy")),
    };
    /* A value that git cannot know may be the dangerous one. */
    made->owner.prune |= str_starts(node_str(spec, "prune"), "${");
    vec_each (item, node_items(node_get(spec, "dependsOn"))) {
        const char *name = str_format(arena, "%s/%s", str_or(node_str(item, "namespace"), namespace),
                                      node_str(item, "name"));
        vec_push(arena, &made->owner.depends_on,
                 (Dependency){name, *node_str(item, "readyExpr"), node_location(item)});
    }
    if (parent && parent->recipe.variables)
        variables_mentioned(arena, spec, note_unresolved, &(Unresolved){arena, parent, &made->unresolved});
    return made;
}

bool owner_is_ready(const FluxOwner *owner, const Sources *sources) {
    vec_each (reference, node_items(node_at(spec_of(owner), "postBuild.substituteFrom"))) {
        if (!sources_know(sources, site_reference(sources->site->arena, reference,
                                                  owner->owner.definition->id.namespace)))
            return false;
    }
    return sources_know(sources, owner->owner.source);
}

static Location place_of(const FluxOwner *owner, const char *key) {
    const Node *node = node_get(spec_of(owner), key);
    return node ? node_location(node) : owner->owner.definition->at;
}

/* A path to build that holds a variable whose value git lacks, or NULL. */
static const char *unknown_path(const FluxOwner *owner) {
    if (owner->unresolved.len == 0)
        return NULL;
    vec_each (component, node_items(node_get(spec_of(owner), "components"))) {
        if (strstr(node_str(component, ""), "${"))
            return component->text;
    }
    return strstr(owner->owner.path, "${") ? owner->owner.path : NULL;
}

static const char left_out[] =
    "in git, but it is ignored, a symlink, or not on the ref that the source follows";

static bool is_in_git(const FluxOwner *owner, const Sources *sources, const char *path) {
    return str_starts(owner->owner.source, "GitRepository/") &&
           snapshot_find(sources->setting->revisions.tree, path);
}

/* A file that the pusher can see, and the build cannot, needs a word of explanation. */
static const Inventory *explain_failure(const FluxOwner *owner, const Sources *sources,
                                        const Inventory *inventory) {
    Arena *arena = sources->site->arena;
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

static const Inventory *path_not_found(const FluxOwner *owner, const Sources *sources,
                                       const Snapshot *files) {
    Arena *arena = sources->site->arena;
    const char *path = owner->owner.path, *hint = "";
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
              owner->owner.source, hint);
    return inventory_failed(arena, &err);
}

const Inventory *owner_inventory(const FluxOwner *owner, Sources *sources) {
    Renderer *renderer = sources->setting->revisions.renderer;
    Arena *arena = renderer->arena;
    const char *source = owner->owner.source, *unknown = unknown_path(owner);
    if (owner->depth > limits.include_depth) {
        Error err = error_in(arena);
        error_set(&err, ERROR_LIMIT, owner->owner.definition->at,
                  "Kustomizations apply each other more than %lld deep (limits.include_depth)",
                  (long long)limits.include_depth);
        return inventory_failed(arena, &err);
    }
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
    const Entry *dir = snapshot_find(artifact.files, owner->owner.path);
    if (!dir || dir->kind != ENTRY_DIR)
        return path_not_found(owner, sources, artifact.files);
    const Inventory *inventory = renderer_inventory(renderer, &owner->recipe, source, artifact.files);
    return inventory->state == INVENTORY_FAILED ? explain_failure(owner, sources, inventory) : inventory;
}

static bool merges_images(const FluxOwner *owner) {
    return node_get(spec_of(owner), "images") && version_at_least(owner->owner.cluster->flux, 2, 9);
}

bool owner_outdated_by_version(const FluxOwner *owner) {
    return owner->recipe.merges_images != merges_images(owner);
}

/* Substitution may have changed its case. */
static bool holds_text(const Node *node, const char *text) {
    vec_each (item, node_items(node))
        if (holds_text(item, text))
            return true;
    vec_each (field, node_fields(node))
        if (holds_text(field.value, text))
            return true;
    return strcasestr(node_str(node, ""), text) != NULL;
}

/* Its own, and those that its parent has put into its spec. */
static Strings secrets_of(Arena *arena, const FluxOwner *owner) {
    Strings secrets = {0};
    const FluxOwner *parent = (const FluxOwner *)owner->owner.parent;
    if (owner->recipe.variables)
        vec_append(arena, &secrets, &owner->recipe.variables->secrets);
    if (parent)
        vec_each (secret, &parent->recipe.secrets)
            if (holds_text(spec_of(owner), secret))
                vec_push(arena, &secrets, secret);
    return secrets;
}

void owner_render(FluxOwner *owner, Sources *sources, const Map *configured) {
    Arena *arena = sources->site->arena;
    const Node *spec = spec_of(owner);
    owner->recipe = (Recipe){
        .path = owner->owner.path,
        .spec = spec ? spec : node_new(arena, NODE_MAP, owner->owner.definition->at),
        .variables =
            variables_collect(arena, sources->site, owner->owner.definition, configured, &owner->unresolved),
        .merges_images = merges_images(owner),
    };
    owner->recipe.secrets = secrets_of(arena, owner);
    owner->owner.substitutes_secrets = owner->recipe.secrets.len > 0;
    owner->owner.inventory = owner_inventory(owner, sources);
    owner->owner.source_state = sources_state(sources, owner->owner.source);
}
