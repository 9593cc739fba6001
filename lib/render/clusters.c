#include "render/clusters.h"

#include "base/path.h"
#include "base/url.h"

const char *root_text_split(Arena *arena, const char *text, const char **dir) {
    const char *mark = strstr(text, "//");
    *dir = mark ? path_confine(arena, str_copy_n(arena, text, mark - text)) : "";
    return path_confine(arena, mark ? mark + 2 : text);
}

const char *root_text_join(Arena *arena, const char *dir, const char *path) {
    return *dir ? str_format(arena, "%s//%s", dir, path) : path_display(path);
}

const char *root_text_clean(Arena *arena, const char *text) {
    const char *dir, *path = root_text_split(arena, text, &dir);
    return root_text_join(arena, dir, path);
}

const char *layout_artifact_dir(Arena *arena, const Layout *layout, const char *url) {
    vec_each (artifact, &layout->artifacts) {
        if (url_same_repository(arena, url, artifact.url))
            return path_confine(arena, artifact.path);
    }
    return NULL;
}

static const Tenant *copy_tenant(Arena *arena, const Tenant *tenant) {
    if (!tenant)
        return NULL;
    Tenant *copy = arena_copy(arena, tenant, sizeof *tenant);
    copy->ref = str_copy(arena, tenant->ref);
    copy->moved = refs_copy(arena, &tenant->moved);
    return copy;
}

static RenderRequest copy_request(Arena *arena, const RenderRequest *request) {
    RenderRequest copy = *request;
    copy.ref = str_copy(arena, request->ref);
    copy.moved = refs_copy(arena, &request->moved);
    copy.tenant = copy_tenant(arena, request->tenant);
    copy.roots = (Strings){0};
    vec_each (root, &request->roots)
        vec_push(arena, &copy.roots, str_copy(arena, root));
    return copy;
}

FleetRender render_trial(const FleetRender *render) {
    FleetRender trial = {.renderer = render->renderer,
                         .request = render->request,
                         .own_layout = render->own_layout,
                         .layout = render->layout};
    trial.request.previous = NULL;
    return trial;
}

FleetRender *render_begin(Renderer *renderer, const RenderRequest *request) {
    Arena *arena = renderer->arena;
    FleetRender *render = NEW(arena, FleetRender);
    *render = (FleetRender){.fleet = {.snapshot = request->tree, .layout_failure = error_in(arena)},
                            .renderer = renderer,
                            .request = copy_request(arena, request)};

    Layout earlier = {0}, *own = &render->own_layout, *merged = &render->layout;
    Error ignored = error_in(arena);
    bool earlier_sound = request->previous && request->previous->snapshot &&
                         layout_load(arena, request->previous->snapshot, &earlier, &ignored);
    if (!earlier_sound)
        earlier = (Layout){0};
    if (!layout_load(arena, request->tree, own, &render->fleet.layout_failure)) {
        *own = earlier;
        render->fleet.inherits = earlier_sound;
    }
    const Layout *server = &renderer->config->layout;
    vec_append(arena, &merged->artifacts, &server->artifacts);
    vec_append(arena, &merged->artifacts, &own->artifacts);
    /* Dropping a mapping would make its owners foreign, and so hide what the push deletes. */
    vec_each (artifact, &earlier.artifacts) {
        if (layout_artifact_dir(arena, merged, artifact.url) ||
            !snapshot_list(request->tree, path_confine(arena, artifact.path)))
            continue;
        vec_push(arena, &merged->artifacts, artifact);
        render->fleet.inherits = true;
    }
    vec_append(arena, &render->fleet.unapplied, &own->unapplied);
    vec_append(arena, &render->fleet.unapplied, &server->unapplied);
    return render;
}

/* The entry for the root at `text`: by its path, or by `name` if it has none. */
static const ClusterConfig *entry_for(Arena *arena, const Layout *layout, const char *text,
                                      const char *name) {
    static const ClusterConfig none = {0};
    vec_each_ref (entry, &layout->clusters) {
        if (entry->path ? str_eq(path_confine(arena, entry->path), path_confine(arena, text))
                        : str_eq(entry->name, text) || str_eq(entry->name, name))
            return entry;
    }
    return &none;
}

typedef struct {
    const char *name; /* NULL if it has none */
    const char *source;
    Version flux, kubernetes;
    Map vars;
} ClusterSettings;

static void add_vars(Arena *arena, Map *vars, const Map *more) {
    vec_each (entry, more)
        map_add(arena, vars, entry.key, entry.value);
}

static ClusterSettings settings_of(const FleetRender *render, const char *text) {
    Arena *arena = render->renderer->arena;
    const Layout *server_layout = &render->renderer->config->layout;
    const ClusterConfig *own = entry_for(arena, &render->own_layout, text, text);
    const ClusterConfig *server = entry_for(arena, server_layout, text, own->name);
    if (server->name && !own->name)
        own = entry_for(arena, &render->own_layout, text, server->name);
    ClusterSettings settings = {.name = server->name,
                                .source = server->source ? server->source : own->source,
                                .flux = server->flux.major ? server->flux : own->flux,
                                .kubernetes =
                                    server->kubernetes.major ? server->kubernetes : own->kubernetes};
    /* The repository may not take a name that the server has given to another root. */
    if (!server->name && own->name && !config_cluster(render->renderer->config, own->name))
        settings.name = own->name;
    add_vars(arena, &settings.vars, &server->vars);
    add_vars(arena, &settings.vars, &server_layout->vars);
    add_vars(arena, &settings.vars, &own->vars);
    add_vars(arena, &settings.vars, &render->own_layout.vars);
    return settings;
}

