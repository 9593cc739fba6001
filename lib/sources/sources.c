#include "sources/sources.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/url.h"
#include "snapshot/compose.h"
#include "sources/generator.h"

static Arena *arena_of(const Sources *sources) {
    return sources->site->arena;
}

static Renderer *renderer_of(const Sources *sources) {
    return sources->setting->revisions.renderer;
}

#define foreign(sources, ...) ((Artifact){.unseen = str_format(arena_of(sources), __VA_ARGS__)})

static Artifact failed(const Sources *sources, ErrorKind kind, Location at, const char *message) {
    Error *err = NEW(arena_of(sources), Error);
    *err = error_in(arena_of(sources));
    error_set(err, kind, at, "%s", message);
    return (Artifact){.failure = err};
}

static bool same_url(Arena *arena, const char *a, const char *b) {
    return *a && *b && str_eq(url_identity(arena, a), url_identity(arena, b));
}

static const char *root_key(const Sources *sources) {
    return site_key_of(arena_of(sources), sources->root->source->id);
}

static bool is_root_source(const Sources *sources, const char *key) {
    return !sources->remote && str_eq(key, root_key(sources));
}

Sources *sources_carry_over(const Sources *sources, Setting *setting) {
    Sources *carried = arena_copy(arena_of(sources), sources, sizeof *sources);
    carried->setting = setting;
    carried->site = site_borrow(sources->site);
    return carried;
}

bool sources_know(const Sources *sources, const char *key) {
    return map_has(&sources->site->known, key) || is_root_source(sources, key);
}

const Node *sources_root_spec(const Sources *sources) {
    const Node *spec = node_get(object_manifest(sources->root->source), "spec");
    const Object *rendered =
        *node_str(spec, "url") || sources->remote ? NULL : site_find(sources->site, root_key(sources));
    return rendered ? node_get(object_manifest(rendered), "spec") : spec;
}

static bool root_reads_git(const Sources *sources) {
    return str_eq(sources->root->source->id.kind, "GitRepository") &&
           *node_str(sources_root_spec(sources), "url");
}

static const char *root_selection(const Sources *sources) {
    if (!root_reads_git(sources))
        return NULL;
    return revisions_select(&sources->setting->revisions, node_get(sources_root_spec(sources), "ref"));
}

const char *sources_root_ref(const Sources *sources) {
    const char *selected = root_selection(sources);
    return selected && str_starts(selected, "refs/") ? selected : NULL;
}

static const Snapshot *root_tree(const Sources *sources) {
    const Revisions *revisions = &sources->setting->revisions;
    const Snapshot *selected = revisions->ref ? revisions_tree(revisions, root_selection(sources)) : NULL;
    return selected ? selected : revisions->tree;
}

static void follow(const Sources *sources, Map *followed, const char *selected) {
    if (selected && str_starts(selected, "refs/"))
        map_add(arena_of(sources), followed, selected, selected);
}

static bool is_this_repository(const Sources *sources, const char *url) {
    Arena *arena = arena_of(sources);
    if (root_reads_git(sources) && same_url(arena, url, node_str(sources_root_spec(sources), "url")))
        return true;
    vec_each (mirror, &renderer_of(sources)->config->mirrors)
        if (*url && mirror_is_known_by(arena, mirror, url))
            return true;
    return false;
}

/* Stands for files that exist and are not here. */
static const Entry *new_hole(Arena *arena, const char *path) {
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
        Artifact other = sources_artifact(sources, site_key(arena, "GitRepository", namespace, name));
        if (other.failure || (!other.files && !*to))
            return other;
        const Entry *entry =
            other.files ? snapshot_find(other.files, path_confine(arena, node_str(include, "fromPath")))
                        : new_hole(arena, to);
        if (!entry || (!*to && entry->kind != ENTRY_DIR))
            return failed(sources, ERROR_INVALID, node_location(include),
                          str_format(arena, "GitRepository %s has no directory %s to include", name,
                                     node_str(include, "fromPath")));
        draft_put(draft, to, entry);
    }
    return (Artifact){.files =
                          artifact_of_tree(renderer_of(sources), draft ? draft_snapshot(draft) : tree, spec)};
}

