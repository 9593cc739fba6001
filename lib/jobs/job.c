#include "jobs/job.h"

#include "base/attempt.h"

typedef struct {
    const char *dir;
    Job job;
    JobRun run;
    bool done;
} Attempt;

void job_record_failure(const Workspace *workspace, Job job, Log log, const Failure *failure) {
    JobFailure trouble = {
        .message = failure->message, .advice = failure->advice, .permanent = failure->permanent};
    job_failure_add(workspace->ledger, workspace->config->daemon, job, failure->retry_after, &trouble);
    log.mirror = job.mirror;
    log.receiver = job.receiver;
    log_event(&log, failure->permanent ? LEVEL_ERROR : LEVEL_WARNING, "failed", "job", job_names[job.kind],
              "error", failure->message, "fix", failure->advice, "retry_in",
              duration_format(workspace->arena, trouble.retry_at - trouble.time), NULL);
}

static void work(void *context) {
    static bool (*const kinds[])(JobRun *) = {
        [JOB_MIRROR] = job_mirror, [JOB_NOTIFY] = job_notify, [JOB_FOLLOW] = job_follow,
        [JOB_ALERT] = job_alert,   [JOB_STATUS] = job_status,
    };
    Attempt *attempt = context;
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

static JobResult conclude(Attempt *attempt) {
    JobRun *run = &attempt->run;
    Ledger *ledger = run->workspace ? run->workspace->ledger : NULL;
    if (ledger && !attempt->done) {
        if (!run->failure.message)
            run->failure.message = error_format(&run->err);
        sql_rollback(ledger);
        job_record_failure(run->workspace, attempt->job, run->log, &run->failure);
    } else if (ledger && job_failure_end(ledger, attempt->job)) {
        log_event(&run->log, LEVEL_INFO, "recovered", "job", job_names[attempt->job.kind], NULL);
    }
    if (!ledger || !sql_ok(ledger, &run->err)) {
        log_event(&run->log, LEVEL_ERROR, "failed", "job", job_names[attempt->job.kind], "error",
                  error_format(&run->err), NULL);
        return JOB_UNRECORDED;
    }
    if (!attempt->done)
        return JOB_FAILED;
    return run->waiting ? JOB_WAITING : JOB_DONE;
}

JobResult job_run(const char *dir, Job job, TokenCache *tokens, Log log) {
    Arena *arena = arena_new(NULL, "mirror job");
    log.mirror = job.mirror;
    log.receiver = job.receiver;
    Attempt job_attempt = {
        .dir = dir,
        .job = job,
        .run =
            {.arena = arena, .receiver = job.receiver, .tokens = tokens, .log = log, .err = error_in(arena)},
    };
    attempt(work, &job_attempt, &job_attempt.run.err);
    JobResult result = conclude(&job_attempt);
    arena_free(arena);
    return result;
}