const char *render_claimant(const FleetRender *render, const char *path) {
    while (render->claimed.len && !map_has(&render->claimed, path) && *path)
        path = path_dir(render->renderer->arena, path);
    return map_has(&render->claimed, path) ? path : NULL;
}

Map render_cluster_vars(const FleetRender *render, const char *text) {
    return settings_of(render, text).vars;
}

const char *render_cluster_source(const FleetRender *render, const char *text) {
    return settings_of(render, text).source;
}

/* The cluster that this root was: the one with the same path, else the one that the same file made
 * a root. A push that changes a root's path or name must not pass for a new cluster. */
static const Cluster *predecessor(const FleetRender *render, const Root *root, const char *text) {
    const Cluster *same_file = NULL;
    if (root->was && !map_has(&render->continued, root->was->name) && render->request.previous &&
        fleet_cluster(render->request.previous, root->was->name) == root->was)
        return root->was;
    for (size_t i = 0; render->request.previous && i < render->request.previous->clusters.len; i++) {
        const Cluster *old = render->request.previous->clusters.items[i];
        if (!cluster_walk(old) || map_has(&render->continued, old->name))
            continue;
        if (str_eq(old->root, text))
            return old;
        if (old->discovered && root->at.line && str_eq(old->evidence_at.file, root->at.file))
            same_file = old;
    }
    return same_file;
}

/* The previous fleet's names are kept for the clusters that had them. */
static const char *free_name(const FleetRender *render, const char *wanted, const char *text) {
    const char *name = str_or(wanted, text);
    const Tenant *tenant = render->request.tenant;
    for (int attempt = 1;; attempt++) {
        if (tenant)
            name = str_concat(render->renderer->arena, WORDS(tenant->fleet, ":", name));
        const Cluster *old = render->request.previous ? fleet_cluster(render->request.previous, name) : NULL;
        bool reserved = old && cluster_walk(old);
        if (!reserved && !map_has(&render->clusters, name))
            return name;
        name = attempt == 1 ? text : str_format(render->renderer->arena, "%s~%d", text, attempt);
    }
}

static bool has_id(const FleetRender *render, const char *id) {
    const Fleet *previous = render->request.previous;
    for (size_t i = 0; previous && i < previous->clusters.len; i++)
        if (cluster_walk(previous->clusters.items[i]) && str_eq(previous->clusters.items[i]->id, id))
            return true;
    return false;
}

/* The previous fleet's ids are kept for the clusters that had them. */
static const char *free_id(const FleetRender *render, const char *text) {
    Arena *arena = render->renderer->arena;
    const char *id =
        str_concat(arena, WORDS(render->request.tenant ? render->request.tenant->fleet : "", ":", text));
    while (has_id(render, id))
        id = str_concat(arena, WORDS(id, "~"));
    return id;
}

Cluster *render_named_cluster(FleetRender *render, const char *name, const char *evidence, Location at) {
    Cluster *cluster = MAP_ENSURE(render->renderer->arena, &render->clusters, name, Cluster);
    if (!cluster->name)
        *cluster = (Cluster){.id = name,
                             .name = name,
                             .root = name,
                             .evidence = evidence,
                             .evidence_at = at,
                             .discovered = true};
    return cluster;
}

/* A root that has been tried out need not be walked again. Without a cache nothing is cut short, which gives
 * tests the result to compare with. */
static ClusterWalk *walked(ClusterWalk *walk) {
    FleetRender *render = walk->fleet;
    ClusterWalk *trial = pointer_map_get(&render->trials, walk->root.definition);
    if (trial && trial->fleet != render && store_cache(render->renderer->store) &&
        walk_take_over(trial, walk))
        return trial;
    walk_cluster(walk);
    return walk;
}

ClusterWalk *render_add_cluster(FleetRender *render, Root root, const char *text, const char *settled) {
    Arena *arena = render->renderer->arena;
    if (map_has(&render->roots, text))
        return NULL;
    ClusterSettings settings = settings_of(render, text);
    const Tenant *tenant = render->request.tenant;
    ClusterWalk *walk = NEW(arena, ClusterWalk);
    *walk = (ClusterWalk){.fleet = render,
                          .root = root,
                          .vars = settings.vars,
                          .own_source = settings.source,
                          .previous = predecessor(render, &root, text)};
    walk->cluster =
        (Cluster){.id = walk->previous ? walk->previous->id : free_id(render, text),
                  .name = walk->previous ? walk->previous->name : free_name(render, settings.name, text),
                  .fleet = tenant ? tenant->fleet : NULL,
                  .root = text,
                  .evidence = root.evidence,
                  .evidence_at = root.at,
                  .discovered = !root.named,
                  .flux = settings.flux,
                  .kubernetes = settings.kubernetes};
    const char *wanted = str_or(settings.name, text);
    if (render->request.previous)
        walk->cluster.next_name = tenant ? str_concat(arena, WORDS(tenant->fleet, ":", wanted)) : wanted;
    if (render->request.previous && (!str_eq(walk->cluster.name, wanted) ||
                                     !str_ends(walk->cluster.id, str_concat(arena, WORDS(":", text)))))
        render->fleet.inherits = true;
    walk = walked(walk);
    if (walk->previous)
        map_put(arena, &render->continued, walk->previous->name, walk);
    map_put(arena, &render->clusters, walk->cluster.name, &walk->cluster);
    map_put(arena, &render->roots, text, walk);
    map_put(arena, &render->roots, settled, walk);
    vec_push(arena, &render->walks, walk);
    vec_each (owner, &walk->cluster.owners)
        render->objects += owner->inventory->objects.len;
    check_object_count(render->objects);
    return walk;
}
