#include "mirror/hold.h"

#include "mirror/barrier.h"
#include "mirror/release.h"
#include "mirror/rewrite.h"

static bool names_ref(const char *which, const char *ref) {
    return str_eq(which, ref) || str_eq(which, ref_short_name(ref));
}

/* The landing of `commit` among those that the mirror lacks; it has no ref if there is none. */
static bool find_waiting(Arena *arena, Ledger *ledger, const MirroredRef *ref, const char *commit,
                         Landing *found, Error *err) {
    Landings waiting;
    *found = (Landing){0};
    if (!commit || str_eq(commit, ref->shown.id))
        return true;
    if (!ledger_landings(arena, ledger, ref->tip.ref, ref->shown.landed_at, &waiting, err))
        return false;
    vec_each (landing, &waiting)
        if (str_eq(landing.id, commit))
            *found = landing;
    return true;
}

/* If even planning fails, a release must still get the commit out. */
static Strings barrier_risks(Arena *arena, const BarrierInput *input) {
    Barrier barrier;
    Error err = error_in(arena);
    if (barrier_find(arena, input, &barrier, &err))
        return barrier.tip_at_risk;
    Strings unknown = {0};
    vec_push(arena, &unknown, str_format(arena, "unknown: %s", error_format(&err)));
    return unknown;
}

static Strings risks_of(Arena *arena, Workspace *workspace, const MirrorConfig *mirror,
                        const MirroredRef *ref, const Landing *landing) {
    Strings risks = {0};
    if (landing->id && landing_deploys(landing))
        risks = barrier_risks(arena, &(BarrierInput){.workspace = workspace,
                                                     .mirror = mirror,
                                                     .tip = landing,
                                                     .presume = branch_is_unseen(ref)});
    Step step = step_for(arena, mirror, landing, STEP_SENDING, ref->shown.id);
    if (rewrite_is_held(arena, workspace, landing, &step))
        vec_push(arena, &risks, step.reason);
    /* A hold that neither explains is one for want of a pin. */
    if (risks.len == 0 && landing_deploys(landing) && ref->condition == CONDITION_HELD && !ref->last.until &&
        !landing_released(workspace->ledger, landing))
        vec_push(arena, &risks, ref->last.reason);
    return risks;
}

bool holds_find(Arena *arena, Workspace *workspace, const char *which, Holds *holds, Error *err) {
    MirrorStates states;
    *holds = (Holds){0};
    if (!mirror_states(arena, workspace, &states, err))
        return false;
    /* A deleted tag names no commit, and may yet be held. */
    const char *commit = which ? repo_resolve(arena, workspace->repo, which, err) : NULL;
    vec_each_ref (state, &states)
        vec_each_ref (ref, &state->refs) {
            if (ref->condition == CONDITION_CURRENT)
                continue;
            Hold hold = {.mirror = state->config->name, .landing = ref->tip};
            if (which && !names_ref(which, ref->tip.ref) &&
                !find_waiting(arena, workspace->ledger, ref, commit, &hold.landing, err))
                return false;
            if (hold.landing.ref)
                hold.at_risk = risks_of(arena, workspace, state->config, ref, &hold.landing);
            if (hold.at_risk.len > 0)
                vec_push(arena, holds, hold);
        }
    return !which || commit || holds->len > 0;
}
