#include "mirror/hold.h"

#include "mirror/barrier.h"
#include "mirror/release.h"

static bool names_ref(const char *which, const char *ref) {
    return str_eq(which, ref) || str_eq(which, str_after(ref, "refs/heads/")) ||
           str_eq(which, str_after(ref, "refs/tags/"));
}

/* The landing of `ref` that is meant, among those that the mirror lacks; its id is NULL if none is. */
static bool landing_meant(Arena *arena, Workspace *workspace, const MirroredRef *ref, const char *which,
                          Landing *meant, Error *err) {
    *meant = ref->tip;
    if (!which || names_ref(which, ref->tip.ref))
        return true;
    const char *commit = repo_resolve(arena, workspace->repo, which, err);
    Landings waiting;
    if (!commit ||
        !ledger_landings(arena, workspace->ledger, ref->tip.ref, ref->shown.landed_at, &waiting, err))
        return false;
    *meant = (Landing){0};
    vec_each (landing, &waiting)
        if (str_eq(landing.id, commit) && !str_eq(commit, ref->shown.id))
            *meant = landing;
    return true;
}

/* A hold that no barrier explains is one for want of a pin. If even planning fails, a release must
 * still get the commit out. */
static Strings risks_of(Arena *arena, Workspace *workspace, const MirrorState *state, const MirroredRef *ref,
                        const Landing *landing) {
    BarrierInput input = {
        .workspace = workspace, .mirror = state->config, .tip = landing, .presume = branch_is_unseen(ref)};
    Barrier barrier;
    Error err = error_in(arena);
    Strings risks = {0};
    if (!barrier_find(arena, &input, &barrier, &err))
        vec_push(arena, &risks, str_format(arena, "unknown: %s", error_format(&err)));
    else if (barrier.held)
        risks = barrier.tip_at_risk;
    else if (ref->condition == CONDITION_HELD && !ref->last.until &&
             !landing_released(workspace->ledger, landing))
        vec_push(arena, &risks, ref->last.reason);
    return risks;
}

bool holds_find(Arena *arena, Workspace *workspace, const char *which, Holds *holds, Error *err) {
    MirrorStates states;
    *holds = (Holds){0};
    if ((which && !repo_resolve(arena, workspace->repo, which, err)) ||
        !mirror_states(arena, workspace, &states, err))
        return false;
    vec_each_ref (state, &states)
        vec_each_ref (ref, &state->refs) {
            if (ref->condition == CONDITION_CURRENT || !ref->tip.id || !landing_deploys(&ref->tip))
                continue;
            Hold hold = {.mirror = state->config->name};
            if (!landing_meant(arena, workspace, ref, which, &hold.landing, err))
                return false;
            if (hold.landing.id)
                hold.at_risk = risks_of(arena, workspace, state, ref, &hold.landing);
            if (hold.at_risk.len > 0)
                vec_push(arena, holds, hold);
        }
    return true;
}
