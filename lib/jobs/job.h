/* Jobs: the daemon's work that waits on the network. Each runs in a process of its own, writes to
 * the ledger before and after every step, and may be killed at any moment and run again. */
#pragma once

#include "jobs/log.h"
#include "mirror/state.h"
#include "remote/remote.h"

/* A time that has always passed. */
#define AT_ONCE ((Millis)1)

/* These are also the exit statuses of a job's process. */
typedef enum {
    JOB_DONE = 0,
    JOB_FAILED = 10,     /* and the ledger says why */
    JOB_WAITING = 11,    /* on a cluster or a forge: run it again soon */
    JOB_UNRECORDED = 12, /* the repository or its ledger could not be used; the log says why */
} JobResult;

/* With `afresh`, as at the daemon's start and after `custody retry`, the job keeps to no earlier refusal's
 * pause and to no earlier token. */
JobResult job_run(const char *dir, Job job, bool afresh, TokenCache *tokens, Log log);

/* Records and logs the failure of a job that could not do so itself. */
void job_record_failure(const Workspace *workspace, Job job, Log log, const Failure *failure);

/* The pause after that many failures in a row: it doubles up to the longest, less up to half at
 * random, so that what failed together does not come back together. */
Millis backoff(const DaemonConfig *config, int64_t failures, bool permanent);

/* What each kind of job is given. It fails by filling `failure`, or else `err`. */
typedef struct {
    Arena *arena;
    Workspace *workspace; /* with its ledger open for writing */
    const MirrorConfig *mirror;
    const char *receiver;
    bool afresh;
    TokenCache *tokens;
    Log log;
    bool waiting;
    Failure failure;
    Error err;
} JobRun;

bool job_mirror(JobRun *run);
bool job_notify(JobRun *run);
bool job_follow(JobRun *run);
bool job_charts(JobRun *run);
bool job_alert(JobRun *run);
bool job_status(JobRun *run);
