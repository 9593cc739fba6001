#include "reconcilers/flux/readings.h"

#include "base/path.h"
#include "reconcilers/flux/owner.h"

/* Each is walked, and a directory could name hundreds of sources. */
enum { MOST_READINGS = 8 };

typedef struct {
    Arena *arena;
    FleetRender *render;
    const char *directory;
    RootReadings all;
} ReadingSearch;

static bool same_reading(const Root *a, const Root *b) {
    return str_eq(a->dir, b->dir) && identity_eq(a->source->id, b->source->id);
}

static void add_reading(ReadingSearch *search, Root root) {
    if (search->all.len >= MOST_READINGS)
        return;
    bool was_assumed = root.assumed;
    root_settle(search->render, &root);
    if (was_assumed && !root.assumed && !root.named)
        root.evidence = "a Kustomization that applies itself";
    vec_each_ref (known, &search->all)
        if (same_reading(&known->root, &root))
            return;
    vec_push(search->arena, &search->all, (RootReading){.root = root});
}

/* The assumed root, reading `source` as an artifact made from `dir`. */
static Root read_as(const ReadingSearch *search, const Root *assumed, Identity source, const char *dir) {
    Root root = *assumed;
    if (*dir && !*assumed->dir)
        root.evidence = str_format(search->arena, "%s, in an artifact made from %s", root.evidence, dir);
    root.dir = dir;
    root_assume_source(search->arena, &root, source, path_within(dir, search->directory));
    return root;
}

/* The readings under which a child finds its path here. A git source always has the whole repository. */
static Roots suggested_by(const ReadingSearch *search, const Root *assumed, const Object *child) {
    Arena *arena = search->arena;
    Identity source = kustomization_source(child);
    const char *path = kustomization_path(arena, object_manifest(child));
    Roots roots = {0};
    if (!*path || str_eq(source.kind, "ExternalArtifact"))
        return roots;
    bool is_fixed = *assumed->dir || str_eq(source.kind, "GitRepository");
    for (const char *dir = is_fixed ? assumed->dir : search->directory;; dir = path_dir(arena, dir)) {
        if (snapshot_list(search->render->fleet.snapshot, path_join(arena, dir, path)))
            vec_push(arena, &roots, read_as(search, assumed, source, dir));
        if (is_fixed || !*dir)
            return roots;
    }
}

/* A source with Flux's default name is what bootstrap makes, so it has no rival once it finds a path. */
static void add_suggested(ReadingSearch *search, const Root *assumed, const Inventory *inventory) {
    Roots suggested = {0};
    Map known = {0};
    bool default_serves = false;
    vec_each (object, &inventory->objects) {
        Roots roots = is_kustomization(object->id) ? suggested_by(search, assumed, object) : (Roots){0};
        vec_each (root, &roots) {
            default_serves |= same_reading(&root, assumed);
            if (map_add(search->arena, &known, path_append(search->arena, root.source->key, root.dir), NULL))
                vec_push(search->arena, &suggested, root);
        }
    }
    if (default_serves || suggested.len == 0 ||
        (inventory_find(inventory, assumed->source->id) &&
         inventory_names_source(inventory, assumed->source->id)))
        add_reading(search, *assumed);
    else
        vec_each (root, &suggested)
            add_reading(search, root);
}

static const ClusterWalk *previous_walk(const ReadingSearch *search, size_t index) {
    const ClusterWalk *old = cluster_walk(search->render->request.previous->clusters.items[index]);
    return old && is_kustomization(old->root.definition->id) &&
                   str_eq(root_directory(search->arena, &old->root), search->directory)
               ? old
               : NULL;
}

static size_t previous_count(const ReadingSearch *search) {
    return search->render->request.previous ? search->render->request.previous->clusters.len : 0;
}

static void add_assumed(ReadingSearch *search, const Root *assumed) {
    Root settled = *assumed;
    const Inventory *inventory = root_settle(search->render, &settled);
    for (size_t i = 0; i < previous_count(search); i++) {
        const ClusterWalk *old = previous_walk(search, i);
        if (old && old->root.assumed &&
            (inventory->state == INVENTORY_FAILED || inventory_names_source(inventory, old->root.source->id)))
            add_reading(search, read_as(search, assumed, old->root.source->id, old->root.dir));
    }
    size_t kept = search->all.len;
    add_suggested(search, assumed, inventory);
    search->render->fleet.inherits |= kept && (search->all.len > 1 || inventory->state == INVENTORY_FAILED);
}

static void measure(const ReadingSearch *search, RootReading *reading) {
    Arena *arena = search->arena;
    FleetRender *trial = NEW(arena, FleetRender);
    *trial = render_trial(search->render);
    const ClusterWalk *walk = root_add_cluster(trial, reading->root, NULL);
    pointer_map_put(arena, &search->render->trials, reading->root.definition, walk);
    const Cluster *cluster = &walk->cluster;
    Strings seen = {0};
    vec_each (owner, &cluster->owners) {
        if (owner->chart)
            continue;
        const ReadSet *reads = owner->inventory->reads;
        for (size_t i = 0; reads && i < reads->all.len; i++)
            if (read_is_of_file(&reads->all.items[i]))
                map_add(arena, &reading->files, reads->all.items[i].origin, NULL);
        if (reads && owner->parent)
            vec_push(arena, &seen, owner->name);
        reading->foreign +=
            is_kustomization(owner->definition->id) && owner->inventory->state == INVENTORY_FOREIGN;
        reading->failed += owner->inventory->state == INVENTORY_FAILED;
    }
    strings_sort(&seen);
    reading->owners = seen.len;
    reading->seen = str_join(arena, &seen, " ");
}

