/* JOB_FOLLOW: tell the hand-over what one mirror shows to the clusters. */
#include "handover/handover.h"
#include "jobs/job.h"

/* The tags that the sources on the main branches select. The ledger cannot say: a source may come to
 * select a tag long after it was pushed. */
static Strings selected_tags(Arena *arena, Workspace *workspace) {
    Strings tags = {0}, branches = workspace_main_branches(workspace);
    vec_each (branch, &branches) {
        RenderRequest request = {.tree = workspace_snapshot(workspace, branch, &(Error){.arena = arena}),
                                 .ref = branch,
                                 .roots = workspace->roots};
        const Fleet *fleet = request.tree ? workspace_render(workspace, &request) : NULL;
        for (size_t i = 0; fleet && i < fleet->followed_refs.len; i++)
            if (ref_is_tag(fleet->followed_refs.items[i]))
                strings_add(arena, &tags, str_copy(arena, fleet->followed_refs.items[i]));
    }
    return tags;
}

static bool has_tags(const MirrorState *state) {
    vec_each_ref (ref, &state->refs)
        if (ref_is_tag(ref->tip.ref))
            return true;
    return false;
}

/* Of tags only those that are selected now count: a repository may have had thousands. */
bool job_follow(JobRun *run) {
    MirrorState state;
    if (!mirror_state(run->arena, run->workspace, run->mirror, &state, &run->err))
        return false;
    Strings selected = {0};
    if (has_tags(&state))
        selected = selected_tags(run->arena, run->workspace);
    Refs shown = {0};
    vec_each_ref (ref, &state.refs) {
        const char *name = ref->tip.ref;
        if (ref->shown.id &&
            (ref_is_tag(name) ? strings_contain(&selected, name) : landing_deploys(&ref->tip)))
            vec_push(run->arena, &shown, (Ref){name, ref->shown.id});
    }
    return handover_advance(run->workspace, run->mirror, &shown, &run->waiting, &run->err);
}
