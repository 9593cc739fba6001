#include "reconcilers/plain/plain.h"

#include "base/path.h"
#include "builder/builder.h"
#include "render/clusters.h"
#include "sources/files.h"

static void add_owner(FleetRender *render, const char *dir, const char *path) {
    Renderer *renderer = render->renderer;
    Arena *arena = renderer->arena;
    const char *overlay =
        str_eq(dir, path) ? kustomization_file_in(arena, render->fleet.snapshot, dir) : NULL;
    if (render_claimant(render, overlay ? overlay : path))
        return;
    /* A guessed root's cluster may have the directory's name. */
    bool is_walked = cluster_walk(map_get(&render->clusters, path_display(dir)));
    Cluster *cluster = render_named_cluster(
        render, is_walked ? path_append(arena, path_display(dir), "") : path_display(dir),
        "manifests in a repository without Flux", NOWHERE);
    const char *name = path_display(path);
    Identity id = {plain_reconciler.group, plain_reconciler.kind, "", name};
    Owner *owner = owner_new(arena, &plain_reconciler, cluster, NULL,
                             object_new(arena, id, node_new(arena, NODE_MAP, (Location){name, 0})));
    owner->name = name;
    owner->path = path;
    owner->inventory =
        (str_eq(dir, path) ? build_plain_overlay : build_plain)(renderer, path, render->fleet.snapshot);
    cluster_add_owner(arena, cluster, owner);
}

static bool has_line_starting(const char *text, const char *newline_and_start) {
    return str_starts(text, newline_and_start + 1) || strstr(text, newline_and_start);
}

static bool looks_like_manifest(const char *text) {
    for (const char *const *template = WORDS("{{", "{%", "<%", "${"); *template; template ++)
        if (strstr(text, *template))
            return false;
    return has_line_starting(text, "\napiVersion:") && has_line_starting(text, "\nkind:");
}

/* A file that does not parse is judged by its looks. */
static bool is_manifest(Arena *arena, const Entry *file) {
    if (!file_mentions(file, "apiVersion"))
        return false;
    Error err = error_in(arena);
    const Documents *documents = entry_documents(file, &err);
    if (!documents)
        return looks_like_manifest(entry_read(file).data);
    size_t objects = 0;
    vec_each (document, &documents->roots) {
        if (!node_is_nil(document) && !is_cluster_object(arena, document))
            return false;
        objects += !node_is_nil(document);
    }
    return objects > 0;
}

/* Claims what a walked cluster reads. False if its root is more than a guess, and so speaks for all files. */
static bool claim_for(FleetRender *render, const Cluster *cluster) {
    Arena *arena = render->renderer->arena;
    if (!cluster_walk(cluster))
        return true;
    vec_each (owner, &cluster->owners) {
        if (!owner->parent && owner->definition->at.file)
            map_put(arena, &render->claimed, owner->definition->at.file, NULL);
        if (*owner->path && owner->inventory->state != INVENTORY_FOREIGN)
            map_put(arena, &render->claimed, owner->path, NULL);
        for (size_t i = 0; owner->inventory->reads && i < owner->inventory->reads->all.len; i++)
            if (read_is_of_file(&owner->inventory->reads->all.items[i]))
                map_put(arena, &render->claimed, owner->inventory->reads->all.items[i].origin, NULL);
    }
    return cluster_walk(cluster)->root.is_guess;
}

static bool has_sure_root(const FleetRender *render) {
    vec_each (walk, &render->walks)
        if (!walk->root.is_guess)
            return true;
    return false;
}

static void add_owners(FleetRender *render) {
    if (has_sure_root(render) || render->request.is_tenant)
        return;
    vec_each (walk, &render->walks)
        claim_for(render, &walk->cluster);
    /* What the last cluster leaves behind is old, and must not be judged as new plain manifests. */
    const Fleet *previous = render->request.previous;
    size_t claimed = render->claimed.len;
    bool had_sure_root = false;
    for (size_t i = 0; previous && i < previous->clusters.len; i++)
        had_sure_root |= !claim_for(render, previous->clusters.items[i]);
    render->fleet.inherits |= had_sure_root || render->claimed.len > claimed;
    if (had_sure_root)
        return;
    Arena *arena = render->renderer->arena;
    ManifestFiles manifests = manifest_files_of(render->renderer, render->fleet.snapshot);
    Map reached = {0};
    Strings tops = manifest_files_top_overlays(&manifests, &reached);
    vec_each (dir, &tops)
        add_owner(render, dir, dir);
    Strings paths = manifest_files_search(&manifests, "manifests", is_manifest_file);
    vec_each (path, &paths) {
        const Entry *file = snapshot_find(manifests.files, path);
        const char *dir = path_dir(arena, file->origin);
        if (!map_has(&reached, file->origin) && !overlays_at(&manifests.overlays, dir) &&
            is_manifest(arena, file))
            add_owner(render, dir, file->origin);
    }
}

static OnArrival on_arrival(const Owner *owner, const Object *copy) {
    (void)owner;
    (void)copy;
    return ARRIVAL_SKIPS;
}

static const char *describe(Arena *arena, const Owner *owner) {
    return str_format(arena, "%s is validated as it stands", owner->name);
}

const Reconciler plain_reconciler = {
    .group = "custody",
    .kind = "Directory",
    .tool = "kubectl",
    .mode = APPLIED_BY_NOTHING,
    .short_names = true,
    .add_owners = add_owners,
    .on_arrival = on_arrival,
    .describe = describe,
};
