/* The failures of the daemon's jobs, and each `custody retry`. They are in the ledger so that a restart
 * forgets no pause that a remote asked for. A failure of SQL sticks to the ledger: test with ledger_ok. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"

typedef enum {
    JOB_MIRROR, /* brings one mirror up to date */
    JOB_NOTIFY, /* calls one receiver */
    JOB_FOLLOW, /* watches the clusters that read one mirror, and unpins */
    JOB_CHARTS, /* fetches late charts, and judges their pushes again */
    JOB_ALERT,  /* tells the admin's webhook */
    JOB_STATUS, /* posts commit statuses */
} JobKind;

/* Indexed by JobKind, and NULL-terminated. */
extern const char *const job_names[];

/* One kind of work on one repository. The names are "" where the kind has none. */
typedef struct {
    JobKind kind;
    const char *mirror, *receiver;
} Job;

/* A run of failures. Its times are on the present clock, except for `since`. */
typedef struct {
    const char *message; /* NULL if the job's last run did not fail */
    const char *advice;
    bool permanent;
    int64_t failures;   /* in a row */
    Millis since, time; /* of the first and the last */
    Millis retry_at;
    Millis not_before; /* asked for by the other side; only `custody retry` overrules it */
} JobFailure;

JobFailure job_failure_of(Arena *arena, Ledger *ledger, Job job);
/* Records the job's new state. One with no message ends a run of failures. */
void job_result_add(Ledger *ledger, Job job, const JobFailure *failure);

/* A `custody retry`. */
typedef struct {
    int64_t row;       /* 0 if there has been none */
    int64_t last_push; /* the refusals up to this push are to be judged again */
} RetryRequest;

void retry_ask(Ledger *ledger, const char *who);
RetryRequest retry_last(Ledger *ledger);