static const SourceConfig *listed_source(const Sources *sources, const char *url) {
    vec_each_ref (listed, &renderer_of(sources)->config->sources) {
        if (same_url(arena_of(sources), url, listed->url))
            return listed;
    }
    return NULL;
}

static const Repo *open_listed(Renderer *renderer, const SourceConfig *listed) {
    if (!map_has(&renderer->repos, listed->path)) {
        Error err = error_in(renderer->arena);
        map_put(renderer->arena, &renderer->repos, listed->path,
                repo_open(renderer->arena, listed->path, &err));
    }
    return map_get(&renderer->repos, listed->path);
}

/* What a source's spec.ref selects; no tree if that is not here. */
typedef struct {
    const Repo *repo;
    const char *name;
    const Snapshot *tree;
} Selection;

static Selection select_own(Sources *sources, const Node *spec_ref) {
    const Revisions *revisions = &sources->setting->revisions;
    const char *name = revisions_select(revisions, spec_ref);
    follow(sources, &sources->setting->followed, name);
    bool with_root = name && str_eq(name, root_selection(sources));
    return (Selection){revisions->repo, name,
                       with_root ? root_tree(sources) : revisions_tree(revisions, name)};
}

static Selection select_of_tenant(Sources *sources, const Tenant *tenant, const Node *spec_ref) {
    Revisions revisions = {renderer_of(sources), tenant->repo,  tenant->tree,
                           tenant->ref,          tenant->moved, NULL};
    const char *name = revisions_select(&revisions, spec_ref);
    follow(sources, &sources->setting->followed_of_tenant, name);
    bool given = !tenant->ref && !*node_str(spec_ref, "commit");
    return (Selection){tenant->repo, name, given ? tenant->tree : revisions_tree(&revisions, name)};
}

static Selection select_of_other(Sources *sources, const Repo *repo, const Node *spec_ref) {
    const Revisions *own = &sources->setting->revisions;
    if (own->tenant && str_eq(own->tenant->repo->git_dir, repo->git_dir))
        return select_of_tenant(sources, own->tenant, spec_ref);
    Revisions revisions = {.renderer = own->renderer,
                           .repo = repo,
                           .moved = refs_of_other(arena_of(sources), &own->moved, repo)};
    const char *name = revisions_select(&revisions, spec_ref);
    return (Selection){repo, name, revisions_tree(&revisions, name)};
}

static Artifact from_git(Sources *sources, const Object *source) {
    const Node *spec = node_get(object_manifest(source), "spec"), *spec_ref = node_get(spec, "ref");
    const char *url = node_str(spec, "url"), *shown = url_identity(arena_of(sources), url);
    const Repo *other = NULL;
    if (!is_this_repository(sources, url)) {
        const SourceConfig *listed = listed_source(sources, url);
        if (!listed)
            return foreign(sources, "it is another repository, %s", shown);
        if (!(other = open_listed(renderer_of(sources), listed)))
            return foreign(sources, "the repository that the server's config gives for %s cannot be opened",
                           shown);
    }
    Selection selected = other ? select_of_other(sources, other, spec_ref) : select_own(sources, spec_ref);
    if (!selected.tree) {
        Artifact artifact = foreign(sources, "it selects %s of %s, which is not here",
                                    str_or(selected.name, node_str(spec_ref, "semver")), shown);
        /* A clone or a plain directory need not have every ref. */
        artifact.state = selected.repo && !selected.repo->work_dir ? SOURCE_STRANDED : SOURCE_FETCHES;
        return artifact;
    }
    return with_includes(sources, selected.tree, spec, source->id.namespace);
}

static Artifact from_directory(Sources *sources, const char *dir, const Node *spec) {
    Renderer *renderer = renderer_of(sources);
    const Snapshot *tree = snapshot_subtree(root_tree(sources), dir);
    if (!tree)
        return failed(sources, ERROR_INVALID, node_location(spec),
                      str_format(renderer->arena,
                                 "the directory %s, from which the artifact is made, does not exist", dir));
    const Snapshot *pulled = artifact_of_tree(renderer, tree, spec);
    return (Artifact){.files =
                          artifact_filter(renderer->arena, pulled, ignore_for_oci_push(renderer->arena))};
}

const char *layout_artifact_dir(Arena *arena, const Layout *layout, const char *url) {
    vec_each (artifact, &layout->artifacts) {
        if (same_url(arena, url, artifact.url))
            return path_confine(arena, artifact.path);
    }
    return NULL;
}

