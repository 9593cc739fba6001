#include "status/status.h"

#include "mirror/decide.h"
#include "mirror/wake.h"

static Millis all_notified_at(Ledger *ledger, const MirrorConfig *mirror, const MirrorStep *step) {
    Millis last = 0;
    vec_each_ref (receiver, &mirror->receivers) {
        Millis time = notification_time(ledger, mirror->name, receiver->name, step->row);
        if (!time)
            return 0;
        last = time > last ? time : last;
    }
    return last;
}

/* Flux may skip a commit, whose changes then arrive with a later one. */
static void inherit_applied(Arena *arena, Rollouts *rollouts, const Rollouts *newer) {
    vec_each (later, newer) {
        if (later.state != ROLLOUT_APPLIED)
            continue;
        Rollout *own = NULL;
        vec_each_ref (rollout, rollouts)
            if (str_eq(rollout->cluster, later.cluster))
                own = rollout;
        if (!own)
            vec_push(arena, rollouts, later);
        else if (own->state == ROLLOUT_PENDING || own->state == ROLLOUT_UNREACHABLE)
            *own = later;
    }
}

static bool follow(Arena *arena, Ledger *ledger, const MirrorStatus *status, PushProgress *progress,
                   Error *err) {
    const MirrorConfig *mirror = status->state.config;
    const Landing *landing = &progress->landing;
    MirrorStep step = step_bringing(arena, ledger, mirror->name, landing->ref, landing->push);
    if (step.kind == STEP_NONE)
        return true;
    progress->mirrored_at = step.time;
    progress->notified_at = all_notified_at(ledger, mirror, &step);
    if (!handover_rollouts(arena, ledger, mirror->name, landing->ref, step.id, &progress->rollouts, err))
        return false;
    const PushProgress *newer =
        status->commits.len > 0 ? &status->commits.items[status->commits.len - 1] : NULL;
    if (newer && str_eq(newer->landing.ref, landing->ref))
        inherit_applied(arena, &progress->rollouts, &newer->rollouts);
    return true;
}

static bool is_taken(const void *mirror, const char *ref) {
    return mirror_takes(mirror, ref);
}

static bool read_commits(Arena *arena, Ledger *ledger, size_t most, MirrorStatus *status, Error *err) {
    Landings recent = ledger_last_deployed(arena, ledger, most, is_taken, status->state.config);
    vec_each (landing, &recent) {
        PushProgress progress = {.landing = landing};
        if (!follow(arena, ledger, status, &progress, err))
            return false;
        vec_push(arena, &status->commits, progress);
    }
    return true;
}

static void add_job_failure(Arena *arena, Ledger *ledger, Job job, MirrorProblems *problems) {
    JobFailure failure = job_failure_of(arena, ledger, job);
    if (failure.message)
        vec_push(arena, problems, problem_of_job_failure(arena, job, &failure));
}

bool status_read(Arena *arena, Workspace *workspace, size_t commits, Status *status, Error *err) {
    Ledger *ledger = workspace->ledger;
    MirrorStates states;
    *status =
        (Status){.repository = workspace->repo->git_dir, .daemon_running = mirror_daemon_running(workspace)};
    if (!mirror_states(arena, workspace, &states, err) ||
        !bypassed_find(arena, workspace, &status->bypassed, err))
        return false;
    status->guard_faults = guard_faults(arena, workspace);
    vec_each_ref (state, &states) {
        /* If that fails, so does the mirror's job, whose error is the one to show. */
        mirror_forecast(arena, workspace, state, &(Error){.arena = arena});
        MirrorStatus mirror = {.state = *state, .problems = mirror_problems(arena, ledger, state)};
        if (!read_commits(arena, ledger, commits, &mirror, err) ||
            !handover_open_pins(arena, ledger, state->config->name, &mirror.pins, err))
            return false;
        vec_push(arena, &status->mirrors, mirror);
        if (config_has_kubeconfig(workspace->config))
            add_job_failure(arena, ledger, (Job){JOB_FOLLOW, state->config->name, ""}, &status->others);
    }
    status->late = late_pushes(arena, ledger);
    add_job_failure(arena, ledger, (Job){JOB_CHARTS, "", ""}, &status->others);
    if (workspace->config->daemon->alerts)
        add_job_failure(arena, ledger, (Job){JOB_ALERT, "", ""}, &status->others);
    if (workspace->config->daemon->gitea)
        add_job_failure(arena, ledger, (Job){JOB_STATUS, "", ""}, &status->others);
    return ledger_ok(ledger, err);
}

bool status_is_current(const Status *status) {
    bool current = !status->guard_faults.len && !status->others.len;
    /* Without a mirror, nothing waits for a verdict on such a ref. */
    vec_each_ref (ref, &status->bypassed)
        current &= !ref->rejection && !status->mirrors.len;
    vec_each_ref (late, &status->late)
        current &= !late->error || late->fixed_by;
    vec_each_ref (mirror, &status->mirrors) {
        current &= mirror->state.condition == CONDITION_CURRENT;
        vec_each_ref (receiver, &mirror->state.receivers)
            current &= receiver->condition == CONDITION_CURRENT;
    }
    return current;
}
