#include "render/clusters.h"

#include "base/path.h"

static Renderer *renderer_of(const FluxFleet *state) {
    return state->setting.revisions.renderer;
}

static const Tenant *copy_tenant(Arena *arena, const Tenant *tenant) {
    if (!tenant)
        return NULL;
    Tenant *copy = arena_copy(arena, tenant, sizeof *tenant);
    copy->ref = str_copy(arena, tenant->ref);
    copy->moved = refs_copy(arena, &tenant->moved);
    return copy;
}

FluxFleet *clusters_begin(Renderer *renderer, const RenderRequest *request) {
    Arena *arena = renderer->arena;
    FluxFleet *state = NEW(arena, FluxFleet);
    state->previous = request->previous;
    state->fleet = (Fleet){.snapshot = request->tree, .layout_failure = error_in(arena)};
    state->is_tenant = request->is_tenant;
    vec_each (root, &request->roots)
        vec_push(arena, &state->only, str_copy(arena, root));
    state->setting.revisions = (Revisions){.renderer = renderer,
                                           .repo = renderer->repo,
                                           .tree = request->tree,
                                           .ref = str_copy(arena, request->ref),
                                           .moved = refs_copy(arena, &request->moved),
                                           .tenant = copy_tenant(arena, request->tenant)};

    Layout earlier = {0}, *own = &state->own_layout, *merged = &state->setting.layout;
    Error ignored = error_in(arena);
    bool earlier_sound = request->previous && request->previous->snapshot &&
                         layout_load(arena, request->previous->snapshot, &earlier, &ignored);
    if (!earlier_sound)
        earlier = (Layout){0};
    if (!layout_load(arena, request->tree, own, &state->fleet.layout_failure)) {
        *own = earlier;
        state->setting.inherits = earlier_sound;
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
        state->setting.inherits = true;
    }
    vec_append(arena, &state->fleet.unapplied, &own->unapplied);
    vec_append(arena, &state->fleet.unapplied, &server->unapplied);
    return state;
}

/* The entry for the root at `text`: by its path, or by `name` if it has none. */
static const ClusterConfig *entry_for(Arena *arena, const Layout *layout, const char *text,
                                      const char *name) {
    static const ClusterConfig none = {0};
    vec_each_ref (entry, &layout->clusters) {
        if (entry->path ? str_eq(root_text_clean(arena, entry->path), text)
                        : str_eq(entry->name, text) || str_eq(entry->name, name))
            return entry;
    }
    return &none;
}

typedef struct {
    const char *name; /* NULL if it has none */
    Version flux, kubernetes;
    Map vars;
} Description;

static void add_vars(Arena *arena, Map *vars, const Map *more) {
    vec_each (entry, more)
        map_add(arena, vars, entry.key, entry.value);
}

static Description describe(const FluxFleet *state, const char *text) {
    Arena *arena = renderer_of(state)->arena;
    const Layout *server_layout = &renderer_of(state)->config->layout;
    const ClusterConfig *own = entry_for(arena, &state->own_layout, text, text);
    const ClusterConfig *server = entry_for(arena, server_layout, text, own->name);
    if (server->name && !own->name)
        own = entry_for(arena, &state->own_layout, text, server->name);
    Description description = {.name = server->name,
                               .flux = server->flux.major ? server->flux : own->flux,
                               .kubernetes = server->kubernetes.major ? server->kubernetes : own->kubernetes};
    /* The repository may not take a name that the server has given to another root. */
    if (!server->name && own->name && !config_cluster(renderer_of(state)->config, own->name))
        description.name = own->name;
    add_vars(arena, &description.vars, &server->vars);
    add_vars(arena, &description.vars, &server_layout->vars);
    add_vars(arena, &description.vars, &own->vars);
    add_vars(arena, &description.vars, &state->own_layout.vars);
    return description;
}

const Inventory *clusters_settle(FluxFleet *state, Root *root) {
    Description description = describe(state, root_text(renderer_of(state)->arena, root));
    return walk_settle_root(&state->setting, root, &description.vars);
}

bool is_flux_cluster(const Cluster *cluster) {
    return cluster->owners.len > 0 && cluster->owners.items[0]->kind == OWNER_FLUX;
}

/* The cluster that this root was: the one with the same path, else the one that the same file made
 * a root. A push that changes a root's path or name must not pass for a new cluster. */
static const Cluster *predecessor(const FluxFleet *state, const Root *root, const char *text) {
    const Cluster *same_file = NULL;
    for (size_t i = 0; state->previous && i < state->previous->clusters.len; i++) {
        const Cluster *old = state->previous->clusters.items[i];
        if (!is_flux_cluster(old) || map_has(&state->continued, old->name))
            continue;
        if (str_eq(old->root, text))
            return old;
        if (old->discovered && root->at.line && str_eq(old->evidence_at.file, root->at.file))
            same_file = old;
    }
    return same_file;
}

/* The previous fleet's names are kept for the clusters that had them. */
static const char *free_name(const FluxFleet *state, const char *wanted, const char *text) {
    const char *name = str_or(wanted, text);
    const Tenant *tenant = state->setting.revisions.tenant;
    for (int attempt = 1;; attempt++) {
        if (tenant)
            name = str_concat(renderer_of(state)->arena, WORDS(tenant->fleet, ":", name));
        const Cluster *old = state->previous ? fleet_cluster(state->previous, name) : NULL;
        bool reserved = old && is_flux_cluster(old);
        if (!reserved && !map_has(&state->names, name))
            return name;
        name = attempt == 1 ? text : str_format(renderer_of(state)->arena, "%s~%d", text, attempt);
    }
}

FluxCluster *clusters_add(FluxFleet *state, Root root, const char *text) {
    Arena *arena = renderer_of(state)->arena;
    const char *settled = root_text(arena, &root);
    text = text ? text : settled;
    if (map_has(&state->roots, text))
        return NULL;
    Description description = describe(state, text);
    const Tenant *tenant = state->setting.revisions.tenant;
    FluxCluster *walk = NEW(arena, FluxCluster);
    *walk = (FluxCluster){.setting = &state->setting,
                          .root = root,
                          .vars = description.vars,
                          .previous = predecessor(state, &root, text)};
    walk->cluster =
        (Cluster){.name = walk->previous ? walk->previous->name : free_name(state, description.name, text),
                  .fleet = tenant ? tenant->fleet : NULL,
                  .root = text,
                  .evidence = root.evidence,
                  .evidence_at = root.at,
                  .discovered = !root.named,
                  .flux = description.flux,
                  .kubernetes = description.kubernetes};
    if (state->previous && !str_eq(walk->cluster.name, str_or(description.name, text)))
        state->setting.inherits = true;
    if (walk->previous)
        map_put(arena, &state->continued, walk->previous->name, walk);
    map_put(arena, &state->names, walk->cluster.name, walk);
    map_put(arena, &state->roots, text, walk);
    map_put(arena, &state->roots, settled, walk);
    vec_push(arena, &state->walks, walk);
    walk_cluster(walk);
    vec_each (owner, &walk->cluster.owners)
        state->objects += owner->inventory->objects.len;
    check_object_count(state->objects);
    return walk;
}
