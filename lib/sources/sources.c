#include "sources/sources.h"

#include <strings.h>

#include "base/limits.h"
#include "base/path.h"
#include "base/url.h"
#include "snapshot/compose.h"
#include "sources/generator.h"

#define GROUP_GENERATOR "source.extensions.fluxcd.io"

static Arena *arena_of(const Sources *sources) {
    return sources->index->arena;
}

static Renderer *renderer_of(const Sources *sources) {
    return sources->revisions.renderer;
}

#define foreign(sources, ...) ((Artifact){.unseen = str_format(arena_of(sources), __VA_ARGS__)})

static Error *new_error(const Sources *sources) {
    Error *err = NEW(arena_of(sources), Error);
    *err = error_in(arena_of(sources));
    return err;
}

static Artifact failed(const Sources *sources, ErrorKind kind, Location at, const char *message) {
    Error *err = new_error(sources);
    error_set(err, kind, at, "%s", message);
    return (Artifact){.failure = err};
}

Sources *sources_of(ClusterWalk *walk, const char *cluster) {
    ObjectIndex *index = walk_index(walk, cluster);
    Sources *sources = MAP_ENSURE(index->arena, &index->memo, "sources", Sources);
    Renderer *renderer = walk->fleet->renderer;
    const RenderRequest *request = &walk->fleet->request;
    if (!sources->walk)
        *sources = (Sources){.walk = walk,
                             .cluster = cluster,
                             .index = index,
                             .revisions = {renderer, renderer->repo, request->tree, request->ref,
                                           request->moved, request->tenant}};
    return sources;
}

static bool is_generator(Identity id) {
    return identity_is(id, GROUP_GENERATOR, "ArtifactGenerator");
}

void source_keys(Arena *arena, const Object *object, Strings *keys) {
    Identity id = object->id;
    if (str_eq(id.group, GROUP_FLUX_SOURCE) && !str_eq(id.kind, "ExternalArtifact"))
        vec_push(arena, keys, index_key_of(arena, id));
    if (!is_generator(id))
        return;
    const Node *spec = node_get(object_manifest(object), "spec");
    if (*node_str(spec, "pathPattern"))
        vec_push(arena, keys, INDEX_UNNAMED);
    else
        vec_each (artifact, node_items(node_get(spec, "artifacts")))
            vec_push(arena, keys,
                     index_key(arena, "ExternalArtifact", id.namespace, node_str(artifact, "name")));
}

bool source_is_called(const char *key, const char *text) {
    return text && (str_eq(key, text) || str_eq(path_base(key), text));
}

static const char *root_key(const Sources *sources) {
    return index_key_of(arena_of(sources), sources->walk->root.source->id);
}

static bool is_root_source(const Sources *sources, const char *key) {
    return walk_is_root_source(sources->walk, sources->cluster, key);
}

static const Object *root_source(const Sources *sources) {
    const Node *spec = node_get(object_manifest(sources->walk->root.source), "spec");
    const Object *rendered = *node_str(spec, "url") || !str_eq(sources->cluster, sources->walk->cluster.name)
                                 ? NULL
                                 : index_find(sources->index, root_key(sources));
    return rendered ? rendered : sources->walk->root.source;
}

const Node *sources_root_spec(const Sources *sources) {
    return node_get(object_manifest(root_source(sources)), "spec");
}

static bool root_reads_git(const Sources *sources) {
    return str_eq(sources->walk->root.source->id.kind, "GitRepository") &&
           *node_str(sources_root_spec(sources), "url");
}

static const char *root_selection(const Sources *sources) {
    if (!root_reads_git(sources))
        return NULL;
    return revisions_select(&sources->revisions, node_get(sources_root_spec(sources), "ref"));
}

const char *sources_root_ref(const Sources *sources) {
    const char *selected = root_selection(sources);
    return selected && str_starts(selected, "refs/") ? selected : NULL;
}

static const Snapshot *root_tree(const Sources *sources) {
    const Revisions *revisions = &sources->revisions;
    const Snapshot *selected = revisions->ref ? revisions_tree(revisions, root_selection(sources)) : NULL;
    return selected ? selected : revisions->tree;
}

static void follow(const Sources *sources, Map *followed, const char *selected) {
    if (selected && str_starts(selected, "refs/"))
        map_add(arena_of(sources), followed, selected, selected);
}

static bool is_this_repository(const Sources *sources, const char *url) {
    Arena *arena = arena_of(sources);
    if (root_reads_git(sources) &&
        url_same_repository(arena, url, node_str(sources_root_spec(sources), "url")))
        return true;
    vec_each (mirror, &renderer_of(sources)->config->mirrors)
        if (*url && mirror_is_known_by(arena, mirror, url))
            return true;
    return false;
}

