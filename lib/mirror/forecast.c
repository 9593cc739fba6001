#include "mirror/forecast.h"

#include "mirror/barrier.h"
#include "mirror/embargo.h"
#include "mirror/release.h"

static bool is_waiting(const MirroredRef *ref) {
    return ref->tip.id && (ref->condition == CONDITION_PENDING || ref->condition == CONDITION_HELD);
}

/* A hold for want of a pin has no end time, and only the daemon can tell whether it goes on. */
static bool forecast_deploy_ref(Arena *arena, Workspace *workspace, const MirrorConfig *mirror,
                                MirroredRef *ref, Embargo *embargo, Error *err) {
    BarrierInput input = {.workspace = workspace, .mirror = mirror, .tip = &ref->tip};
    Barrier barrier;
    if (!barrier_find(arena, &input, &barrier, err))
        return false;
    if (barrier.held && (!barrier.until || barrier.until > clock_now())) {
        ref->last = barrier_step(arena, &input, &barrier);
        ref->condition = CONDITION_HELD;
        vec_push(arena, &embargo->commits, (Embargoed){barrier.held->id, ref->tip.ref, .rejected = false});
    } else if (ref->last.until || landing_released(workspace->ledger, mirror->name, &ref->tip)) {
        ref->condition = CONDITION_PENDING;
    }
    return true;
}

static bool forecast_side_refs(Arena *arena, const Workspace *workspace, MirrorState *state, Embargo *embargo,
                               Error *err) {
    vec_each_ref (ref, &state->refs) {
        if (ref->condition != CONDITION_PENDING || !ref->tip.id || landing_deploys(&ref->tip))
            continue;
        Step step = step_for(state->config, &ref->tip, STEP_SENDING, ref->shown.id);
        if (!embargo_apply(arena, workspace, embargo, &ref->tip, &step, err))
            return false;
        if (step.kind == STEP_HELD) {
            ref->last = step;
            ref->condition = CONDITION_HELD;
        }
    }
    return true;
}

bool forecast_holds(Arena *arena, Workspace *workspace, MirrorState *state, Error *err) {
    Embargo embargo = {0};
    vec_each_ref (ref, &state->refs)
        if (is_waiting(ref) && landing_deploys(&ref->tip) &&
            !forecast_deploy_ref(arena, workspace, state->config, ref, &embargo, err))
            return false;
    if (!forecast_side_refs(arena, workspace, state, &embargo, err))
        return false;
    state->condition = mirror_condition(state);
    return true;
}
