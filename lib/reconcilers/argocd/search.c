#include "reconcilers/argocd/search.h"

#include "base/path.h"
#include "reconcilers/argocd/argocd.h"
#include "reconcilers/argocd/source.h"

#define USUAL_NAMESPACE "argocd"

bool may_hold_definitions(const Entry *file) {
    return is_manifest_file(file) && file_mentions(file, GROUP_ARGO "/v1alpha1") &&
           file_mentions(file, "Application");
}

bool is_argo_cluster(const Cluster *cluster) {
    const ClusterWalk *walk = cluster_walk(cluster);
    return walk && is_argo_definition(walk->root.definition->id);
}

/* Whether its place says that nobody applies it. */
static bool is_set_aside(const RootSearch *search, const char *path) {
    Strings parts = str_split(search->arena, str_lower(search->arena, path_dir(search->arena, path)), '/');
    vec_each (part, &parts)
        if (words_contain(WORDS("archive", "archived", "deprecated", "disabled", "docs", "example",
                                "examples", "samples", "testdata", "tests"),
                          part + strspn(part, "._")))
            return true;
    return ignore_match(&search->unapplied, path, false) != NULL;
}

static void note_reads(RootSearch *search, const Cluster *cluster, Candidate *reader) {
    vec_each (owner, &cluster->owners)
        for (size_t i = 0; owner->inventory->reads && i < owner->inventory->reads->all.len; i++) {
            const Read *read = &owner->inventory->reads->all.items[i];
            Candidates *readers = read_is_of_file(read) ? map_get(&search->readers, read->origin) : NULL;
            if (readers && !reader)
                map_put(search->arena, &search->applied, read->origin, NULL);
            else if (readers && (readers->len == 0 || readers->items[readers->len - 1] != reader))
                vec_push(search->arena, readers, reader);
        }
}

static const Candidates *readers_of(const RootSearch *search, const char *file) {
    static const Candidates none;
    const Candidates *readers = map_get(&search->readers, file);
    return readers ? readers : &none;
}

bool search_has_read(const RootSearch *search, const char *file) {
    return map_has(&search->applied, file) || readers_of(search, file)->len > 0;
}

bool search_trial_reads(const RootSearch *search, const Candidate *reader, const char *file) {
    vec_each (other, readers_of(search, file))
        if (other == reader)
            return true;
    return false;
}

/* By its file or its directory; or by its name alone, if its file is gone. */
static const Cluster *previous_cluster(const RootSearch *search, const Candidate *candidate) {
    const Fleet *previous = search->render->request.previous;
    const Cluster *by_name = NULL;
    for (size_t i = 0; previous && i < previous->clusters.len; i++) {
        const Cluster *old = previous->clusters.items[i];
        const Owner *root = is_argo_cluster(old) ? cluster_find_owner(old, candidate->definition->key) : NULL;
        if (!root || root->parent)
            continue;
        if (str_eq(old->evidence_at.file, candidate->at.file) ||
            str_eq(old->root, candidate_directory(search->arena, candidate)))
            return old;
        if (!snapshot_find(search->manifests.files, old->evidence_at.file))
            by_name = old;
    }
    return by_name;
}

/* An app of apps that does not build is still one. */
static bool fails_over_definitions(const RootSearch *search, const Candidate *candidate) {
    const Owner *root = candidate->trial->roots.items[0];
    if (root->inventory->state != INVENTORY_FAILED || !*root->path)
        return false;
    vec_each (file, &search->files)
        if (path_within(root->path, file))
            return true;
    return false;
}

static void try_definition(RootSearch *search, const Object *definition, Location at) {
    Candidate *candidate = candidate_try(search->render, definition, at);
    candidate->applies_owners |= fails_over_definitions(search, candidate);
    candidate->was = previous_cluster(search, candidate);
    if (candidate->was && cluster_walk(candidate->was)->root.is_sure && !candidate->applies_owners)
        candidate->applies_owners = search->render->fleet.inherits = true;
    vec_push(search->arena, &search->candidates, candidate);
    if (candidate_is_sure(candidate))
        note_reads(search, candidate->trial, candidate);
}

static void try_file(RootSearch *search, const char *path) {
    Arena *arena = search->arena;
    vec_each (document, file_documents(arena, snapshot_find(search->manifests.files, path))) {
        Identity id = identity_of(arena, document);
        id.namespace = str_or(id.namespace, USUAL_NAMESPACE);
        const Node *spec = node_get(document, "spec");
        if (is_argo_definition(id) && *id.name && !strpbrk(id.name, "{$<") &&
            (node_get(spec, "destination") || node_get(spec, "generators")))
            try_definition(search, object_new(arena, id, document), node_location(document));
    }
}

typedef struct {
    const char *path;
    size_t rank;
} RankedFile;

static int by_rank(const void *left, const void *right) {
    const RankedFile *a = left, *b = right;
    return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : strcmp(a->path, b->path);
}

/* A root usually says so in its name, lies above the others, or has few beside it. Trying it first spares
 * parsing those. */