/* Stands for files that exist and are not here. */
static const Entry *new_unseen_entry(Arena *arena, const char *path) {
    Entry hole = {.name = path_base(path), .origin = path, .kind = ENTRY_SUBMODULE};
    return arena_copy(arena, &hole, sizeof hole);
}

static Artifact with_includes(Sources *sources, const Snapshot *tree, const Node *spec,
                              const char *namespace) {
    Arena *arena = arena_of(sources);
    const Nodes *includes = node_items(node_get(spec, "include"));
    Draft *draft = includes->len > 0 ? draft_new(tree) : NULL;
    vec_each (include, includes) {
        const char *name = node_str(include, "repository.name");
        const char *to = path_confine(arena, str_or(node_str(include, "toPath"), name));
        Artifact other = sources_artifact(sources, index_key(arena, "GitRepository", namespace, name));
        if (other.failure || (!other.files && !*to))
            return other;
        const Entry *entry =
            other.files ? snapshot_find(other.files, path_confine(arena, node_str(include, "fromPath")))
                        : new_unseen_entry(arena, to);
        if (!entry || (!*to && entry->kind != ENTRY_DIR))
            return failed(sources, ERROR_INVALID, node_location(include),
                          str_format(arena, "GitRepository %s has no directory %s to include", name,
                                     node_str(include, "fromPath")));
        draft_put(draft, to, entry);
    }
    return (Artifact){.files =
                          artifact_of_tree(renderer_of(sources), draft ? draft_snapshot(draft) : tree, spec)};
}

/* What a GitRepository makes of the tree of the ref or commit `selected`. */
static Artifact from_tree(Sources *sources, const Snapshot *tree, const Node *spec, const char *namespace,
                          const char *selected) {
    Error *err = new_error(sources);
    const Snapshot *files = artifact_checkout(renderer_of(sources), tree, spec, err);
    Artifact artifact = files ? with_includes(sources, files, spec, namespace) : (Artifact){.failure = err};
    artifact.revision = str_or(selected, "");
    return artifact;
}

static const SourceConfig *listed_source(const Sources *sources, const char *url) {
    vec_each_ref (listed, &renderer_of(sources)->config->sources) {
        if (url_same_repository(arena_of(sources), url, listed->url))
            return listed;
    }
    return NULL;
}

static const Repo *open_listed(Renderer *renderer, const SourceConfig *listed) {
    if (!map_has(renderer_memo(renderer, "repositories"), listed->path)) {
        Error err = error_in(renderer->arena);
        map_put(renderer->arena, renderer_memo(renderer, "repositories"), listed->path,
                repo_open(renderer->arena, listed->path, &err));
    }
    return map_get(renderer_memo(renderer, "repositories"), listed->path);
}

/* What a source's spec.ref selects; no tree if that is not here. */
typedef struct {
    const Repo *repo;
    const char *name;
    const Snapshot *tree;
} SelectedRef;

static SelectedRef select_own(Sources *sources, const Node *spec_ref) {
    const Revisions *revisions = &sources->revisions;
    const char *name = revisions_select(revisions, spec_ref);
    follow(sources, &sources->walk->fleet->followed, name);
    bool with_root = name && str_eq(name, root_selection(sources));
    return (SelectedRef){revisions->repo, name,
                         with_root ? root_tree(sources) : revisions_tree(revisions, name)};
}

static SelectedRef select_of_tenant(Sources *sources, const Tenant *tenant, const Node *spec_ref) {
    Revisions revisions = {renderer_of(sources), tenant->repo,  tenant->tree,
                           tenant->ref,          tenant->moved, NULL};
    const char *name = revisions_select(&revisions, spec_ref);
    follow(sources, &sources->walk->fleet->followed_of_tenant, name);
    bool given = !tenant->ref && !*node_str(spec_ref, "commit");
    return (SelectedRef){tenant->repo, name, given ? tenant->tree : revisions_tree(&revisions, name)};
}

static SelectedRef select_of_other(Sources *sources, const Repo *repo, const Node *spec_ref) {
    const Revisions *own = &sources->revisions;
    if (own->tenant && str_eq(own->tenant->repo->git_dir, repo->git_dir))
        return select_of_tenant(sources, own->tenant, spec_ref);
    Revisions revisions = {.renderer = own->renderer,
                           .repo = repo,
                           .moved = refs_of_other(arena_of(sources), &own->moved, repo)};
    const char *name = revisions_select(&revisions, spec_ref);
    return (SelectedRef){repo, name, revisions_tree(&revisions, name)};
}

