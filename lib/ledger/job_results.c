#include "ledger/job_results.h"

#include "ledger/sql.h"

const char *const job_names[] = {"mirror", "notify", "follow", "charts", "alert", "status", NULL};

static JobFailure read_failure(Arena *arena, Rows *row) {
    Moment at = sql_moment(row, 0);
    Millis time = moment_time(at, clock_moment()), retry_at = sql_int(row, 8), not_before = sql_int(row, 9);
    bool retried = sql_int(row, 10) != 0;
    return (JobFailure){
        .message = sql_text(arena, row, 3),
        .advice = sql_text(arena, row, 4),
        .permanent = sql_int(row, 5) != 0,
        .failures = sql_int(row, 6),
        .since = sql_int(row, 7),
        .time = time,
        .retry_at = retry_at && !retried ? retry_at - at.time + time : 0,
        .not_before = not_before && !retried ? not_before - at.time + time : 0,
    };
}

JobFailure job_failure_of(Arena *arena, Ledger *ledger, Job job) {
    Rows *row =
        sql_query(ledger,
                  "SELECT time, boot, booted_at, error, advice, permanent, failures, since, retry_at, "
                  "not_before, id <= (SELECT last_result FROM mirror_retry ORDER BY id DESC) "
                  "FROM job_result WHERE job = ? AND mirror = ? AND receiver = ? ORDER BY id DESC",
                  "sss", job_names[job.kind], job.mirror, job.receiver);
    JobFailure failure = sql_next(row) ? read_failure(arena, row) : (JobFailure){0};
    sql_close(row);
    return failure;
}

void job_result_add(Ledger *ledger, Job job, const JobFailure *failure) {
    Moment now = clock_moment();
    sql_run(ledger,
            "INSERT INTO job_result (time, boot, booted_at, job, mirror, receiver, error, advice, permanent, "
            "failures, since, retry_at, not_before) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            "iiisssssiiiii", failure->time, now.boot, now.booted_at, job_names[job.kind], job.mirror,
            job.receiver, failure->message, failure->advice, (int64_t)failure->permanent, failure->failures,
            failure->since, failure->retry_at, failure->not_before);
}

void retry_ask(Ledger *ledger, const char *who) {
    sql_run(ledger,
            "INSERT INTO mirror_retry (time, asked_by, last_push, last_result) VALUES (?, ?, "
            "(SELECT coalesce(max(id), 0) FROM push), (SELECT coalesce(max(id), 0) FROM job_result))",
            "is", clock_now(), who);
}

RetryRequest retry_last(Ledger *ledger) {
    RetryRequest last = {0};
    for (Rows *row = sql_query(ledger, "SELECT id, last_push FROM mirror_retry ORDER BY id DESC LIMIT 1", "");
         sql_next(row);)
        last = (RetryRequest){sql_int(row, 0), sql_int(row, 1)};
    return last;
}
