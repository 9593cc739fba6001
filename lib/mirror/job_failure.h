/* Jobs that fail: what went wrong, since when, and when to try again. It is in the ledger, so a
 * restart forgets no pause that a remote asked for. Failures of SQL stick to the ledger. */
#pragma once

#include "config/daemon.h"
#include "ledger/sql.h"

typedef enum {
    JOB_MIRROR, /* brings one mirror up to date */
    JOB_NOTIFY, /* calls one receiver */
    JOB_FOLLOW, /* watches the clusters that read one mirror, and unpins */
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

/* "mirror github", "receiver flux of mirror github". */
const char *job_title(Arena *arena, Job job);

typedef struct {
    const char *message; /* NULL if the job is in no trouble */
    const char *advice;
    bool permanent;
    int64_t failures;   /* in a row */
    Millis since, time; /* of the first and the last */
    Millis retry_at;
    Millis not_before; /* asked for by the other side; only `custody retry` overrules it */
} JobFailure;

JobFailure job_failure_of(Arena *arena, Ledger *ledger, Job job);
/* Adds a failure, given its message, advice and permanence, and fills in the rest. */
void job_failure_add(Ledger *ledger, const DaemonConfig *config, Job job, Millis pause, JobFailure *trouble);
/* Tells whether there was trouble to end. */
bool job_failure_end(Ledger *ledger, Job job);

/* The pause after that many failures in a row: it doubles up to the longest, less up to half at
 * random, so that what failed together does not come back together. */
Millis backoff(const DaemonConfig *config, int64_t failures, bool permanent);

/* Records a `custody retry`. */
void retry_ask(Ledger *ledger, const char *who);
/* The time of the last one, or 0. */
Millis retry_last_asked(Ledger *ledger);
