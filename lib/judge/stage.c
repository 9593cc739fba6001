#include "judge/stage.h"

#include "base/attempt.h"
#include "git/tree.h"

void stage_for_ref(Stage *stage, const char *ref) {
    stage->ref = ref;
    stage->fleets = (Map){0};
}

const Snapshot *stage_tree(const Stage *stage, const char *id) {
    Error err = error_in(stage->arena);
    const Snapshot *tree = snapshot_of_commit(stage->workspace->store, stage->workspace->repo, id, &err);
    if (!tree)
        abandon(ERROR_SYSTEM, "%s", err.message);
    return tree;
}

const Fleet *stage_successor(Stage *stage, const Fleet *previous, const char *id, const Snapshot *tree) {
    RenderRequest request = {.ref = stage->ref, .roots = stage->workspace->roots, .previous = previous};
    Arena *arena = store_arena(stage->workspace->store); /* the fleet may keep the request */
    vec_append(arena, &request.moved, &stage->moved);
    if (stage->home.name) {
        vec_push(arena, &request.moved, (Ref){str_copy(arena, stage->ref), str_copy(arena, id)});
        request.ref = stage->home.name;
        request.tree = stage_tree(stage, stage->home.id);
    } else if (tree || id) {
        request.tree = tree ? tree : stage_tree(stage, id);
    }
    return workspace_render(stage->workspace, &request);
}

const Fleet *stage_fleet(Stage *stage, const char *id) {
    const Fleet *fleet = map_get(&stage->fleets, str_or(id, ""));
    if (!fleet) {
        fleet = stage_successor(stage, NULL, id, NULL);
        map_put(stage->arena, &stage->fleets, str_or(id, ""), fleet);
    }
    return fleet;
}

const char *stage_parent(const Stage *stage, const char *id) {
    Error ignored = error_in(stage->arena);
    const Repo *repo = stage->workspace->repo;
    const Commit *commit = id ? repo_commit(stage->arena, repo, id, &ignored) : NULL;
    /* In a shallow clone the parent is named but absent. */
    return commit && commit->parents.len
               ? repo_resolve(stage->arena, repo, commit->parents.items[0], &ignored)
               : NULL;
}
