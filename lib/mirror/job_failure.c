#include "mirror/job_failure.h"

#include <sys/random.h>

/* A permanent failure starts where a passing one is after this many. */
enum { PERMANENT_HEAD_START = 6 };

/* Whatever a remote asks for, it does not stop deployments for longer. */
#define LONGEST_PAUSE HOURS(1)

const char *const job_names[] = {"mirror", "notify", "follow", "alert", "status", NULL};

const char *job_title(Arena *arena, Job job) {
    switch (job.kind) {
    case JOB_MIRROR:
        return str_format(arena, "mirror %s", job.mirror);
    case JOB_NOTIFY:
        return str_format(arena, "receiver %s of mirror %s", job.receiver, job.mirror);
    case JOB_FOLLOW:
        return str_format(arena, "hand-over for mirror %s", job.mirror);
    case JOB_ALERT:
        return "the alert webhook";
    default:
        return "Gitea's commit statuses";
    }
}

JobFailure job_failure_of(Arena *arena, Ledger *ledger, Job job) {
    Rows *row = sql_query(ledger,
                          "SELECT error, advice, permanent, failures, since, time, retry_at, not_before "
                          "FROM job_result WHERE job = ? AND mirror = ? AND receiver = ? ORDER BY id DESC",
                          "sss", job_names[job.kind], job.mirror, job.receiver);
    JobFailure trouble = {0};
    if (sql_next(row))
        trouble = (JobFailure){
            .message = sql_text(arena, row, 0),
            .advice = sql_text(arena, row, 1),
            .permanent = sql_int(row, 2) != 0,
            .failures = sql_int(row, 3),
            .since = sql_int(row, 4),
            .time = sql_int(row, 5),
            .retry_at = sql_int(row, 6),
            .not_before = sql_int(row, 7),
        };
    sql_close(row);
    if (trouble.message && retry_last_asked(ledger) > trouble.time)
        trouble.retry_at = trouble.not_before = 0;
    return trouble;
}

/* Only the counts and times of the result outlive the call. */
static JobFailure run_so_far(Ledger *ledger, Job job) {
    Arena *arena = arena_new(NULL, "trouble");
    JobFailure last = job_failure_of(arena, ledger, job);
    arena_free(arena);
    return (JobFailure){.failures = last.failures, .since = last.since};
}

static void add_result(Ledger *ledger, Job job, const JobFailure *trouble) {
    sql_run(ledger, "INSERT INTO job_result VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "isssssiiiii",
            trouble->time, job_names[job.kind], job.mirror, job.receiver, trouble->message, trouble->advice,
            (int64_t)trouble->permanent, trouble->failures, trouble->since, trouble->retry_at,
            trouble->not_before);
}

void job_failure_add(Ledger *ledger, const DaemonConfig *config, Job job, Millis pause, JobFailure *trouble) {
    JobFailure before = run_so_far(ledger, job);
    Millis now = clock_now();
    trouble->time = now;
    trouble->failures = before.failures + 1;
    trouble->since = before.failures > 0 ? before.since : now;
    trouble->not_before = pause <= 0 ? 0 : now + (pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE);
    trouble->retry_at = now + backoff(config, trouble->failures, trouble->permanent);
    if (trouble->retry_at < trouble->not_before)
        trouble->retry_at = trouble->not_before;
    add_result(ledger, job, trouble);
}

bool job_failure_end(Ledger *ledger, Job job) {
    if (run_so_far(ledger, job).failures == 0)
        return false;
    add_result(ledger, job, &(JobFailure){.time = clock_now()});
    return true;
}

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

void retry_ask(Ledger *ledger, const char *who) {
    sql_run(ledger, "INSERT INTO mirror_retry VALUES (NULL, ?, ?)", "is", clock_now(), who);
}

Millis retry_last_asked(Ledger *ledger) {
    return sql_value(ledger, "SELECT time FROM mirror_retry ORDER BY id DESC", "");
}
