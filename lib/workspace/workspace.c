#include "workspace/workspace.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/attempt.h"
#include "base/file.h"
#include "base/path.h"
#include "git/tree.h"
#include "snapshot/compose.h"
#include "workspace/state_file.h"
#include "workspace/tenancy.h"

Workspace *workspace_open_unconfigured(Arena *arena, const char *dir, Error *err) {
    Workspace *workspace = NEW(arena, Workspace);
    workspace->arena = arena;
    workspace->dir = dir;
    if (!file_is_dir(dir)) {
        error_set(err, ERROR_SYSTEM, NOWHERE, "%s is no directory", dir);
        return NULL;
    }
    if (repo_exists(dir)) {
        if (!(workspace->repo = repo_open(arena, dir, err)))
            return NULL;
        workspace->state_dir = path_join(arena, workspace->repo->git_dir, "custody");
    }
    return workspace;
}

Workspace *workspace_open(Arena *arena, const char *dir, Error *err) {
    Workspace *workspace = workspace_open_unconfigured(arena, dir, err);
    if (!workspace ||
        !(workspace->config = config_load(arena, workspace->repo ? workspace->repo->git_dir : NULL, err)))
        return NULL;
    limits = workspace->config->limits;
    attempt_progress(""); /* a limit that is passed later is not the config file's doing */
    if (workspace->state_dir && file_exists(workspace->state_dir) && !str_eq(getenv("CUSTODY_CACHE"), "off"))
        workspace->cache = cache_open(arena, workspace_state_file(workspace, "cache"));
    workspace->charts =
        charts_open(arena, workspace->config->charts, workspace->repo ? workspace->repo->git_dir : NULL);
    workspace_forget(workspace);
    return workspace;
}

Workspace *workspace_open_other(Arena *arena, const char *dir, Error *err) {
    Workspace *other = workspace_open_unconfigured(arena, dir, err);
    bool opened = other && (other->repo || fail(err, "%s is no git repository", dir)) &&
                  (other->config = config_load(arena, other->repo->git_dir, err));
    attempt_progress("");
    if (opened)
        other->charts = charts_open(arena, other->config->charts, other->repo->git_dir);
    return opened ? other : NULL;
}

void workspace_forget(Workspace *workspace) {
    arena_free(workspace->renders);
    workspace->renders = arena_new(workspace->arena, "render");
    workspace_recover(workspace);
}

void workspace_recover(Workspace *workspace) {
    workspace->generation++;
    workspace->store = store_new(workspace->renders);
    store_use_cache(workspace->store, workspace->cache);
    workspace->renderer = renderer_new(workspace->store, workspace->config, workspace->repo);
    renderer_use_charts(workspace->renderer, workspace->charts);
}

const char *workspace_state_file(const Workspace *workspace, const char *name) {
    return path_join(workspace->arena, workspace->state_dir, name);
}

/* An install makes the ledger before its mark. So with the mark, a missing or empty ledger has vanished. */
static Ledger *open_ledger(const Workspace *workspace, LedgerAccess access, Error *err) {
    const char *path = workspace_state_file(workspace, "ledger.db");
    struct stat file;
    bool vanished = (stat(path, &file) == 0 ? file.st_size == 0 : errno == ENOENT) &&
                    state_is_installed(workspace->state_dir);
    if (vanished && access != LEDGER_WRITE) {
        error_set(err, ERROR_SYSTEM, NOWHERE,
                  "the ledger %s has vanished; restore a backup, or run `custody install` to start another",
                  path);
        return NULL;
    }
    if (vanished)
        state_file_touch(workspace->state_dir, LEDGER_LOST_FILE);
    return ledger_open(workspace->arena, path, access, err);
}

Ledger *workspace_ledger(Workspace *workspace, LedgerAccess access, Error *err) {
    if (workspace->ledger)
        return workspace->ledger;
    if (!workspace->repo)
        error_set(err, ERROR_SYSTEM, NOWHERE, "%s is no git repository; name the server's with -C",
                  workspace->dir);
    else if (!file_exists(workspace->state_dir))
        error_set(err, ERROR_SYSTEM, NOWHERE,
                  "%s has no ledger; run `custody install` on it, or name the server's repository with -C",
                  workspace->dir);
    else
        workspace->ledger = open_ledger(workspace, access, err);
    return workspace->ledger;
}

const Snapshot *workspace_snapshot(Workspace *workspace, const char *rev, Error *err) {
    const Repo *repo = workspace->repo;
    if (!repo && rev) {
        error_set(err, ERROR_SYSTEM, NOWHERE, "%s is no git repository, so it has no revision '%s'",
                  workspace->dir, rev);
        return NULL;
    }
    if (!repo)
        return snapshot_of_directory(workspace->store, workspace->dir, err);
    if (!rev && repo->work_dir)
        return snapshot_of_work_tree(workspace->store, repo, err);
    return snapshot_of_commit(workspace->store, repo, rev ? rev : repo_ref(workspace->arena, repo, "HEAD"),
                              err);
}

static const Fleet *render_own(Workspace *workspace, RenderRequest request) {
    /* A repository with nothing in it has no clusters, wherever the config expects them. */
    if (!request.tree)
        return arena_copy(store_arena(workspace->store),
                          &(Fleet){.snapshot = snapshot_empty(workspace->store)}, sizeof(Fleet));
    request.previous = fleet_own_part(request.previous);
    request.is_tenant = tenancy_exists(workspace);
    return render_fleet(workspace->renderer, &request);
}

const Fleet *workspace_render(Workspace *workspace, const RenderRequest *request) {
    const Fleet *own = render_own(workspace, *request);
    return tenancy_exists(workspace) ? tenancy_render(workspace, request, own) : own;
}

const Fleet *workspace_fleet(Workspace *workspace, const char *rev, Error *err) {
    const Snapshot *tree = tenancy_open(workspace, err) ? workspace_snapshot(workspace, rev, err) : NULL;
    return tree ? workspace_render(workspace, &(RenderRequest){.tree = tree, .roots = workspace->roots})
                : NULL;
}

Strings workspace_main_branches(const Workspace *workspace) {
    Arena *arena = workspace->arena;
    Strings branches = {0};
    vec_append(arena, &branches, &workspace->config->branches);
    if (branches.len || !workspace->repo)
        return branches;
    const char *head = repo_head_branch(arena, workspace->repo);
    if (head)
        vec_push(arena, &branches, head);
    if (!head || !repo_ref(arena, workspace->repo, head)) {
        strings_add(arena, &branches, "refs/heads/main");
        strings_add(arena, &branches, "refs/heads/master");
    }
    return branches;
}
