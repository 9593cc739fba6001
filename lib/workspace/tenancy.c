#include "workspace/tenancy.h"

#include "base/attempt.h"
#include "base/file.h"
#include "base/path.h"
#include "git/tree.h"
#include "workspace/role.h"

/* A deploy branch of a fleet that reads this repository. */
typedef struct {
    const char *name; /* comes before the names of its clusters: "fleet", "fleet/staging" */
    Workspace *fleet;
    Refs live;    /* all of the fleet's deploy branches */
    Strings urls; /* by which the fleet reads this repository */
    const char *branch;
    bool is_first;
    Renderer *renderer; /* see renderer_of */
    unsigned generation;
} ReadingFleet;

struct Tenancy {
    Map readers; /* by name */
    Config config;
};

static bool is_repository(Arena *arena, const char *path, const Repo *repo) {
    Error ignored = error_in(arena);
    Arena *scratch = arena_new(arena, "look-up");
    const Repo *found = repo_exists(path) ? repo_open(scratch, path, &ignored) : NULL;
    bool same = found && str_eq(found->git_dir, repo->git_dir);
    arena_free(scratch);
    return same;
}

const SourceConfig *tenancy_listing(const Workspace *fleet, const Repo *tenant) {
    vec_each_ref (source, &fleet->config->sources)
        if (is_repository(fleet->arena, source->path, tenant))
            return source;
    return NULL;
}

bool tenancy_is_named(const Workspace *tenant, const Repo *fleet) {
    vec_each (path, &tenant->config->read_by)
        if (is_repository(tenant->arena, path, fleet))
            return true;
    return false;
}

/* A repository that is not guarded has no ledger, which is no failure. */
static bool open_ledger(Workspace *other, Error *err) {
    return !file_exists(other->state_dir) ||
           (workspace_ledger(other, LEDGER_READ, err) &&
            (!ledger_writable(other->ledger) || ledger_confirm(other->ledger, other->repo, err)));
}

/* The deploy branches at their last accepted commits, the main ones first. */
static bool read_live(Workspace *fleet, Refs *live, Error *err) {
    Arena *arena = fleet->arena;
    Landings tips = {0};
    if (!open_ledger(fleet, err) || (fleet->ledger && !ledger_tips(arena, fleet->ledger, &tips, err)))
        return false;
    Strings branches = workspace_main_branches(fleet);
    Map accepted = {0};
    vec_each (tip, &tips)
        if (ref_is_branch(tip.ref) && enforcement_deploys(tip.enforcement) && tip.id) {
            strings_add(arena, &branches, tip.ref);
            map_put(arena, &accepted, tip.ref, repo_resolve(arena, fleet->repo, tip.id, err));
        }
    vec_each (branch, &branches) {
        const char *id = str_or(map_get(&accepted, branch), repo_ref(arena, fleet->repo, branch));
        if (id)
            vec_push(arena, live, (Ref){branch, id});
    }
    return true;
}

/* "fleet" for /srv/git/fleet.git, numbered from the second of that name. */
static const char *free_name(Arena *arena, const Repo *repo, const Map *taken) {
    const char *base = path_base(str_or(repo->work_dir, repo->git_dir));
    base = str_copy_n(arena, base, strlen(base) - (str_ends(base, ".git") ? strlen(".git") : 0));
    const char *name = base;
    for (int number = 2; map_has(taken, name); number++)
        name = str_format(arena, "%s~%d", base, number);
    return name;
}

/* What a fleet protects is protected from its tenants too. The rest is the tenant's own policy. */
static void add_protection(Arena *arena, Config *config, const char *fleet, const char *root,
                           const Policy *of_fleet) {
    ClusterPolicy entry = {fleet, root, config->policy};
    entry.policy.protect = (ProtectPatterns){0};
    vec_append(arena, &entry.policy.protect, &config->policy.protect);
    vec_append(arena, &entry.policy.protect, &of_fleet->protect);
    entry.policy.stateful = (Strings){0};
    vec_append(arena, &entry.policy.stateful, &config->policy.stateful);
    vec_append(arena, &entry.policy.stateful, &of_fleet->stateful);
    vec_push(arena, &config->cluster_policies, entry);
}

