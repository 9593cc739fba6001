#include "reconcilers/argocd/roots.h"

#include "base/path.h"
#include "base/url.h"
#include "reconcilers/argocd/argocd.h"
#include "reconcilers/argocd/candidate.h"
#include "reconcilers/argocd/source.h"
#include "snapshot/ignore.h"
#include "sources/files.h"
#include "sources/sources.h"

#define USUAL_NAMESPACE "argocd"

typedef VEC(Candidate *) Candidates;

typedef struct {
    Arena *arena;
    FleetRender *render;
    ManifestFiles manifests;
    IgnoreRules unapplied;
    Strings files; /* that may hold definitions, and that no cluster so far reads */
    Map readers;   /* for those and for kustomization files: the Candidates whose trials read each */
    Map applied;   /* those that a cluster so far reads */
    Candidates candidates;
} Discovery;

static bool may_hold_definitions(const Entry *file) {
    return is_manifest_file(file) && file_mentions(file, GROUP_ARGO "/v1alpha1") &&
           file_mentions(file, "Application");
}

bool argo_may_move_roots(Arena *arena, FileChange edit, bool is_read) {
    (void)arena;
    return !is_read && (may_hold_definitions(edit.before) || may_hold_definitions(edit.after));
}

static bool is_argo_cluster(const Cluster *cluster) {
    const ClusterWalk *walk = cluster_walk(cluster);
    return walk && is_argo_definition(walk->root.definition->id);
}

/* Whether its place says that nobody applies it. */
static bool is_set_aside(const Discovery *discovery, const char *path) {
    Strings parts =
        str_split(discovery->arena, str_lower(discovery->arena, path_dir(discovery->arena, path)), '/');
    vec_each (part, &parts)
        if (words_contain(WORDS("archive", "archived", "deprecated", "disabled", "docs", "example",
                                "examples", "samples", "testdata", "tests"),
                          part + strspn(part, "._")))
            return true;
    return ignore_match(&discovery->unapplied, path, false) != NULL;
}

static void note_reads(Discovery *discovery, const Cluster *cluster, Candidate *reader) {
    vec_each (owner, &cluster->owners)
        for (size_t i = 0; owner->inventory->reads && i < owner->inventory->reads->all.len; i++) {
            const Read *read = &owner->inventory->reads->all.items[i];
            Candidates *readers = read_is_of_file(read) ? map_get(&discovery->readers, read->origin) : NULL;
            if (readers && !reader)
                map_put(discovery->arena, &discovery->applied, read->origin, NULL);
            else if (readers && (readers->len == 0 || readers->items[readers->len - 1] != reader))
                vec_push(discovery->arena, readers, reader);
        }
}

static const Candidates *readers_of(const Discovery *discovery, const char *file) {
    static const Candidates none;
    const Candidates *readers = map_get(&discovery->readers, file);
    return readers ? readers : &none;
}

static bool is_read(const Discovery *discovery, const char *file) {
    return map_has(&discovery->applied, file) || readers_of(discovery, file)->len > 0;
}

static bool reads(const Discovery *discovery, const Candidate *reader, const char *file) {
    vec_each (other, readers_of(discovery, file))
        if (other == reader)
            return true;
    return false;
}

/* By its file or its directory; or by its name alone, if its file is gone. */
static const Cluster *previous_cluster(const Discovery *discovery, const Candidate *candidate) {
    const Fleet *previous = discovery->render->request.previous;
    const Cluster *by_name = NULL;
    for (size_t i = 0; previous && i < previous->clusters.len; i++) {
        const Cluster *old = previous->clusters.items[i];
        const Owner *root = is_argo_cluster(old) ? cluster_find_owner(old, candidate->definition->key) : NULL;
        if (!root || root->parent)
            continue;
        if (str_eq(old->evidence_at.file, candidate->at.file) ||
            str_eq(old->root, candidate_directory(discovery->arena, candidate)))
            return old;
        if (!snapshot_find(discovery->manifests.files, old->evidence_at.file))
            by_name = old;
    }
    return by_name;
}

