#include "jobs/job.h"

#include <sys/random.h>

#include "base/attempt.h"

/* A permanent failure starts with the pause that a passing one has after this many. */
enum { PERMANENT_HEAD_START = 6 };

/* Whatever a remote asks for, it does not stop deployments for longer. */
#define LONGEST_PAUSE HOURS(1)

typedef struct {
    const char *dir;
    Job job;
    JobRun run;
    bool done;
} JobAttempt;

Millis backoff(const DaemonConfig *config, int64_t failures, bool permanent) {
    Millis pause = config->first_retry;
    int64_t doublings = failures - 1 + (permanent ? PERMANENT_HEAD_START : 0);
    for (; doublings > 0 && pause < config->longest_retry; doublings--)
        pause *= 2;
    if (pause > config->longest_retry)
        pause = config->longest_retry;
    uint32_t chance;
    if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) != sizeof chance)
        return pause;
    return pause - chance % (pause / 2 + 1);
}

void job_record_failure(const Workspace *workspace, Job job, Log log, const Failure *failure) {
    JobFailure before = job_failure_of(workspace->arena, workspace->ledger, job);
    Millis now = clock_now(),
           pause = failure->retry_after < LONGEST_PAUSE ? failure->retry_after : LONGEST_PAUSE;
    JobFailure state = {.message = failure->message,
                        .advice = failure->advice,
                        .permanent = failure->permanent,
                        .failures = before.failures + 1,
                        .since = before.failures > 0 ? before.since : now,
                        .time = now,
                        .not_before = pause > 0 ? now + pause : 0};
    state.retry_at = now + backoff(workspace->config->daemon, state.failures, state.permanent);
    if (state.retry_at < state.not_before)
        state.retry_at = state.not_before;
    job_result_add(workspace->ledger, job, &state);
    log.mirror = job.mirror;
    log.receiver = job.receiver;
    log_event(&log, failure->permanent ? LEVEL_ERROR : LEVEL_WARNING, "failed", "job", job_names[job.kind],
              "error", failure->message, "fix", failure->advice, "retry_in",
              duration_format(workspace->arena, state.retry_at - now), NULL);
}

static void work(void *context) {
    static bool (*const kinds[])(JobRun *) = {
        [JOB_MIRROR] = job_mirror, [JOB_NOTIFY] = job_notify, [JOB_FOLLOW] = job_follow,
        [JOB_CHARTS] = job_charts, [JOB_ALERT] = job_alert,   [JOB_STATUS] = job_status,
    };
    JobAttempt *attempt = context;
    JobRun *run = &attempt->run;
    run->workspace = workspace_open(run->arena, attempt->dir, &run->err);
    if (!run->workspace || !workspace_ledger(run->workspace, LEDGER_WRITE, &run->err))
        return;
    vec_each (mirror, &run->workspace->config->mirrors)
        if (str_eq(mirror->name, attempt->job.mirror))
            run->mirror = mirror;
    bool left_config = *attempt->job.mirror && !run->mirror;
    attempt->done = left_config || kinds[attempt->job.kind](run);
}

static JobResult conclude(JobAttempt *attempt) {
    JobRun *run = &attempt->run;
    Ledger *ledger = run->workspace ? run->workspace->ledger : NULL;
    if (ledger && !attempt->done) {
        if (!run->failure.message)
            run->failure.message = error_format(&run->err);
        ledger_rollback(ledger);
        job_record_failure(run->workspace, attempt->job, run->log, &run->failure);
    } else if (ledger && job_failure_of(run->arena, ledger, attempt->job).failures > 0) {
        job_result_add(ledger, attempt->job, &(JobFailure){.time = clock_now()});
        log_event(&run->log, LEVEL_INFO, "recovered", "job", job_names[attempt->job.kind], NULL);
    }
    if (!ledger || !ledger_ok(ledger, &run->err)) {
        log_event(&run->log, LEVEL_ERROR, "failed", "job", job_names[attempt->job.kind], "error",
                  error_format(&run->err), NULL);
        return JOB_UNRECORDED;
    }
    if (!attempt->done)
        return JOB_FAILED;
    return run->waiting ? JOB_WAITING : JOB_DONE;
}

JobResult job_run(const char *dir, Job job, bool afresh, TokenCache *tokens, Log log) {
    Arena *arena = arena_new(NULL, "mirror job");
    log.mirror = job.mirror;
    log.receiver = job.receiver;
    JobAttempt job_attempt = {
        .dir = dir,
        .job = job,
        .run = {.arena = arena,
                .receiver = job.receiver,
                .afresh = afresh,
                .tokens = tokens,
                .log = log,
                .err = error_in(arena)},
    };
    attempt(work, &job_attempt, &job_attempt.run.err);
    JobResult result = conclude(&job_attempt);
    arena_free(arena);
    return result;
}