static bool add_fleet(Tenancy *tenancy, const Repo *tenant, Workspace *fleet, Error *err) {
    Arena *arena = fleet->arena;
    Config *config = &tenancy->config;
    Refs live = {0};
    if (!read_live(fleet, &live, err))
        return false;
    const char *name = free_name(arena, fleet->repo, &tenancy->readers);
    Strings urls = {0};
    vec_each_ref (source, &fleet->config->sources)
        if (is_repository(arena, source->path, tenant))
            vec_push(arena, &urls, source->url);
    vec_each (branch, &live) {
        ReadingFleet reader = {
            .fleet = fleet, .live = live, .urls = urls, .branch = branch.name, .is_first = branch_index == 0};
        reader.name = reader.is_first ? name : path_append(arena, name, branch.name + strlen("refs/heads/"));
        map_put(arena, &tenancy->readers, reader.name, arena_copy(arena, &reader, sizeof reader));
        config->digest = digest_with(config->digest, branch.id);
        vec_each_ref (entry, &fleet->config->cluster_policies)
            add_protection(arena, config, reader.name, entry->root, &entry->policy);
        add_protection(arena, config, reader.name, NULL, &fleet->config->policy);
    }
    config->digest = digest_with(config->digest, digest_hex(arena, fleet->config->digest));
    vec_append(arena, &config->schema_dirs, &fleet->config->schema_dirs);
    return true;
}

/* The server's config may name a fleet for all repositories: for itself, and those that it does not read. */
static bool add_if_reading(Tenancy *tenancy, const Workspace *tenant, const char *path, Error *err) {
    Workspace *fleet = workspace_open_other(tenant->arena, path, err);
    if (!fleet || str_eq(fleet->repo->git_dir, tenant->repo->git_dir) ||
        !tenancy_listing(fleet, tenant->repo))
        return fleet != NULL;
    vec_push(tenant->arena, &tenant->charts->linked, fleet->charts);
    return add_fleet(tenancy, tenant->repo, fleet, err);
}

bool tenancy_open(Workspace *workspace, Error *err) {
    if (workspace->tenancy || !workspace->repo || !workspace->config->read_by.len)
        return true;
    Tenancy *tenancy = NEW(workspace->arena, Tenancy);
    Config *config = &tenancy->config;
    *config = *workspace->config;
    vec_each (path, &config->read_by)
        if (!add_if_reading(tenancy, workspace, path, err)) {
            error_set(err, ERROR_SYSTEM, NOWHERE, "cannot read the fleet that read_by names: %s",
                      error_format(err));
            return false;
        }
    workspace->tenancy = tenancy;
    return true;
}

bool tenancy_exists(Workspace *workspace) {
    Error err = error_in(workspace->arena);
    if (!tenancy_open(workspace, &err))
        abandon(ERROR_SYSTEM, "%s", err.message);
    return workspace->tenancy && workspace->tenancy->readers.len;
}

const Config *tenancy_config(Workspace *workspace) {
    return tenancy_exists(workspace) ? &workspace->tenancy->config : workspace->config;
}

/* A renderer lasts as long as the workspace's store. */
static Renderer *renderer_of(const Workspace *workspace, ReadingFleet *reader) {
    if (reader->generation != workspace->generation)
        reader->renderer = renderer_new(workspace->store, reader->fleet->config, reader->fleet->repo);
    renderer_use_charts(reader->renderer, reader->fleet->charts);
    reader->generation = workspace->generation;
    return reader->renderer;
}

static const Fleet *render_reader(Workspace *workspace, ReadingFleet *reader,
                                  const RenderRequest *of_tenant) {
    Arena *arena = store_arena(workspace->store);
    const Repo *repo = reader->fleet->repo;
    RenderRequest request = {
        .ref = reader->branch,
        .moved = refs_of_other(arena, &of_tenant->moved, repo),
        .previous = of_tenant->previous ? map_get(&of_tenant->previous->parts, reader->name) : NULL,
        .tenant = &(Tenant){reader->name, workspace->repo, of_tenant->tree, of_tenant->ref, of_tenant->moved},
    };
    vec_append(arena, &request.moved, &reader->live);
    Error err = error_in(arena);
    request.tree =
        snapshot_of_commit(workspace->store, repo, refs_find(&request.moved, request.ref)->id, &err);
    if (!request.tree)
        abandon(ERROR_SYSTEM, "%s", err.message);
    return render_fleet(renderer_of(workspace, reader), &request);
}