/* An app of apps that does not build is still one. */
static bool fails_over_definitions(const Discovery *discovery, const Candidate *candidate) {
    const Owner *root = candidate->trial->roots.items[0];
    if (root->inventory->state != INVENTORY_FAILED || !*root->path)
        return false;
    vec_each (file, &discovery->files)
        if (path_within(root->path, file))
            return true;
    return false;
}

static bool is_plausible(const Candidate *candidate) {
    if (candidate->was)
        return true;
    if (candidate->url_is_known)
        return candidate->found || candidate->trial->roots.items[0]->inventory->objects.len;
    return candidate->found && (candidate->applies_owners || candidate->found >= candidate->missing);
}

static bool is_sure(const Candidate *candidate) {
    return candidate->applies_owners && is_plausible(candidate);
}

static void try_definition(Discovery *discovery, const Object *definition, Location at) {
    Candidate *candidate = candidate_try(discovery->render, definition, at);
    candidate->applies_owners |= fails_over_definitions(discovery, candidate);
    candidate->was = previous_cluster(discovery, candidate);
    if (candidate->was && cluster_walk(candidate->was)->root.is_sure && !candidate->applies_owners)
        candidate->applies_owners = discovery->render->fleet.inherits = true;
    vec_push(discovery->arena, &discovery->candidates, candidate);
    if (is_sure(candidate))
        note_reads(discovery, candidate->trial, candidate);
}

