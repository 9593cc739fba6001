/* Which jobs a repository has, and when each is due. A scan makes the list in a process of
 * its own, so it is all that the daemon's main process knows of a repository. */
#pragma once

#include "base/buf.h"
#include "jobs/job.h"
#include "status/guard.h"

typedef struct {
    Job job;
    Millis due;        /* 0 if it has nothing to do, and AT_ONCE if it has now */
    Millis not_before; /* a pause that the other side asked for */
    Millis every;      /* how often it looks though nothing is due; 0 if never */
    bool watchful;     /* whether that is to wait for something, rather than as a precaution */

    Condition condition;
    Millis behind_since;
    int64_t failures; /* in a row */
    int64_t refs_by_condition[CONDITION_FAILING];
} Task;

typedef VEC(Task) Tasks;

typedef struct {
    Tasks tasks;
    Millis poll, deadline; /* as this repository's config has them */
    const char *stamp;     /* changes with the config, and with each release and late verdict */
    int64_t last_retry;    /* changes with each `custody retry` */
    int64_t rejected_tips; /* how many refs moved without the hook, and stay back */
    GuardFaults guard_faults;
} JobList;

/* A job whose process ended without recording a result. */
typedef struct {
    Job job;
    const char *cause;
} LostJob;

typedef VEC(LostJob) LostJobs;

/* Confirms landings, judges the refs that moved without the hook, records the lost jobs as failed, and
 * makes the list. */
bool job_list_read(Arena *arena, const char *dir, const LostJobs *lost, const Log *log, JobList *list,
                   Error *err);

/* For the way from one process to another of the same program. */
void job_list_encode(Buf *out, const JobList *list);
bool job_list_decode(Arena *arena, Bytes data, JobList *list);
