#include "reconcilers/plain/plain.h"

#include "base/path.h"

typedef struct {
    Renderer *renderer;
    Survey *survey;
    Fleet *fleet;
    Map clusters;
} Finder;

const Inventory *plain_inventory(Renderer *renderer, const Snapshot *tree, const char *path) {
    return renderer_inventory(renderer, &(Recipe){.path = path}, "", tree);
}

static Cluster *cluster_at(Finder *finder, const char *dir) {
    Arena *arena = finder->renderer->arena;
    if (!map_has(&finder->clusters, dir)) {
        Cluster *cluster = NEW(arena, Cluster);
        *cluster = (Cluster){.name = path_display(dir),
                             .root = path_display(dir),
                             .discovered = true,
                             .evidence = "manifests in a repository without Flux"};
        map_put(arena, &finder->clusters, dir, cluster);
        vec_push(arena, &finder->fleet->clusters, cluster);
    }
    return map_get(&finder->clusters, dir);
}

static Owner *add_owner(Finder *finder, const char *dir, const char *path) {
    Arena *arena = finder->renderer->arena;
    Cluster *cluster = cluster_at(finder, dir);
    Owner *owner = NEW(arena, Owner);
    const char *name = path_display(path);
    Node *manifest = node_new(arena, NODE_MAP, (Location){name, 0});
    *owner = (Owner){.kind = OWNER_PLAIN,
                     .name = name,
                     .cluster = cluster,
                     .target = cluster->name,
                     .source = "",
                     .path = path,
                     .deletion = DELETION_ORPHAN,
                     .definition = object_new(arena, (Identity){"", "Manifests", "", name}, manifest),
                     .inventory = plain_inventory(finder->renderer, finder->fleet->snapshot, path)};
    vec_push(arena, &cluster->owners, owner);
    map_put(arena, &cluster->owners_by_name, name, owner);
    return owner;
}

const Inventory *plain_excuse_plugins(Arena *arena, const Inventory *inventory, const char *dir) {
    const char *message = str_or(inventory->failure.message, "");
    if (!str_starts(message, "Flux does not run ") && !str_ends(message, " that Flux runs"))
        return inventory;
    return inventory_foreign(arena, inventory->failure.at, dir,
                             "it needs Helm or a plugin, which custody does not run");
}

static void add_overlay(Finder *finder, const char *dir) {
    Owner *owner = add_owner(finder, dir, dir);
    owner->inventory = plain_excuse_plugins(finder->renderer->arena, owner->inventory, dir);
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

void plain_add_clusters(Renderer *renderer, Survey *survey, Fleet *fleet) {
    Finder finder = {.renderer = renderer, .survey = survey, .fleet = fleet};
    Map reached = {0};
    Strings tops = survey_top_overlays(survey, &reached);
    vec_each (dir, &tops)
        add_overlay(&finder, dir);
    Strings paths = survey_search(survey, "manifests", is_manifest_file);
    vec_each (path, &paths) {
        const Entry *file = snapshot_find(survey->files, path);
        const char *dir = path_dir(renderer->arena, file->origin);
        if (!map_has(&reached, file->origin) && !overlays_at(&survey->overlays, dir) &&
            is_manifest(renderer->arena, file))
            add_owner(&finder, dir, file->origin);
    }
}
