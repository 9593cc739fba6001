#include "mirror/selection.h"

#include "git/ref_kind.h"

static const Fleet *render_branch(Workspace *workspace, const char *branch, const Strings *hidden) {
    Arena *arena = store_arena(workspace->store); /* the fleet may keep the request */
    RenderRequest request = {.tree = workspace_snapshot(workspace, branch, &(Error){.arena = arena}),
                             .ref = branch,
                             .roots = workspace->roots};
    vec_each (tag, hidden)
        vec_push(arena, &request.moved, (Ref){str_copy(arena, tag), NULL});
    return request.tree ? workspace_render(workspace, &request) : NULL;
}

Strings selected_tags(Arena *arena, Workspace *workspace, const Strings *hidden) {
    Strings tags = {0}, branches = workspace_main_branches(workspace);
    vec_each (branch, &branches) {
        const Fleet *fleet = render_branch(workspace, branch, hidden);
        if (!fleet)
            continue;
        vec_each (ref, &fleet->followed_refs)
            if (ref_is_tag(ref))
                strings_add(arena, &tags, str_copy(arena, ref));
    }
    return tags;
}
