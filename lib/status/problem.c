#include "status/problem.h"

const char *whole_seconds(Arena *arena, Millis span) {
    return duration_format(arena, span <= 0 ? SECONDS(1) : SECONDS((span + 999) / 1000));
}

const char *job_title(Arena *arena, Job job) {
    switch (job.kind) {
    case JOB_MIRROR:
        return str_format(arena, "mirror %s", job.mirror);
    case JOB_NOTIFY:
        return str_format(arena, "receiver %s of mirror %s", job.receiver, job.mirror);
    case JOB_FOLLOW:
        return str_format(arena, "hand-over for mirror %s", job.mirror);
    case JOB_CHARTS:
        return "judging pushes with late charts";
    case JOB_ALERT:
        return "the alert webhook";
    default:
        return "Gitea's commit statuses";
    }
}

MirrorProblem problem_of_job_failure(Arena *arena, Job job, const JobFailure *failure) {
    return (MirrorProblem){
        .condition = CONDITION_FAILING,
        .mirror = job.mirror,
        .receiver = str_or(job.receiver, NULL),
        .summary = str_format(arena, "%s has been failing for %s%s", job_title(arena, job),
                              whole_seconds(arena, clock_now() - failure->since),
                              failure->permanent ? ", and will until someone acts" : ""),
        .reason = failure->message,
        .advice = failure->advice,
        .since = failure->since,
        .retry_at = failure->retry_at,
    };
}

static const char *ref_summary(Arena *arena, const char *mirror, const MirroredRef *ref) {
    const char *tip = landing_title(arena, &ref->tip);
    if (ref->condition == CONDITION_DIVERGED)
        return str_format(arena, "mirror %s has diverged on %s, which is not being mirrored", mirror,
                          ref->tip.ref);
    if (ref->condition == CONDITION_REFUSED)
        return str_format(arena, "mirror %s refused %s", mirror, tip);
    const char *held = str_format(arena, "%s is held back from mirror %s", tip, mirror);
    if (!ref->last.until)
        return held;
    return str_format(arena, "%s for another %s", held, whole_seconds(arena, ref->last.until - clock_now()));
}

/* The first stop since the mirror last took something; later pushes do not start the clock anew. */
static Millis stopped_since(Arena *arena, Ledger *ledger, const char *mirror, const MirroredRef *ref) {
    MirrorSteps steps = steps_after(arena, ledger, mirror, ref->tip.ref, ref->shown.row);
    vec_each_ref (step, &steps)
        if (step->kind == ref->last.kind)
            return step->time;
    return clock_now();
}

/* Deploy refs first, and then the last pushed: a pusher is told of only the first few. */
static int by_urgency(const void *a, const void *b) {
    const Landing *left = &((const MirroredRef *)a)->tip, *right = &((const MirroredRef *)b)->tip;
    if (landing_deploys(left) != landing_deploys(right))
        return landing_deploys(left) ? -1 : 1;
    return (left->push < right->push) - (left->push > right->push);
}

static MirroredRefs stopped_refs(Arena *arena, const MirrorState *state) {
    MirroredRefs stopped = {0};
    vec_each_ref (ref, &state->refs)
        if (ref->condition >= CONDITION_HELD)
            vec_push(arena, &stopped, *ref);
    vec_sort(&stopped, by_urgency);
    return stopped;
}

MirrorProblems mirror_problems(Arena *arena, Ledger *ledger, const MirrorState *state) {
    const char *mirror = state->config->name;
    MirrorProblems problems = {0};
    if (state->failure.message)
        vec_push(arena, &problems,
                 problem_of_job_failure(arena, (Job){JOB_MIRROR, mirror, ""}, &state->failure));
    MirroredRefs stopped = stopped_refs(arena, state);
    vec_each_ref (ref, &stopped)
        vec_push(arena, &problems,
                 (MirrorProblem){.condition = ref->condition,
                                 .mirror = mirror,
                                 .ref = ref->tip.ref,
                                 .summary = ref_summary(arena, mirror, ref),
                                 .reason = ref->last.reason,
                                 .advice = ref->last.advice,
                                 .since = stopped_since(arena, ledger, mirror, ref)});
    vec_each_ref (receiver, &state->receivers)
        if (receiver->failure.message)
            vec_push(arena, &problems,
                     problem_of_job_failure(arena, (Job){JOB_NOTIFY, mirror, receiver->config->name},
                                            &receiver->failure));
    return problems;
}