static void try_file(Discovery *discovery, const char *path) {
    Arena *arena = discovery->arena;
    vec_each (document, file_documents(arena, snapshot_find(discovery->manifests.files, path))) {
        Identity id = identity_of(arena, document);
        id.namespace = str_or(id.namespace, USUAL_NAMESPACE);
        const Node *spec = node_get(document, "spec");
        if (is_argo_definition(id) && *id.name && !strpbrk(id.name, "{$<") &&
            (node_get(spec, "destination") || node_get(spec, "generators")))
            try_definition(discovery, object_new(arena, id, document), node_location(document));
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
static Candidates candidates_among(const Discovery *discovery, const Map *reached) {
    Candidates found = {0};
    vec_each (candidate, &discovery->candidates) {
        const char *file = candidate->at.file;
        if (map_has(reached, file) && (candidate->applies_itself || !is_read(discovery, file)))
            vec_push(discovery->arena, &found, candidate);
    }
    return found;
}

/* What `kubectl apply -k` makes of the directory takes the place of the definitions as they are written. */
static void try_overlay(Discovery *discovery, const char *file, Map *replaced) {
    Arena *arena = discovery->arena;
    const char *dir = path_dir(arena, file);
    Map reached = {0};
    overlays_reach(&discovery->manifests.overlays, dir, &reached);
    Candidates written = candidates_among(discovery, &reached);
    if (written.len == 0)
        return;
    Node *source = node_new(arena, NODE_MAP, (Location){file, 1});
    node_set_string(arena, source, "path", dir);
    Checkout here = {.name = "this repository", .files = discovery->render->request.tree};
    SourceSpec spec = {.source = source,
                       .checkout = arena_copy(arena, &here, sizeof here),
                       .application = "",
                       .project = "",
                       .namespace = USUAL_NAMESPACE};
    const Inventory *built =
        source_inventory(discovery->render->renderer, arena_copy(arena, &spec, sizeof spec));
    vec_each (object, &built->objects)
        if (is_argo_definition(object->id))
            try_definition(discovery, object, node_location(source));
    vec_each (candidate, &written)
        if (built->state != INVENTORY_FAILED && !candidate->applies_itself)
            map_put(arena, replaced, map_address_key(arena, candidate), NULL);
}

static void try_overlays(Discovery *discovery) {
    Arena *arena = discovery->arena;
    Strings unread = {0};
    Map included = {0}, replaced = {0};
    vec_each (file, &discovery->manifests.overlay_files) {
        if (is_read(discovery, file) || is_set_aside(discovery, file))
            continue;
        const Overlay *overlay = overlays_at(&discovery->manifests.overlays, path_dir(arena, file));
        vec_each (path, &overlay->included)
            map_put(arena, &included, path, NULL);
        if (!overlay->component)
            vec_push(arena, &unread, file);
    }
    sort_likeliest_first(arena, &unread);
    vec_each (file, &unread)
        if (!map_has(&included, path_dir(arena, file)) && !is_read(discovery, file))
            try_overlay(discovery, file, &replaced);
    Candidates kept = {0};
    vec_each (candidate, &discovery->candidates)
        if (!map_has(&replaced, map_address_key(arena, candidate)))
            vec_push(arena, &kept, candidate);
    discovery->candidates = kept;
}

/* Of two that apply each other, the root is the one that was, or else the first. */
static bool is_applied_by_another(const Discovery *discovery, const Candidate *candidate) {
    bool is_earlier = false;
    vec_each (other, &discovery->candidates) {
        is_earlier |= other == candidate;
        if (other == candidate || !is_sure(other) || !reads(discovery, other, candidate->at.file))
            continue;
        bool mutual = reads(discovery, candidate, other->at.file);
        if (!mutual || (!candidate->was != !other->was ? other->was != NULL : !is_earlier))
            return true;
    }
    return false;
}

static bool covers(const Cluster *cluster, const char *file) {
    vec_each (owner, &cluster->owners)
        if (*owner->path && owner->inventory->state != INVENTORY_FOREIGN && path_within(owner->path, file))
            return true;
    return false;
}

/* One that lies where an owner builds, and is passed over, has been switched off. So has one that an owner
 * applied until this push. */
static bool is_switched_off(const Discovery *discovery, const Candidate *candidate) {
    FleetRender *render = discovery->render;
    const char *file = candidate->at.file;
    if (candidate->was || (is_sure(candidate) && covers(candidate->trial, file)))
        return false;
    vec_each (other, &discovery->candidates)
        if (other != candidate && is_sure(other) && covers(other->trial, file) &&
            !reads(discovery, candidate, other->at.file))
            return true;
    vec_each (walk, &render->walks)
        if (covers(&walk->cluster, file))
            return true;
    for (size_t i = 0; render->request.previous && i < render->request.previous->clusters.len; i++) {
        const Owner *old =
            cluster_find_owner(render->request.previous->clusters.items[i], candidate->definition->key);
        if (old && old->parent && !(is_sure(candidate) && candidate->applies_itself))
            return render->fleet.inherits = true;
    }
    return false;
}

/* The URL of this repository: that of the roots so far, or the one under which most paths are found. NULL if
 * two are equally likely. */
static const char *likeliest_url(const Discovery *discovery, const Candidates *candidates) {
    Arena *arena = discovery->arena;
    Map scores = {0};
    vec_each (candidate, candidates)
        if (*candidate->url)
            *MAP_ENSURE(arena, &scores, url_identity(arena, candidate->url), int64_t) +=
                (int64_t)candidate->found - (int64_t)candidate->missing;
    const char *best = NULL;
    int64_t highest = -1;
    vec_each (entry, &scores) {
        int64_t score = *(int64_t *)entry.value;
        best = score > highest ? entry.key : score == highest ? NULL : best;
        highest = score > highest ? score : highest;
    }
    return best;
}

/* Whether the server, the clone or a root gives this repository a URL, and none with the same last part. */
static bool has_another_name(const Discovery *discovery, const char *url) {
    Arena *arena = discovery->arena;
    Strings names = repository_urls(discovery->render);
    vec_each (walk, &discovery->render->walks)
        if (walk->cluster.source_url)
            vec_push(arena, &names, walk->cluster.source_url);
    vec_each (name, &names)
        if (str_eq(path_base(url_identity(arena, name)), path_base(url)))
            return false;
    return names.len > 0;
}

static bool is_named(const FleetRender *render, const char *text) {
    Arena *arena = render->renderer->arena;
    vec_each (path, &render->request.roots)
        if (str_eq(root_text_clean(arena, path), text))
            return true;
    vec_each (entry, &render->renderer->config->layout.clusters)
        if (!render->request.roots.len && entry.path && str_eq(root_text_clean(arena, entry.path), text))
            return true;
    return false;
}

static void add_cluster(Discovery *discovery, Root root, const char *dir) {
    FleetRender *render = discovery->render;
    const char *text = map_has(&render->roots, path_display(dir)) ? root.at.file : path_display(dir);
    root.named = is_named(render, text);
    if (render->request.roots.len && !root.named)
        return;
    ClusterWalk *walk = render_add_cluster(render, root, text, text);
    if (!walk)
        return;
    const Sources *sources = sources_of(walk, walk->cluster.name);
    walk->cluster.source_url = str_or(node_str(sources_root_spec(sources), "url"), NULL);
    walk->cluster.source_ref = sources_root_ref(sources);
}

static void add_sure(Discovery *discovery, const Candidate *candidate) {
    const char *dir = candidate_directory(discovery->arena, candidate);
    const ClusterWalk *same = map_get(&discovery->render->roots, path_display(dir));
    if (same && str_eq(same->root.definition->key, candidate->definition->key))
        return;
    Root root = candidate_root(discovery->render, candidate);
    root.is_sure = true;
    add_cluster(discovery, root, dir);
}

/* Argo CD goes on running an app of apps whatever becomes of its file. */
static void add_previous(Discovery *discovery) {
    FleetRender *render = discovery->render;
    const Fleet *previous = render->request.previous;
    for (size_t i = 0; previous && i < previous->clusters.len; i++) {
        const Cluster *old = previous->clusters.items[i];
        if (!is_argo_cluster(old) || map_has(&render->continued, old->name) ||
            !cluster_walk(old)->root.is_sure ||
            !cluster_has_root_in(discovery->arena, old, render->request.tree))
            continue;
        Root root = cluster_walk(old)->root;
        root.was = old;
        add_cluster(discovery, root, old->root);
        render->fleet.inherits = true;
    }
}

static bool is_application(const Candidate *candidate) {
    return str_eq(candidate->definition->id.kind, "Application");
}

/* The definitions of one directory, as `kubectl apply -f` takes them, are one cluster. A second of the same
 * name has to be for another. */
static void add_directory(Discovery *discovery, const char *dir, const Candidates *members,
                          const Candidate *first) {
    Root root = candidate_root(discovery->render, first);
    Map names = {0};
    Candidates rest = {0};
    map_put(discovery->arena, &names, first->definition->key, NULL);
    root.is_guess = true;
    vec_each (member, members) {
        root.is_guess &= is_application(member);
        if (map_add(discovery->arena, &names, member->definition->key, NULL))
            vec_push(discovery->arena, &root.others, member->definition);
        else if (member != first && is_plausible(member))
            vec_push(discovery->arena, &rest, member);
    }
    add_cluster(discovery, root, dir);
    vec_each (member, &rest)
        add_cluster(discovery, candidate_root(discovery->render, member), dir);
}

/* ApplicationSets count beside other roots too. Plain Applications count only where there is none. */
static void add_loose(Discovery *discovery, const Candidates *loose) {
    Arena *arena = discovery->arena;
    FleetRender *render = discovery->render;
    bool alone = render->walks.len == 0 && !render->request.is_tenant;
    const char *guessed = render->request.is_tenant ? NULL : likeliest_url(discovery, loose);
    if (guessed && has_another_name(discovery, guessed))
        guessed = NULL;
    Map by_dir = {0}, firsts = {0};
    vec_each (candidate, loose) {
        const char *dir = path_dir(arena, candidate->at.file);
        bool reads_here = is_known_url(render, candidate->url) ||
                          (*candidate->url ? str_eq(url_identity(arena, candidate->url), guessed) : alone);
        if (is_plausible(candidate) &&
            (candidate->was || (reads_here && (alone || !is_application(candidate)))))
            map_add(arena, &firsts, dir, candidate);
        Candidates *members = MAP_ENSURE(arena, &by_dir, dir, Candidates);
        vec_push(arena, members, candidate);
    }
    vec_each (first, &firsts)
        add_directory(discovery, first.key, map_get(&by_dir, first.key), first.value);
}

static void add_roots(Discovery *discovery) {
    Candidates roots = {0}, loose = {0};
    vec_each (candidate, &discovery->candidates)
        if (!is_applied_by_another(discovery, candidate) && !is_switched_off(discovery, candidate))
            vec_push(discovery->arena, &roots, candidate);
    vec_each (candidate, &roots) {
        if (is_sure(candidate))
            add_sure(discovery, candidate);
        else if (!is_read(discovery, candidate->at.file))
            vec_push(discovery->arena, &loose, candidate);
    }
    add_previous(discovery);
    add_loose(discovery, &loose);
}

void argo_find_roots(FleetRender *render) {
    Arena *arena = render->renderer->arena;
    Discovery discovery = {.arena = arena,
                           .render = render,
                           .manifests = manifest_files_of(render->renderer, render->request.tree)};
    Strings files = manifest_files_search(&discovery.manifests, "Argo CD", may_hold_definitions);
    vec_each (pattern, &render->fleet.unapplied)
        ignore_add(arena, &discovery.unapplied, pattern, "", NOWHERE);
    vec_each (file, &files)
        map_put(arena, &discovery.readers, file, NEW(arena, Candidates));
    for (size_t i = 0; files.len && i < discovery.manifests.overlay_files.len; i++)
        map_put(arena, &discovery.readers, discovery.manifests.overlay_files.items[i],
                NEW(arena, Candidates));
    for (size_t i = 0; files.len && i < render->walks.len; i++)
        note_reads(&discovery, &render->walks.items[i]->cluster, NULL);
    vec_each (file, &files)
        if (!is_read(&discovery, file) && !is_set_aside(&discovery, file))
            vec_push(arena, &discovery.files, file);
    sort_likeliest_first(arena, &discovery.files);
    vec_each (file, &discovery.files)
        if (!is_read(&discovery, file))
            try_file(&discovery, file);
    if (discovery.candidates.len)
        try_overlays(&discovery);
    add_roots(&discovery);
}

/* A directory that holds other manifests beside Applications is likelier to be a root of Flux's. */
bool argo_has_root_at(FleetRender *render, const char *text) {
    Arena *arena = render->renderer->arena;
    PointerMap *trials = renderer_memo_by_address(render->renderer, "Argo CD's roots");
    FleetRender *trial = pointer_map_get(trials, render);
    if (!trial) {
        FleetRender fresh = render_trial(render);
        fresh.fleet.unapplied = render->fleet.unapplied;
        pointer_map_put(arena, trials, render, trial = arena_copy(arena, &fresh, sizeof fresh));
        argo_find_roots(trial);
    }
    const ClusterWalk *walk = map_get(&trial->roots, text);
    const Entries *entries =
        walk && !walk->root.is_sure ? snapshot_list(render->request.tree, path_confine(arena, text)) : NULL;
    for (size_t i = 0; entries && i < entries->len; i++) {
        const Entry *entry = entries->items[i];
        if (entry->kind == ENTRY_DIR || (is_manifest_file(entry) && !may_hold_definitions(entry)))
            return false;
    }
    return walk != NULL;
}
