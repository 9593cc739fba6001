#include "cli/fleets.h"

#include <limits.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/lists.h"
#include "cli/range.h"
#include "kustomize/kustomize.h"
#include "model/cluster_name.h"
#include "report/tree.h"

const char *cli_cluster_in(Invocation *call, Workspace *workspace, const Fleet *fleet, const Fleet *other) {
    const char *asked = cli_cluster(call), *found;
    Strings names = {0};
    for (const Fleet *side = fleet; side; side = side == fleet && other != fleet ? other : NULL)
        vec_each (cluster, &side->clusters) {
            if (str_eq(cluster->name, asked))
                return asked;
            strings_add(call->arena, &names, cluster->name);
        }
    vec_each (cluster, &fleet->clusters)
        if (str_eq(cluster->root, asked))
            return cluster->name;
    const char *current = cli_current_cluster(call, workspace);
    if (!cluster_name_pick(call->arena, current, &names, &found, &call->err))
        return NULL;
    if (!found)
        error_set(&call->err, ERROR_INVALID, NOWHERE, "there is no cluster %s; found: %s", current,
                  str_or(str_join(call->arena, &names, ", "), "none"));
    return found;
}

bool cli_roots_exist(Invocation *call, const Workspace *workspace, const Fleet *before, const Fleet *after) {
    vec_each (root, &workspace->roots) {
        const char *dir = path_confine(call->arena, root);
        if (!snapshot_list(after->snapshot, dir) && !(before && snapshot_list(before->snapshot, dir)))
            return fail_at(&call->err, NOWHERE, "--root %s names no directory in %s", root, workspace->dir);
    }
    return true;
}

const Fleet *cli_narrow(Invocation *call, Workspace *workspace, const Fleet *fleet) {
    if (fleet && !cli_roots_exist(call, workspace, NULL, fleet))
        return NULL;
    if (fleet && fleet->layout_failure.message)
        cli_say(call, "not in use: %s", error_format(&fleet->layout_failure));
    if (!fleet || !cli_flag(call, "cluster"))
        return fleet;
    const char *name = cli_cluster_in(call, workspace, fleet, NULL);
    return name ? fleet_with_one_cluster(call->arena, fleet, fleet_cluster(fleet, name)) : NULL;
}

const Fleet *cli_fleet(Invocation *call, Workspace *workspace) {
    return workspace ? cli_narrow(call, workspace,
                                  workspace_fleet(workspace, cli_revision(call, workspace), &call->err))
                     : NULL;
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
    cli_say(call,
            "found no root of Flux or Argo CD and no manifests in %s; name a repository with -C, or a root "
            "with --root",
            workspace->dir);
}

void cli_say_caveats(Invocation *call, const Owner *owner) {
    Strings caveats = inventory_caveats(call->arena, owner->inventory);
    vec_each (caveat, &caveats)
        cli_say(call, "%s in %s is %s: %s", owner->name, owner->cluster->name,
                inventory_state_words(owner->inventory->state), caveat);
}
