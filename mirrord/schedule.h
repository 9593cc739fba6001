/* The schedule: starting the scans and jobs that are due, and taking note when they end.
 *
 * A scan is a child process that reads a repository and answers with its job list. Each job of the list
 * has a slot. A repository runs one scan at a time, and a slot one process. A slot that ran waits for the
 * next scan to say whether it has more to do, so a burst of pushes becomes one job. */
#pragma once

#include "mirrord/served.h"

#define NEVER INT64_MAX

enum { DURATION_BUCKETS = 6 };

/* The upper bounds of the buckets of JobCounts. */
extern const Millis duration_bounds[DURATION_BUCKETS];

typedef struct {
    int64_t done, failed;
    int64_t within[DURATION_BUCKETS];
    Millis total_time;
} JobCounts;

typedef struct {
    const DaemonConfig *config;
    bool once; /* do what is due, and wait for nothing */
    VEC(ServedRepo *) served;
    bool list_is_stale; /* `served` has to be made again before more can be done */
    size_t unguarded;   /* listed repositories that were never installed */
    Child installer;    /* installs those, under daemon.guard_new */
    Millis next_comparison;
    JobCounts counts[JOB_STATUS + 1];
} Schedule;

/* Polls, kills what is past its deadline and starts what is due. Returns the monotonic time at
 * which to call it again if nothing happens before. */
Millis schedule_advance(Schedule *schedule);

/* Takes note of every child that has ended. */
void schedule_reap(Schedule *schedule);

/* Returns the number of running scans and jobs. */
size_t schedule_running(const Schedule *schedule);
