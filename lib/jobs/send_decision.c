#include "jobs/send_decision.h"

#include "handover/handover.h"
#include "mirror/barrier.h"
#include "mirror/release.h"
#include "push/judge.h"

typedef struct {
    JobRun *run;
    const char *ref;
} Question;

/* The answer is recorded: once the objects have moved, the cluster could not give it again. */
static bool protection_live(void *context, const char *shown, const char *commit,
                            const Changes *regressions) {
    const Question *question = context;
    JobRun *run = question->run;
    if (!handover_protection_live(run->workspace, question->ref, shown, regressions))
        return false;
    release_as_settled(run->workspace->ledger, run->mirror->name, question->ref, commit);
    log_event(&run->log, LEVEL_INFO, "protection is live", "ref", question->ref, "commit", commit, NULL);
    return true;
}

/* Pins for the way from `from`, which is planned under the name `ref`. */
static bool pin_from(JobRun *run, const char *ref, const char *from, const Landing *send, Error *err) {
    const Plan *plan = judge_plan(run->arena, run->workspace, ref, from, send->id, err);
    Strings skipped = {0};
    if (!plan || !handover_pin(run->workspace, run->mirror, (Ref){send->ref, str_or(send->id, from)}, plan,
                               &skipped, err))
        return false;
    vec_each (why, &skipped)
        log_event(&run->log, LEVEL_WARNING, "sending without a pin", "ref", send->ref, "commit", send->id,
                  "error", why, NULL);
    return true;
}

static bool pin(JobRun *run, const Timeline *timeline, const Landing *send, const char *remote_id,
                Error *err) {
    /* A tag that comes or goes changes what a source selects, whatever the mirror has shown. */
    if (ref_is_tag(send->ref) && !pin_from(run, send->ref, remote_id, send, err))
        return false;
    for (size_t i = timeline->running.len; i-- > 0;) {
        const Running *from = &timeline->running.items[i];
        if (!pin_from(run, timeline->ref, from->id, send, err))
            return false;
        /* Whoever released a commit took on the risk of coming from any before it. */
        if (from->landed &&
            landing_released(run->workspace->ledger, &timeline->landings.items[from->next - 1]))
            break;
    }
    return true;
}

/* A release, and audit mode, let a commit go even if it cannot be pinned. */
static void handle_pin_failure(JobRun *run, const Landing *tip, const Error *err, SendDecision *decision) {
    const Landing *send = decision->send;
    if (tip->enforcement != REF_ENFORCED || landing_released(run->workspace->ledger, send)) {
        log_event(&run->log, LEVEL_WARNING, "sending without pins", "ref", tip->ref, "commit", send->id,
                  "error", error_format(err), NULL);
        return;
    }
    *decision =
        (SendDecision){.held_id = send->id, .hold = step_for(run->arena, run->mirror, tip, STEP_HELD, NULL)};
    decision->hold.reason =
        str_format(run->arena, "what it moves cannot be pinned in the cluster: %s", error_format(err));
    decision->hold.advice = "see `custody doctor`, or revert; " RELEASE_ADVICE;
}

bool send_decide(JobRun *run, const Landing *tip, const char *remote_id, SendDecision *decision) {
    bool can_ask = config_has_kubeconfig(run->workspace->config);
    BarrierInput input = {.workspace = run->workspace,
                          .mirror = run->mirror,
                          .tip = tip,
                          .protection_live = can_ask ? protection_live : NULL,
                          .context = &(Question){run, tip->ref}};
    Barrier barrier = {.send = tip};
    if (tip->id && !barrier_find(run->arena, &input, &barrier, &run->err))
        return false;
    *decision = (SendDecision){.send = barrier.send};
    if (barrier.held) {
        decision->held_id = barrier.held->id;
        decision->hold = barrier_step(run->arena, &input, &barrier);
    }
    Error err = error_in(run->arena);
    if (barrier.send && can_ask && !pin(run, &barrier.timeline, barrier.send, remote_id, &err))
        handle_pin_failure(run, tip, &err, decision);
    return true;
}