bool sources_has_repository(const Sources *sources, const char *url) {
    return is_this_repository(sources, url) || listed_source(sources, url);
}

const Snapshot *sources_git_tree(Sources *sources, const char *url, const Node *spec_ref) {
    if (is_this_repository(sources, url))
        return select_own(sources, spec_ref).tree;
    const SourceConfig *listed = listed_source(sources, url);
    const Repo *other = listed ? open_listed(renderer_of(sources), listed) : NULL;
    return other ? select_of_other(sources, other, spec_ref).tree : NULL;
}

static Artifact from_git(Sources *sources, const Object *source) {
    const Node *spec = node_get(object_manifest(source), "spec"), *spec_ref = node_get(spec, "ref");
    const char *url = node_str(spec, "url"), *shown = url_identity(arena_of(sources), url);
    const Repo *other = NULL;
    Error *err = new_error(sources);
    if (!is_this_repository(sources, url) &&
        !source_is_called(index_key_of(arena_of(sources), source->id), sources->walk->own_source)) {
        if (!revisions_check(NULL, spec_ref, err))
            return (Artifact){.failure = err};
        const SourceConfig *listed = listed_source(sources, url);
        if (!listed)
            return foreign(sources, "it is another repository, %s", shown);
        if (!(other = open_listed(renderer_of(sources), listed)))
            return foreign(sources, "the repository that the server's config gives for %s cannot be opened",
                           shown);
    }
    SelectedRef selected = other ? select_of_other(sources, other, spec_ref) : select_own(sources, spec_ref);
    if (!other && !revisions_check(&sources->revisions, spec_ref, err))
        return (Artifact){.failure = err};
    if (!selected.tree) {
        Artifact artifact = foreign(sources, "it selects %s of %s, which is not here",
                                    str_or(selected.name, node_str(spec_ref, "semver")), shown);
        /* A clone or a plain directory need not have every ref. */
        artifact.state = selected.repo && !selected.repo->work_dir ? SOURCE_STRANDED : SOURCE_FETCHES;
        return artifact;
    }
    return from_tree(sources, selected.tree, spec, source->id.namespace, selected.name);
}

static Artifact from_directory(Sources *sources, const char *dir, const Node *spec) {
    Renderer *renderer = renderer_of(sources);
    const Snapshot *tree = snapshot_subtree(root_tree(sources), dir);
    if (!tree)
        return failed(sources, ERROR_INVALID, node_location(spec),
                      str_format(renderer->arena,
                                 "the directory %s, from which the artifact is made, does not exist", dir));
    const Snapshot *pulled = artifact_of_tree(renderer, tree, spec);
    return (Artifact){.files = artifact_filter(renderer->arena, pulled, ignore_for_oci_push(renderer->arena)),
                      .revision = node_str(spec, "ref.tag")};
}

static Artifact from_registry(Sources *sources, const Object *source) {
    Arena *arena = arena_of(sources);
    const Node *spec = node_get(object_manifest(source), "spec"), *root_spec = sources_root_spec(sources);
    const char *url = node_str(spec, "url"),
               *dir = layout_artifact_dir(arena, &sources->walk->fleet->layout, url);
    if (!dir && url_same_repository(arena, url, node_str(root_spec, "url")) &&
        str_eq(node_str(spec, "ref.tag"), node_str(root_spec, "ref.tag")))
        dir = sources->walk->root.dir;
    if (dir)
        return from_directory(sources, dir, spec);
    return *url ? foreign(sources, "no directory is configured for the artifact %s", url_identity(arena, url))
                : foreign(sources, "git does not show its files");
}

static Artifact from_root(Sources *sources) {
    const Root *root = &sources->walk->root;
    const Node *spec = sources_root_spec(sources);
    if (!str_eq(root->source->id.kind, "GitRepository") || *root->dir)
        return from_directory(sources, root->dir, spec);
    follow(sources, &sources->walk->fleet->followed, root_selection(sources));
    Error *err = new_error(sources);
    if (!revisions_check(&sources->revisions, node_get(spec, "ref"), err))
        return (Artifact){.failure = err};
    return from_tree(sources, root_tree(sources), spec, root->source->id.namespace, root_selection(sources));
}

static Artifact generator_source(void *context, const char *key) {
    return sources_artifact(context, key);
}

