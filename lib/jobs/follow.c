/* JOB_FOLLOW: tell the hand-over what one mirror shows to the clusters. */
#include "handover/handover.h"
#include "jobs/job.h"
#include "mirror/selection.h"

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
        selected = selected_tags(run->arena, run->workspace, &(Strings){0});
    Refs shown = {0};
    vec_each_ref (ref, &state.refs) {
        const char *name = ref->tip.ref;
        if (ref->shown.id &&
            (ref_is_tag(name) ? strings_contain(&selected, name) : landing_deploys(&ref->tip)))
            vec_push(run->arena, &shown, (Ref){name, ref->shown.id});
    }
    return handover_advance(run->workspace, run->mirror, &shown, &run->waiting, &run->err);
}
