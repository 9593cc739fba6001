#include "reconcilers/flux/discover.h"

#include "base/path.h"
#include "reconcilers/flux/evidence.h"
#include "reconcilers/flux/readings.h"

typedef struct {
    Arena *arena;
    FleetRender *render;
    ManifestFiles manifests;
    Evidence evidence;
    Strings candidates; /* the files that may hold evidence */
    Map watched;        /* those, and the kustomization files */
    Map read;           /* the watched files that the clusters so far have read */
    size_t considered;  /* how many of evidence.installed have been */
    Roots pathless;     /* installed roots whose path does not exist */
} Discovery;

static void note_reads(const Discovery *discovery, const Cluster *cluster, Map *files) {
    vec_each (owner, &cluster->owners) {
        if (!owner->inventory->reads)
            continue;
        vec_each_ref (read, &owner->inventory->reads->all) {
            if (read_is_of_file(read) && map_has(&discovery->watched, read->origin))
                map_add(discovery->arena, files, read->origin, cluster);
        }
    }
}

static bool is_taken(const Discovery *discovery, const Root *root) {
    return map_has(&discovery->render->roots, root_text(discovery->arena, root));
}

static void add_settled(Discovery *discovery, Root root, const char *text) {
    const ClusterWalk *walk = root_add_cluster(discovery->render, root, text);
    if (walk)
        note_reads(discovery, &walk->cluster, &discovery->read);
}

static void add(Discovery *discovery, Root root, const char *text) {
    if (!text && is_taken(discovery, &root))
        return;
    root_settle(discovery->render, &root);
    add_settled(discovery, root, text);
}

static bool path_exists(const Discovery *discovery, const Root *root) {
    return snapshot_list(discovery->render->fleet.snapshot, root_directory(discovery->arena, root)) != NULL;
}

static bool is_at_home(Arena *arena, const Root *root) {
    return root->at.file && path_within(root_directory(arena, root), root->at.file);
}

/* Files that no cluster reads are few, and a root's own files nearly always say "flux" in their
 * path. Searching those two sets spares parsing the rest of a large repository. */
static void search_files(Discovery *discovery, bool likely_only) {
    vec_each (path, &discovery->candidates) {
        if (likely_only ? strstr(path, "flux") || str_eq(path_base(path), "gotk-sync.yaml")
                        : !map_has(&discovery->read, path))
            evidence_search(&discovery->evidence, snapshot_find(discovery->manifests.files, path));
    }
}

static const Root *installed_at(const Discovery *discovery, const char *text) {
    const Root *found = NULL;
    vec_each_ref (root, &discovery->evidence.installed) {
        if (str_eq(root_text(discovery->arena, root), text) && (!found || is_at_home(discovery->arena, root)))
            found = root;
    }
    return found;
}

static void add_readings(Discovery *discovery, const RootReadings *readings, const char *text) {
    ClusterWalks walks = readings_add_clusters(discovery->render, readings, text);
    vec_each (walk, &walks)
        note_reads(discovery, &walk->cluster, &discovery->read);
}

/* The Kustomizations that apply a root's directory and lie in it; or else the root itself. */
static Roots candidates_at(const Discovery *discovery, Root assumed) {
    Arena *arena = discovery->arena;
    Roots roots = {0};
    vec_each (root, &discovery->evidence.self_applying) {
        if (*assumed.dir || !str_eq(root_path(arena, &root), root_path(arena, &assumed)))
            continue;
        root.named = assumed.named;
        root.evidence = assumed.evidence;
        root.at = assumed.at;
        Root settled = root;
        if (inventory_find(root_settle(discovery->render, &settled), root.definition->id))
            vec_push(arena, &roots, root);
    }
    if (roots.len == 0)
        vec_push(arena, &roots, assumed);
    return roots;
}

static const Cluster *previous_with(const Discovery *discovery, const char *root, const char *file) {
    const Fleet *previous = discovery->render->request.previous;
    for (size_t i = 0; previous && i < previous->clusters.len; i++) {
        const Cluster *old = previous->clusters.items[i];
        if (root ? str_eq(old->root, root) : str_eq(old->evidence_at.file, file))
            return old;
    }
    return NULL;
}