static bool explains_all_of(const RootReading *reading, const RootReading *other) {
    vec_each (file, &other->files)
        if (!map_has(&reading->files, file.key))
            return false;
    return true;
}

static int likeliest_first(const void *left, const void *right) {
    const RootReading *a = left, *b = right;
    if (a->files.len != b->files.len)
        return a->files.len > b->files.len ? -1 : 1;
    if (a->failed != b->failed)
        return a->failed < b->failed ? -1 : 1;
    if (a->root.assumed != b->root.assumed)
        return a->root.assumed ? 1 : -1;
    int order = strcmp(a->root.dir, b->root.dir);
    return order ? order : strcmp(a->root.source->key, b->root.source->key);
}

/* `likelier` comes first by likeliest_first. */
static bool falls_to(const RootReading *reading, const RootReading *likelier) {
    return explains_all_of(likelier, reading) &&
           (likelier->files.len > reading->files.len || likelier->failed < reading->failed ||
            likelier->root.assumed != reading->root.assumed ||
            (str_eq(likelier->seen, reading->seen) && *reading->seen));
}

static RootReadings that_stand(const ReadingSearch *search) {
    RootReadings standing = {0};
    vec_each (reading, &search->all) {
        bool falls = false;
        vec_each_ref (likelier, &standing)
            falls |= falls_to(&reading, likelier);
        if (!falls)
            vec_push(search->arena, &standing, reading);
    }
    return standing;
}

/* The config decides by a cluster's `source`, or by the URL of a mirror. */
static bool is_configured(const ReadingSearch *search, const Root *root) {
    Arena *arena = search->arena;
    const char *named = render_cluster_source(search->render, root_text(arena, root));
    if (named)
        return source_is_called(index_key_of(arena, root->source->id), named);
    const char *url = node_str(object_manifest(root->source), "spec.url");
    vec_each (mirror, &search->render->renderer->config->mirrors)
        if (*url && mirror_is_known_by(arena, mirror, url))
            return true;
    return false;
}

static void keep_configured(ReadingSearch *search) {
    RootReadings configured = {0};
    vec_each (reading, &search->all)
        if (is_configured(search, &reading.root))
            vec_push(search->arena, &configured, reading);
    if (configured.len)
        search->all = configured;
}

/* Those of all readings that the previous fleet had, with the texts that it knew them by. */
static RootReadings of_previous_fleet(const ReadingSearch *search) {
    RootReadings kept = {0};
    vec_each (reading, &search->all)
        for (size_t i = 0; !reading.text && i < previous_count(search); i++) {
            const ClusterWalk *old = previous_walk(search, i);
            if (old && same_reading(&old->root, &reading.root)) {
                reading.text = old->cluster.root;
                vec_push(search->arena, &kept, reading);
            }
        }
    return kept;
}

/* Whether the previous fleet had a root here that is another Kustomization than the reading's. That one
 * goes on building the directory, and discovery continues it. */
static bool displaces_a_root(const ReadingSearch *search, const RootReading *reading) {
    for (size_t i = 0; i < previous_count(search); i++) {
        const ClusterWalk *old = previous_walk(search, i);
        if (old && !old->root.assumed && !identity_eq(old->root.definition->id, reading->root.definition->id))
            return true;
    }
    return false;
}

RootReadings root_readings(FleetRender *render, const Roots *candidates, bool measures_one) {
    Arena *arena = render->renderer->arena;
    ReadingSearch search = {
        .arena = arena, .render = render, .directory = root_directory(arena, &candidates->items[0])};
    vec_each (root, candidates)
        if (!root.assumed)
            add_reading(&search, root);
    if (search.all.len == 0)
        add_assumed(&search, &candidates->items[0]);
    for (size_t i = 0; i < search.all.len && (measures_one || search.all.len > 1); i++)
        measure(&search, &search.all.items[i]);
    vec_sort(&search.all, likeliest_first);
    RootReadings kept = of_previous_fleet(&search);
    keep_configured(&search);
    RootReadings standing = that_stand(&search);
    if (kept.len) {
        render->fleet.inherits |= kept.len != standing.len || kept.len > 1 ||
                                  !same_reading(&kept.items[0].root, &standing.items[0].root);
        return kept;
    }
    return displaces_a_root(&search, &standing.items[0]) ? (RootReadings){0} : standing;
}

ClusterWalks readings_add_clusters(FleetRender *render, const RootReadings *readings, const char *text) {
    Arena *arena = render->renderer->arena;
    ClusterWalks walks = {0};
    vec_each (reading, readings) {
        const char *path = root_text(arena, &reading.root),
                   *source = index_key_of(arena, reading.root.source->id);
        const char *known_by =
            reading_index == 0 ? text : str_format(arena, "%s@%s", text, reading.root.source->id.name);
        ClusterWalk *walk = root_add_cluster(render, reading.root, reading.text ? reading.text : known_by);
        if (!walk)
            continue;
        if (readings->len > 1)
            walk->cluster.config_line = str_format(arena, "clusters: [{path: %s, source: %s}]", path, source);
        vec_push(arena, &walks, walk);
    }
    return walks;
}
