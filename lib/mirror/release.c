#include "mirror/release.h"

#include "ledger/releases.h"
#include "mirror/decide.h"

bool mirror_release(Workspace *workspace, const char *ref, const char *commit, const char *who, Error *err) {
    bool may = config_may_allow(workspace->config, RULE_UNSETTLED, who);
    who = str_or(who, "an unknown pusher");
    if (!may)
        return fail_at(err, NOWHERE, "%s may not release a hold: policy.allow.unsettled says who may", who);
    Ledger *ledger = workspace_ledger(workspace, LEDGER_WRITE, err);
    if (!ledger)
        return false;
    release_add(ledger, ref, commit, who, NULL);
    return ledger_ok(ledger, err);
}

static bool names_ref(const char *which, const char *ref) {
    return str_eq(which, ref) || str_eq(which, ref_short_name(ref));
}

/* The last landing of `commit` among those that the mirror lacks; it has no ref if there is none. */
static Landing find_waiting(Arena *arena, Ledger *ledger, const MirroredRef *ref, const char *commit) {
    Landing found = {0};
    if (!commit || str_eq(commit, ref->shown.id))
        return found;
    Landings waiting = ledger_landings_after(arena, ledger, ref->tip.ref, ref->shown.push, INT64_MAX);
    vec_each (landing, &waiting)
        if (str_eq(landing.id, commit))
            found = landing;
    return found;
}

/* The refs that share the queue of a deploy ref. */
static MirroredRefs queue_refs(Arena *arena, const MirrorState *state, const MirroredRef *ref) {
    MirroredRefs refs = {0};
    vec_each_ref (other, &state->refs)
        if (other == ref || (ref_is_tag(ref->tip.ref) && is_waiting_deploy_tag(other)))
            vec_push(arena, &refs, *other);
    return refs;
}

static Strings risks_of(Arena *arena, Workspace *workspace, const MirrorState *state, const MirroredRef *ref,
                        const Landing *landing) {
    Strings risks = {0};
    if (landing_deploys(&ref->tip) && (landing->id || ref_is_tag(landing->ref)))
        risks = barrier_risks(arena,
                              &(BarrierInput){.workspace = workspace,
                                              .state = state,
                                              .refs = queue_refs(arena, state, ref),
                                              .presume = branch_is_unseen(ref)},
                              landing);
    const char *dropped =
        mirror_commit_dropped(arena, workspace, state->config->name, landing, ref->shown.id);
    if (dropped)
        vec_push(arena, &risks, dropped);
    if (risks.len == 0 && ref->condition == CONDITION_HELD && mirror_waits_for_pin(ref) &&
        !release_was_given(workspace->ledger, landing->ref, landing->id, landing->push))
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
            if (which && !names_ref(which, ref->tip.ref))
                hold.landing = find_waiting(arena, workspace->ledger, ref, commit);
            if (hold.landing.ref)
                hold.at_risk = risks_of(arena, workspace, state, ref, &hold.landing);
            if (hold.at_risk.len > 0)
                vec_push(arena, holds, hold);
        }
    return ledger_ok(workspace->ledger, err) && (!which || commit || holds->len > 0);
}