/* A root that git showed in the previous fleet is still that Kustomization, wherever its path now leads. */
static void add_assumed(Discovery *discovery, Root assumed, const char *text) {
    Roots candidates = candidates_at(discovery, assumed);
    const ClusterWalk *old = cluster_walk(previous_with(discovery, text, NULL));
    if (old && !old->root.assumed && candidates.items[0].assumed) {
        add(discovery, old->root, text);
        discovery->render->fleet.inherits = true;
        return;
    }
    RootReadings readings = root_readings(discovery->render, &candidates, false);
    if (readings.len == 0 && old)
        add(discovery, old->root, text);
    add_readings(discovery, &readings, text);
}

static void add_listed(Discovery *discovery, const char *path, const char *words, bool by_server) {
    const char *text = root_text_clean(discovery->arena, path);
    if (!installed_at(discovery, text))
        search_files(discovery, false);
    const Root *installed = installed_at(discovery, text);
    each_reconciler (other)
        if (!installed && other->has_root_at && other->has_root_at(discovery->render, text))
            return;
    Location at = {by_server ? NULL : LAYOUT_FILE, 0};
    Root root = installed ? *installed : root_assume(discovery->arena, text, NULL, words, at);
    root.named = by_server;
    if (by_server)
        root.evidence = words;
    if (installed)
        add(discovery, root, by_server ? text : NULL);
    else if (by_server || !is_taken(discovery, &root))
        add_assumed(discovery, root, text);
}

static void add_from_layout(Discovery *discovery, const Layout *layout, const char *words, bool by_server) {
    vec_each (entry, &layout->clusters) {
        if (entry.path)
            add_listed(discovery, entry.path, words, by_server);
    }
}

/* Of two that name one path, the one that lies in it is the real one and the other a copy. */
static void add_installed(Discovery *discovery) {
    const Roots *installed = &discovery->evidence.installed;
    for (int at_home = 1; at_home >= 0; at_home--) {
        for (size_t i = discovery->considered; i < installed->len; i++) {
            const Root *root = &installed->items[i];
            if (is_at_home(discovery->arena, root) != at_home)
                continue;
            if (path_exists(discovery, root))
                add(discovery, *root, NULL);
            else
                vec_push(discovery->arena, &discovery->pathless, *root);
        }
    }
    discovery->considered = installed->len;
}

static void search_overlays(Discovery *discovery) {
    vec_each (file, &discovery->manifests.overlay_files) {
        if (!map_has(&discovery->read, file))
            evidence_search_overlay(&discovery->evidence, path_dir(discovery->arena, file));
    }
}

/* A root whose path does not exist is a cluster that fails, unless it is a base for overlays to
 * patch, a retired cluster's files moved aside, or a FluxInstance for some other repository. */
static void add_pathless(Discovery *discovery) {
    vec_each (root, &discovery->pathless) {
        const Cluster *was = previous_with(discovery, NULL, root.at.file);
        const char *text = root_text(discovery->arena, &root);
        bool bootstrap = str_eq(path_base(root.at.file), "gotk-sync.yaml") && !strpbrk(text, "${<");
        bool by_itself = bootstrap && !map_has(&discovery->read, root.at.file);
        bool counts = was ? !map_has(&discovery->render->continued, was->name)
                          : by_itself && !previous_with(discovery, text, NULL);
        discovery->render->fleet.inherits |= counts != by_itself;
        if (counts)
            add(discovery, root, NULL);
    }
}

static int outermost_first(const void *a, const void *b) {
    const Root *first = a, *second = b;
    size_t first_len = strlen(node_str(object_manifest(first->definition), "spec.path"));
    size_t second_len = strlen(node_str(object_manifest(second->definition), "spec.path"));
    return first_len != second_len ? (first_len < second_len ? -1 : 1)
                                   : strcmp(first->at.file, second->at.file);
}

static bool applies(const Inventory *inventory, const Object *object) {
    return inventory_find(inventory, object->id) != NULL;
}

/* Settles a candidate. One that applies both itself and its source is a root whatever else there
 * is. Others count only where there is no surer root. */
