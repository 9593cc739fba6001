#include "mirror/forecast.h"

#include "mirror/barrier.h"
#include "mirror/blocked.h"
#include "mirror/release.h"
#include "mirror/rewrite.h"
#include "push/judge.h"

static bool is_waiting(const MirroredRef *ref) {
    return ref->tip.id && (ref->condition == CONDITION_PENDING || ref->condition == CONDITION_HELD);
}

static void set_held(MirroredRef *ref, Step hold) {
    ref->last = hold;
    ref->condition = CONDITION_HELD;
}

static bool forecast_rewrite(Arena *arena, const Workspace *workspace, const MirrorConfig *mirror,
                             MirroredRef *ref) {
    Step step = step_for(arena, mirror, &ref->tip, STEP_SENDING, ref->shown.id);
    bool held = rewrite_is_held(arena, workspace, &ref->tip, &step);
    if (held)
        set_held(ref, step);
    return held;
}

/* Such a hold has no end time. It passes on to a later tip, unless that no longer needs the pin. */
static bool still_waits_for_pin(Arena *arena, Workspace *workspace, const MirroredRef *ref,
                                const Timeline *timeline) {
    if (ref->last.kind != STEP_HELD || ref->last.until || timeline->running.len == 0 ||
        !config_has_kubeconfig(workspace->config) || landing_released(workspace->ledger, &ref->tip))
        return false;
    const char *shown = timeline->running.items[timeline->running.len - 1].id;
    const Plan *plan =
        judge_plan(arena, workspace, timeline->ref, shown, ref->tip.id, &(Error){.arena = arena});
    for (size_t i = 0; plan && i < plan->changes.len; i++)
        if (plan->changes.items[i].pins.len > 0)
            return true;
    return ref->condition == CONDITION_HELD;
}

static bool forecast_deploy_ref(Arena *arena, Workspace *workspace, const MirrorConfig *mirror,
                                MirroredRef *ref, BlockedCommits *blocked, Error *err) {
    BarrierInput input = {.workspace = workspace, .mirror = mirror, .tip = &ref->tip};
    Barrier barrier;
    if (!barrier_find(arena, &input, &barrier, err))
        return false;
    if (barrier.held && (!barrier.until || barrier.until > clock_now())) {
        set_held(ref, barrier_step(arena, &input, &barrier));
        vec_push(arena, &blocked->commits,
                 (BlockedCommit){barrier.held->id, ref->tip.ref, .rejected = false});
    } else {
        bool waits = still_waits_for_pin(arena, workspace, ref, &barrier.timeline);
        ref->condition = waits ? CONDITION_HELD : CONDITION_PENDING;
    }
    return true;
}

static bool forecast_side_refs(Arena *arena, const Workspace *workspace, MirrorState *state,
                               BlockedCommits *blocked, Error *err) {
    vec_each_ref (ref, &state->refs) {
        if (ref->condition != CONDITION_PENDING || !ref->tip.id || landing_deploys(&ref->tip))
            continue;
        Step step = step_for(arena, state->config, &ref->tip, STEP_SENDING, ref->shown.id);
        if (!blocked_apply(arena, workspace, blocked, &ref->tip, &step, err))
            return false;
        if (step.kind == STEP_HELD)
            set_held(ref, step);
    }
    return true;
}

bool forecast_holds(Arena *arena, Workspace *workspace, MirrorState *state, Error *err) {
    BlockedCommits blocked = {0};
    vec_each_ref (ref, &state->refs)
        if (is_waiting(ref) && !forecast_rewrite(arena, workspace, state->config, ref) &&
            landing_deploys(&ref->tip) &&
            !forecast_deploy_ref(arena, workspace, state->config, ref, &blocked, err))
            return false;
    if (!forecast_side_refs(arena, workspace, state, &blocked, err))
        return false;
    state->condition = mirror_condition(state);
    return true;
}
