#include "workspace/ref_context.h"

#include "base/attempt.h"
#include "git/tree.h"

void ref_context_set_ref(RefContext *ref_context, const char *ref) {
    ref_context->ref = ref;
    ref_context->fleets = (Map){0};
}

const Snapshot *ref_context_tree(const RefContext *ref_context, const char *id) {
    Error err = error_in(ref_context->arena);
    const Snapshot *tree =
        snapshot_of_commit(ref_context->workspace->store, ref_context->workspace->repo, id, &err);
    if (!tree)
        abandon(ERROR_SYSTEM, "%s", err.message);
    return tree;
}

RenderRequest ref_context_request(const RefContext *ref_context, const char *id, const Snapshot *tree) {
    RenderRequest request = {.ref = ref_context->ref, .roots = ref_context->workspace->roots};
    Arena *arena = store_arena(ref_context->workspace->store); /* the fleet may keep the request */
    vec_append(arena, &request.moved, &ref_context->moved);
    if (ref_context->root_branch.name) {
        vec_push(arena, &request.moved, (Ref){str_copy(arena, ref_context->ref), str_copy(arena, id)});
        request.ref = ref_context->root_branch.name;
        request.tree = ref_context_tree(ref_context, ref_context->root_branch.id);
    } else if (tree || id) {
        request.tree = tree ? tree : ref_context_tree(ref_context, id);
    }
    return request;
}

const Fleet *ref_context_next_fleet(RefContext *ref_context, const Fleet *previous, const char *id,
                                    const Snapshot *tree) {
    RenderRequest request = ref_context_request(ref_context, id, tree);
    request.previous = previous;
    return workspace_render(ref_context->workspace, &request);
}

const Fleet *ref_context_fleet(RefContext *ref_context, const char *id) {
    const Fleet *fleet = map_get(&ref_context->fleets, str_or(id, ""));
    if (!fleet) {
        fleet = ref_context_next_fleet(ref_context, NULL, id, NULL);
        map_put(ref_context->arena, &ref_context->fleets, str_or(id, ""), fleet);
    }
    return fleet;
}

const char *ref_context_parent(const RefContext *ref_context, const char *id) {
    Error ignored = error_in(ref_context->arena);
    const Repo *repo = ref_context->workspace->repo;
    const Commit *commit = id ? repo_commit(ref_context->arena, repo, id, &ignored) : NULL;
    /* In a shallow clone the parent is named but absent. */
    return commit && commit->parents.len
               ? repo_resolve(ref_context->arena, repo, commit->parents.items[0], &ignored)
               : NULL;
}