static bool is_plausible(Discovery *discovery, Root *root, bool alone) {
    bool at_top = !*root_path(discovery->arena, root), was_assumed = root->assumed;
    if (map_has(&discovery->read, root->at.file) || is_taken(discovery, root) || (at_top && !alone))
        return false;
    const Inventory *inventory = root_settle(discovery->render, root);
    if (!path_exists(discovery, root))
        return false;
    if (was_assumed && !root->assumed)
        root->evidence = "a Kustomization that applies itself";
    if (applies(inventory, root->definition) && applies(inventory, root->source))
        return true;
    if (!alone || was_assumed)
        return alone;
    /* An application may merely lie in its own path. */
    return !at_top && !evidence_is_covered(&discovery->evidence, root->at.file) &&
           (applies(inventory, root->definition) || inventory->state == INVENTORY_FAILED);
}

/* The roots that seem to be at one directory. */
typedef struct {
    const char *text;
    Roots roots;
    RootReadings readings;
} RootDirectory;

typedef VEC(RootDirectory *) RootDirectories;

static bool explains(const RootDirectory *directory, const char *file) {
    vec_each_ref (reading, &directory->readings)
        if (map_has(&reading->files, file))
            return true;
    return false;
}

static const Root *first_root(const RootDirectory *directory) {
    return &directory->readings.items[0].root;
}

/* Whether a directory so far applies the candidate. If the candidate could apply that one in turn, it remains
 * a rival only where most of that one's owners are foreign. */
static bool is_applied_already(Arena *arena, const RootDirectories *found, const Root *candidate) {
    vec_each (other, found)
        if (explains(other, candidate->at.file) &&
            (first_root(other)->assumed ||
             other->readings.items[0].owners > other->readings.items[0].foreign ||
             !path_within(root_directory(arena, candidate), first_root(other)->at.file)))
            return true;
    return false;
}

static RootDirectories read_directories(Discovery *discovery, const Roots *candidates, bool alone) {
    Arena *arena = discovery->arena;
    Map by_text = {0};
    vec_each (root, candidates) {
        RootDirectory *directory = MAP_ENSURE(arena, &by_text, root_text(arena, &root), RootDirectory);
        vec_push(arena, &directory->roots, root);
    }
    RootDirectories found = {0};
    vec_each (entry, &by_text) {
        RootDirectory *directory = entry.value;
        Roots plausible = {0};
        vec_each (root, &directory->roots)
            if (!is_applied_already(arena, &found, &root) && is_plausible(discovery, &root, alone))
                vec_push(arena, &plausible, root);
        if (plausible.len == 0)
            continue;
        directory->text = root_text(arena, &plausible.items[0]);
        directory->readings = root_readings(discovery->render, &plausible, true);
        if (directory->readings.len)
            vec_push(arena, &found, directory);
    }
    return found;
}

/* Of two that apply each other, the root is the one under which more owners find their files. The other
 * reads another repository. */
static bool is_outermost(const RootDirectories *all, size_t index) {
    const RootDirectory *directory = all->items[index];
    vec_each (other, all) {
        if (other == directory || !explains(other, first_root(directory)->at.file))
            continue;
        size_t ours = directory->readings.items[0].owners, theirs = other->readings.items[0].owners;
        /* With one source they are one cluster, whose root is the one that git shows. */
        if (identity_eq(first_root(directory)->source->id, first_root(other)->source->id) &&
            first_root(directory)->assumed != first_root(other)->assumed) {
            ours = !first_root(directory)->assumed;
            theirs = !ours;
        }
        if (!explains(directory, first_root(other)->at.file) || theirs > ours ||
            (theirs == ours && other_index < index))
            return false;
    }
    return true;
}

/* Whether it lies under the path of some Kustomization, in the artifact of another directory's root. */
static bool is_in_an_artifact(const Discovery *discovery, const RootDirectories *all,
                              const RootDirectory *directory) {
    vec_each (other, all) {
        const char *dir = first_root(other)->dir;
        const char *inside =
            *dir && other != directory ? path_within(dir, first_root(directory)->at.file) : NULL;
        if (inside && first_root(directory)->assumed && evidence_is_covered(&discovery->evidence, inside))
            return true;
    }
    return false;
}