/* A further branch adds the clusters that follow it, unless the first has shown them already. */
static bool adds_cluster(Arena *arena, const ReadingFleet *reader, const Cluster *cluster, Map *shown) {
    return cluster->fleet && (reader->is_first || str_eq(cluster->source_ref, reader->branch)) &&
           map_add(arena, shown,
                   str_format(arena, "%s\n%s\n%s", reader->fleet->repo->git_dir, cluster->root,
                              str_or(cluster->source_ref, "")),
                   NULL);
}

const Fleet *tenancy_render(Workspace *workspace, const RenderRequest *request, const Fleet *own) {
    Arena *arena = store_arena(workspace->store);
    Fleet *joined = NEW(arena, Fleet);
    *joined = (Fleet){.snapshot = own->snapshot,
                      .unapplied = own->unapplied,
                      .layout_failure = own->layout_failure,
                      .inherits = own->inherits};
    map_put(arena, &joined->parts, "", own);
    vec_append(arena, &joined->followed_refs, &own->followed_refs);
    Map shown = {0}, clusters = {0};
    vec_each (entry, &workspace->tenancy->readers) {
        const Fleet *part = render_reader(workspace, entry.value, request);
        map_put(arena, &joined->parts, entry.key, part);
        joined->inherits |= part->inherits;
        vec_each (cluster, &part->clusters)
            if (adds_cluster(arena, entry.value, cluster, &shown))
                map_add(arena, &clusters, cluster->name, cluster);
        vec_each (ref, &part->followed_refs)
            strings_add(arena, &joined->followed_refs, ref);
    }
    /* Last, so that a push cannot hide a fleet's cluster by taking its name. */
    vec_each (cluster, &own->clusters)
        map_add(arena, &clusters, cluster->name, cluster);
    vec_each (entry, &clusters)
        vec_push(arena, &joined->clusters, entry.value);
    fleet_sort(joined);
    return joined;
}

Counterpart tenancy_counterpart(Workspace *workspace, const Owner *owner, const Fleet *other) {
    const char *name = owner->cluster->fleet;
    if (!name)
        return (Counterpart){workspace->renderer, fleet_own_part(other)};
    return (Counterpart){renderer_of(workspace, map_get(&workspace->tenancy->readers, name)),
                         map_get(&other->parts, name)};
}

bool tenancy_reads_mirror(Workspace *workspace, const Cluster *cluster, const MirrorConfig *mirror) {
    Arena *scratch = arena_new(workspace->arena, "look-up");
    const ReadingFleet *reader =
        cluster->fleet ? map_get(&workspace->tenancy->readers, cluster->fleet) : NULL;
    bool reads = reader || (cluster->source_url && mirror_is_known_by(scratch, mirror, cluster->source_url));
    for (size_t i = 0; reader && i < reader->urls.len; i++)
        reads = reads && mirror_is_known_by(scratch, mirror, reader->urls.items[i]);
    arena_free(scratch);
    return reads;
}

bool tenancy_reads_any_mirror(Workspace *workspace, const Cluster *cluster) {
    vec_each (mirror, &workspace->config->mirrors)
        if (tenancy_reads_mirror(workspace, cluster, mirror))
            return true;
    return false;
}

bool tenancy_each_linked(Workspace *workspace, LinkedVisitor visit, void *context, Error *err) {
    if (!tenancy_open(workspace, err))
        return false;
    for (size_t i = 0; workspace->tenancy && i < workspace->tenancy->readers.len; i++) {
        const ReadingFleet *reader = workspace->tenancy->readers.items[i].value;
        if (reader->is_first && reader->fleet->ledger && !visit(context, reader->fleet, NULL, err))
            return false;
    }
    vec_each (source, &workspace->config->sources) {
        Arena *scratch = arena_new(workspace->arena, "tenant");
        Error ignored = error_in(scratch);
        Workspace *tenant = workspace_open_other(scratch, source.path, &ignored);
        if (tenant && !str_eq(tenant->repo->git_dir, workspace->repo->git_dir) &&
            tenancy_is_named(tenant, workspace->repo) && open_ledger(tenant, &ignored) && tenant->ledger)
            visit(context, tenant, source.url, &ignored);
        arena_free(scratch);
    }
    return true;
}