static void sort_likeliest_first(Arena *arena, Strings *paths) {
    enum { PER_LEVEL = 10, PER_CLASS = 1 << 20 };
    Map counts = {0};
    vec_each (path, paths)
        ++*MAP_ENSURE(arena, &counts, path_dir(arena, path), size_t);
    VEC(RankedFile) ranked = {0};
    vec_each (path, paths) {
        const char *name = path_base(path);
        bool says_so = strstr(name, "root") || strstr(name, "app-of-app") || strstr(path, "bootstrap");
        size_t rank = (size_t)PER_CLASS * (says_so ? 0 : strstr(name, "argo") ? 1 : 2);
        for (const char *c = path; *c; c++)
            rank += *c == '/' ? PER_LEVEL : 0;
        vec_push(arena, &ranked,
                 (RankedFile){path, rank + *(size_t *)map_get(&counts, path_dir(arena, path))});
    }
    vec_sort(&ranked, by_rank);
    vec_each (file, &ranked)
        paths->items[file_index] = file.path;
}

/* The candidates that no other applies, and whose files are among `reached`. */
static Candidates candidates_among(const RootSearch *search, const Map *reached) {
    Candidates found = {0};
    vec_each (candidate, &search->candidates) {
        const char *file = candidate->at.file;
        if (map_has(reached, file) && (candidate->applies_itself || !search_has_read(search, file)))
            vec_push(search->arena, &found, candidate);
    }
    return found;
}

/* What `kubectl apply -k` makes of the directory takes the place of the definitions as they are written. */
static void try_overlay(RootSearch *search, const char *file, Map *replaced) {
    Arena *arena = search->arena;
    const char *dir = path_dir(arena, file);
    Map reached = {0};
    overlays_reach(&search->manifests.overlays, dir, &reached);
    Candidates written = candidates_among(search, &reached);
    if (written.len == 0)
        return;
    Node *source = node_new(arena, NODE_MAP, (Location){file, 1});
    node_set_string(arena, source, "path", dir);
    Checkout here = {.name = "this repository", .files = search->render->request.tree};
    SourceSpec spec = {.source = source,
                       .checkout = arena_copy(arena, &here, sizeof here),
                       .application = "",
                       .project = "",
                       .namespace = USUAL_NAMESPACE};
    const Inventory *built =
        source_inventory(search->render->renderer, arena_copy(arena, &spec, sizeof spec));
    vec_each (object, &built->objects)
        if (is_argo_definition(object->id))
            try_definition(search, object, node_location(source));
    vec_each (candidate, &written)
        if (built->state != INVENTORY_FAILED && !candidate->applies_itself)
            map_put(arena, replaced, map_address_key(arena, candidate), NULL);
}

static void try_overlays(RootSearch *search) {
    Arena *arena = search->arena;
    Strings unread = {0};
    Map included = {0}, replaced = {0};
    vec_each (file, &search->manifests.overlay_files) {
        if (search_has_read(search, file) || is_set_aside(search, file))
            continue;
        const Overlay *overlay = overlays_at(&search->manifests.overlays, path_dir(arena, file));
        vec_each (path, &overlay->included)
            map_put(arena, &included, path, NULL);
        if (!overlay->component)
            vec_push(arena, &unread, file);
    }
    sort_likeliest_first(arena, &unread);
    vec_each (file, &unread)
        if (!map_has(&included, path_dir(arena, file)) && !search_has_read(search, file))
            try_overlay(search, file, &replaced);
    Candidates kept = {0};
    vec_each (candidate, &search->candidates)
        if (!map_has(&replaced, map_address_key(arena, candidate)))
            vec_push(arena, &kept, candidate);
    search->candidates = kept;
}

RootSearch *search_for_roots(FleetRender *render) {
    Arena *arena = render->renderer->arena;
    RootSearch *search = NEW(arena, RootSearch);
    *search = (RootSearch){.arena = arena,
                           .render = render,
                           .manifests = manifest_files_of(render->renderer, render->request.tree)};
    Strings files = manifest_files_search(&search->manifests, "Argo CD", may_hold_definitions);
    vec_each (pattern, &render->fleet.unapplied)
        ignore_add(arena, &search->unapplied, pattern, "", NOWHERE);
    vec_each (file, &files)
        map_put(arena, &search->readers, file, NEW(arena, Candidates));
    for (size_t i = 0; files.len && i < search->manifests.overlay_files.len; i++)
        map_put(arena, &search->readers, search->manifests.overlay_files.items[i], NEW(arena, Candidates));
    for (size_t i = 0; files.len && i < render->walks.len; i++)
        note_reads(search, &render->walks.items[i]->cluster, NULL);
    vec_each (file, &files)
        if (!search_has_read(search, file) && !is_set_aside(search, file))
            vec_push(arena, &search->files, file);
    sort_likeliest_first(arena, &search->files);
    vec_each (file, &search->files)
        if (!search_has_read(search, file))
            try_file(search, file);
    if (search->candidates.len)
        try_overlays(search);
    return search;
}