/* Whether nothing is known to apply this repository. */
static bool stands_alone(const Discovery *discovery) {
    return discovery->render->walks.len == 0 && !discovery->render->request.is_tenant;
}

/* Roots that apply themselves or, if there is no root at all, Kustomizations that nothing applies. */
static void add_inferred(Discovery *discovery) {
    Roots candidates = discovery->evidence.self_applying;
    Roots unreached = evidence_unreached(&discovery->evidence, &discovery->read);
    vec_sort(&candidates, outermost_first);
    vec_append(discovery->arena, &candidates, &unreached);
    RootDirectories found = read_directories(discovery, &candidates, stands_alone(discovery)), roots = {0};
    vec_each (directory, &found)
        if (is_outermost(&found, directory_index) && !is_in_an_artifact(discovery, &found, directory))
            vec_push(discovery->arena, &roots, directory);
    vec_each (directory, &roots)
        if (!first_root(directory)->assumed)
            add_readings(discovery, &directory->readings, directory->text);
    if (stands_alone(discovery))
        vec_each (directory, &roots)
            add_readings(discovery, &directory->readings, directory->text);
}

/* Flux goes on building a root's path whatever becomes of the evidence for it, and even if the root
 * then turns to another cluster's path. */
static void add_previous(Discovery *discovery) {
    FleetRender *render = discovery->render;
    const Fleet *previous = render->request.previous;
    for (size_t i = 0; previous && i < previous->clusters.len; i++) {
        const ClusterWalk *old = cluster_walk(previous->clusters.items[i]);
        if (old && is_kustomization(old->root.definition->id) &&
            !map_has(&render->continued, old->cluster.name) && path_exists(discovery, &old->root)) {
            add(discovery, old->root, old->cluster.root);
            render->fleet.inherits = true;
        }
    }
}

void flux_find_roots(FleetRender *render) {
    Renderer *renderer = render->renderer;
    Discovery discovery = {.arena = renderer->arena,
                           .render = render,
                           .manifests = manifest_files_of(renderer, render->fleet.snapshot)};
    discovery.evidence =
        (Evidence){.renderer = renderer, .manifests = &discovery.manifests, .layout = &render->layout};
    discovery.candidates = manifest_files_search(&discovery.manifests, "evidence", may_hold_evidence);
    vec_each (path, &discovery.candidates)
        map_add(discovery.arena, &discovery.watched, path, NULL);
    vec_each (path, &discovery.manifests.overlay_files)
        map_add(discovery.arena, &discovery.watched, path, NULL);
    search_files(&discovery, true);
    vec_each (path, &render->request.roots)
        add_listed(&discovery, path, "named by --root", true);
    if (render->request.roots.len > 0)
        return;
    add_from_layout(&discovery, &renderer->config->layout, "named in the server's config", true);
    add_installed(&discovery);
    search_files(&discovery, false);
    add_installed(&discovery);
    search_overlays(&discovery);
    if (render->walks.len == 0)
        evidence_search_ignored(&discovery.evidence, render->fleet.snapshot);
    add_installed(&discovery);
    add_pathless(&discovery);
    add_inferred(&discovery);
    add_from_layout(&discovery, &render->own_layout, "named in .custody.yaml", false);
    add_previous(&discovery);
}

static bool same_references(Arena *arena, FileChange edit) {
    const char *dir = path_dir(arena, edit.path);
    const Overlay *before = overlay_read(dir, edit.before), *after = overlay_read(dir, edit.after);
    return before->component == after->component && strings_equal(&before->included, &after->included) &&
           strings_equal(&before->used, &after->used);
}

/* Discovery goes by what kustomization files refer to. Only one that an owner reads is surely parsed. */
bool flux_may_move_roots(Arena *arena, FileChange edit, bool is_read) {
    if (is_overlay_file(edit.after))
        return !is_read || !same_references(arena, edit);
    return is_ignore_file(edit.after) || may_hold_evidence(edit.before) || may_hold_evidence(edit.after);
}
