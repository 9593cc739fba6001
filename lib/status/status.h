/* All that `custody status` shows, from the ledger alone. */
#pragma once

#include "base/json.h"
#include "handover/handover.h"
#include "ledger/late_verdicts.h"
#include "mirror/bypassed.h"
#include "status/guard.h"
#include "status/problem.h"

/* How far one push has got by way of one mirror. A time is 0 until that has happened. */
typedef struct {
    Landing landing;
    Millis mirrored_at;
    Millis notified_at; /* when the last of the receivers was */
    Rollouts rollouts;  /* in each cluster that can be asked */
} PushProgress;

typedef struct {
    MirrorState state;
    MirrorProblems problems;
    VEC(PushProgress) commits; /* newest first */
    Pins pins;
} MirrorStatus;

typedef struct {
    const char *repository;
    bool daemon_running;
    GuardFaults guard_faults;
    BypassedRefs bypassed;
    LatePushes late;
    MirrorProblems others; /* of the jobs that are neither a mirror nor a receiver */
    VEC(MirrorStatus) mirrors;
} Status;

/* `commits` is how many of the last pushes to deploy refs to follow. The ledger must be open. */
bool status_read(Arena *arena, Workspace *workspace, size_t commits, Status *status, Error *err);

/* Whether every mirror and receiver is up to date, and nothing else is wrong. */
bool status_is_current(const Status *status);

/* One line on a push whose chart came late, and on its second verdict. */
const char *late_summary(Arena *arena, const LatePush *late);

void status_text(Buf *out, const Status *status);
json_t *status_json(Arena *arena, const Status *status);
