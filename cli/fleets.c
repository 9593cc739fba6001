#include "cli/fleets.h"

#include <limits.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/lists.h"
#include "cli/range.h"
#include "kustomize/kustomize.h"
#include "report/tree.h"

static const Fleet *narrow(Invocation *call, const Fleet *fleet, const char *name) {
    Fleet *narrowed = arena_copy(call->arena, fleet, sizeof *fleet);
    memset(&narrowed->clusters, 0, sizeof narrowed->clusters);
    Strings names = {0};
    vec_each (cluster, &fleet->clusters) {
        vec_push(call->arena, &names, cluster->name);
        if (str_eq(cluster->name, name) || str_eq(cluster->root, name))
            vec_push(call->arena, &narrowed->clusters, cluster);
    }
    if (narrowed->clusters.len > 0)
        return narrowed;
    error_set(&call->err, ERROR_INVALID, NOWHERE, "there is no cluster %s; found: %s", name,
              str_or(str_join(call->arena, &names, ", "), "none"));
    return NULL;
}

bool cli_roots_exist(Invocation *call, const Workspace *workspace, const Fleet *before, const Fleet *after) {
    vec_each (root, &workspace->roots) {
        const char *dir = path_confine(call->arena, root);
        if (!snapshot_list(after->snapshot, dir) && !(before && snapshot_list(before->snapshot, dir)))
            return fail_at(&call->err, NOWHERE, "--root %s names no directory in %s", root, workspace->dir);
    }
    return true;
}

const Fleet *cli_fleet(Invocation *call, Workspace *workspace) {
    const Fleet *fleet =
        workspace ? workspace_fleet(workspace, cli_revision(call, workspace), &call->err) : NULL;
    if (fleet && !cli_roots_exist(call, workspace, NULL, fleet))
        return NULL;
    if (fleet && fleet->layout_failure.message)
        cli_say(call, "not in use: %s", error_format(&fleet->layout_failure));
    if (!fleet || !cli_flag(call, "cluster"))
        return fleet;
    const Fleet *narrowed = narrow(call, fleet, cli_cluster(call));
    return narrowed ? narrowed : narrow(call, fleet, cli_current_cluster(call, workspace));
}

/* Whether a clean path names something from the top of the workspace. The top itself counts only if it can
 * be built. */
static bool is_from_top(Arena *arena, const char *top, const char *path) {
    if (*path)
        return !path_escapes(path) && file_exists(path_join(arena, top, path));
    for (const char *const *name = kustomization_file_names; *name; name++)
        if (file_exists(path_join(arena, top, *name)))
            return true;
    return false;
}

const char *cli_path(Invocation *call, const Workspace *workspace, const char *typed) {
    const char *dir = workspace->repo ? workspace->repo->work_dir : workspace->dir;
    char top[PATH_MAX], here[PATH_MAX];
    const char *clean = path_clean(call->arena, typed);
    bool in_full = *typed == '/';
    if (dir && (in_full || !cli_flag(call, "C")) && realpath(dir, top) && realpath(".", here) &&
        !is_from_top(call->arena, top, clean)) {
        const char *full = in_full ? clean : path_join(call->arena, here, typed);
        if (file_exists(full) && path_within(top, full))
            return path_within(top, full);
    }
    return clean;
}

void cli_say_if_empty(Invocation *call, const Workspace *workspace, Coverage coverage) {
    if (coverage.clusters > 0)
        return;
    cli_flush(call);
    cli_say(call, "found no Flux root and no manifests in %s; -C names a repository, and --root a root",
            workspace->dir);
}

void cli_say_caveats(Invocation *call, const Owner *owner) {
    Strings caveats = inventory_caveats(call->arena, owner->inventory);
    vec_each (caveat, &caveats)
        cli_say(call, "%s in %s is %s: %s", owner->name, owner->cluster->name,
                inventory_state_name(owner->inventory->state), caveat);
}