/* False if the generator makes no artifact of that name. */
static bool from_generator(Sources *sources, const Object *object, const char *key, Artifact *artifact) {
    Arena *arena = arena_of(sources);
    const char *name = str_after(key, index_key(arena, "ExternalArtifact", object->id.namespace, ""));
    if (!name)
        return false;
    if (renderer_of(sources)->trace)
        renderer_of(sources)->trace->incomplete = true;
    ArtifactGenerator generator = {renderer_of(sources), object, generator_source, sources};
    const Map *entries = map_get(&sources->generated, object->key);
    if (!entries) {
        Map made = generator_entries(&generator);
        map_put(arena, &sources->generated, object->key, entries = arena_copy(arena, &made, sizeof made));
    }
    if (map_has(entries, name))
        *artifact = generator_build(&generator, map_get(entries, name));
    return map_has(entries, name);
}

/* `source` is set to the object that makes the artifact, or NULL. */
static Artifact resolve(Sources *sources, const char *key, const Object **source) {
    if (is_root_source(sources, key)) {
        *source = root_source(sources);
        return from_root(sources);
    }
    *source = index_find(sources->index, key);
    if (!*source && source_is_called(key, sources->walk->own_source))
        return from_root(sources);
    Artifact artifact = {.unseen = "no inventory holds it", .state = SOURCE_UNDEFINED};
    if (!str_starts(key, "ExternalArtifact/")) {
        if (*source)
            artifact =
                (str_eq((*source)->id.kind, "GitRepository") ? from_git : from_registry)(sources, *source);
    } else if (*source) {
        from_generator(sources, *source, key, &artifact);
    } else {
        vec_each (generator, index_unnamed(sources->index)) {
            if (is_generator(((const Object *)generator.value)->id) &&
                from_generator(sources, generator.value, key, &artifact)) {
                *source = generator.value;
                break;
            }
        }
    }
    return artifact;
}

static bool is_suspended(const Object *source) {
    const Node *manifest = object_manifest(source);
    if (!is_generator(source->id))
        return node_true(node_get(manifest, "spec"), "suspend");
    return strcasecmp(str_or(manifest_annotation(manifest, GROUP_GENERATOR "/reconcile"), ""), "disabled") ==
           0;
}

static Artifact make_artifact(Sources *sources, const char *key) {
    Arena *arena = arena_of(sources);
    SourceInputs inputs = {0}, *outer = sources->inputs;
    const Object *source;
    sources->inputs = &inputs;
    sources->depth++;
    Artifact artifact = resolve(sources, key, &source);
    sources->depth--;
    sources->inputs = outer;
    if (!source)
        return artifact;
    artifact.definitions = (Objects){0};
    vec_push(arena, &artifact.definitions, source);
    vec_each (entry, &inputs.definitions)
        vec_push(arena, &artifact.definitions, entry.value);
    artifact.suspended = is_suspended(source) ? index_key_of(arena, source->id) : inputs.suspended;
    /* A generator has no files but those of its sources. */
    if (is_suspended(source) || (is_generator(source->id) && inputs.suspended && !inputs.any_fetches))
        artifact.state = SOURCE_SUSPENDED;
    else if (artifact.state == SOURCE_SUSPENDED)
        artifact.state = SOURCE_FETCHES;
    return artifact;
}

/* Files that git does not show hold no protection that a suspended source could keep back. */
static void note_input(Arena *arena, SourceInputs *inputs, const Artifact *artifact) {
    vec_each (definition, &artifact->definitions)
        map_add(arena, &inputs->definitions, definition->key, definition);
    if (artifact->files && !inputs->suspended)
        inputs->suspended = artifact->suspended;
    inputs->any_fetches |= artifact->state != SOURCE_SUSPENDED;
}

Artifact sources_artifact(Sources *sources, const char *key) {
    Arena *arena = arena_of(sources);
    Artifact *artifact = map_get(&sources->artifacts, key);
    bool is_made = artifact && (artifact->files || artifact->unseen || artifact->failure);
    if (!is_made && (artifact || sources->depth >= limits.include_depth)) {
        const Object *source = map_get(&sources->index->known, key);
        const char *fault = artifact ? "is made from itself"
                                     : "is made from too long a chain of sources (limits.include_depth)";
        return failed(sources, artifact ? ERROR_INVALID : ERROR_LIMIT, source ? source->at : NOWHERE,
                      str_format(arena, "%s %s", key, fault));
    }
    if (!is_made) {
        /* It stays blank while it is being made, which is how a cycle shows. */
        map_put(arena, &sources->artifacts, key, artifact = NEW(arena, Artifact));
        *artifact = make_artifact(sources, key);
    }
    if (sources->inputs)
        note_input(arena, sources->inputs, artifact);
    return *artifact;
}

void sources_describe(Sources *sources, Owner *owner) {
    Artifact artifact = sources_artifact(sources, owner->source);
    owner->source_state = artifact.state;
    owner->source_definitions = artifact.definitions;
    owner->source_revision = artifact.revision;
    owner->source_suspended = artifact.suspended;
}