static Artifact from_registry(Sources *sources, const Object *source) {
    Arena *arena = arena_of(sources);
    const Node *spec = node_get(object_manifest(source), "spec"), *root_spec = sources_root_spec(sources);
    const char *url = node_str(spec, "url"),
               *dir = layout_artifact_dir(arena, &sources->setting->layout, url);
    if (!dir && same_url(arena, url, node_str(root_spec, "url")) &&
        str_eq(node_str(spec, "ref.tag"), node_str(root_spec, "ref.tag")))
        dir = sources->root->dir;
    if (dir)
        return from_directory(sources, dir, spec);
    return *url ? foreign(sources, "no directory is configured for the artifact %s", url_identity(arena, url))
                : foreign(sources, "git does not show its files");
}

static Artifact from_root(Sources *sources) {
    const Root *root = sources->root;
    const Node *spec = sources_root_spec(sources);
    if (!str_eq(root->source->id.kind, "GitRepository") || *root->dir)
        return from_directory(sources, root->dir, spec);
    follow(sources, &sources->setting->followed, root_selection(sources));
    return with_includes(sources, root_tree(sources), spec, root->source->id.namespace);
}

static Artifact generator_source(void *context, const char *key) {
    return sources_artifact(context, key);
}

/* False if the generator makes no artifact of that name. */
static bool from_generator(Sources *sources, const Object *object, const char *key, Artifact *artifact) {
    Arena *arena = arena_of(sources);
    const char *name = str_after(key, site_key(arena, "ExternalArtifact", object->id.namespace, ""));
    if (!name)
        return false;
    if (renderer_of(sources)->trace)
        renderer_of(sources)->trace->generates = true;
    Generator generator = {renderer_of(sources), object, generator_source, sources};
    const Map *entries = map_get(&sources->site->generated, object->key);
    if (!entries) {
        Map made = generator_entries(&generator);
        map_put(arena, &sources->site->generated, object->key,
                entries = arena_copy(arena, &made, sizeof made));
    }
    if (map_has(entries, name))
        *artifact = generator_build(&generator, map_get(entries, name));
    return map_has(entries, name);
}

static Artifact resolve(Sources *sources, const char *key) {
    if (is_root_source(sources, key))
        return from_root(sources);
    const Object *source = site_find(sources->site, key);
    Artifact artifact = {.unseen = "no inventory holds it", .state = SOURCE_UNDEFINED};
    if (!str_starts(key, "ExternalArtifact/")) {
        if (source)
            artifact = (str_eq(source->id.kind, "GitRepository") ? from_git : from_registry)(sources, source);
    } else if (source) {
        from_generator(sources, source, key, &artifact);
    } else {
        vec_each (generator, site_patterned_generators(sources->site)) {
            if (from_generator(sources, generator.value, key, &artifact))
                break;
        }
    }
    return artifact;
}

SourceState sources_state(Sources *sources, const char *key) {
    const Object *source =
        is_root_source(sources, key) ? sources->root->source : site_find(sources->site, key);
    bool suspended = source && node_true(node_get(object_manifest(source), "spec"), "suspend");
    return suspended ? SOURCE_SUSPENDED : sources_artifact(sources, key).state;
}

Artifact sources_artifact(Sources *sources, const char *key) {
    Arena *arena = arena_of(sources);
    Artifact *artifact = map_get(&sources->site->artifacts, key);
    if (artifact && (artifact->files || artifact->unseen || artifact->failure))
        return *artifact;
    if (artifact || sources->depth >= limits.include_depth) {
        const Object *source = map_get(&sources->site->known, key);
        const char *fault = artifact ? "is made from itself"
                                     : "is made from too long a chain of sources (limits.include_depth)";
        return failed(sources, artifact ? ERROR_INVALID : ERROR_LIMIT, source ? source->at : NOWHERE,
                      str_format(arena, "%s %s", key, fault));
    }
    /* It stays blank while it is being made, which is how a cycle shows. */
    map_put(arena, &sources->site->artifacts, key, artifact = NEW(arena, Artifact));
    sources->depth++;
    *artifact = resolve(sources, key);
    sources->depth--;
    return *artifact;
}
