/* Barriers: how far one queue may go to a mirror now.
 *
 * This is the daemon's use of timeline/timeline.h. The past is what the mirrors have shown
 * (mirror/shown.h), and the queue what waits (mirror/queue.h). A state is the values of all deploy refs
 * together, so a protection on one branch or repository is ordered before a push to another that relies on
 * it. Nothing here writes, or uses the network. */
#pragma once

#include "mirror/state.h"

/* Asks the clusters whether they have the protection for the objects of `at_risk`.
 * The mirror's commit `shown` brings it, and stands for `ref`. */
typedef bool (*ProtectionProbe)(void *context, const char *ref, const char *shown, const Changes *at_risk);

typedef struct {
    Workspace *workspace;
    const MirrorState *state;
    MirroredRefs refs;     /* one deploy branch, or the deploy tags that wait */
    bool presume;          /* see queue_of_branch */
    ProtectionProbe probe; /* may be NULL */
    void *context;
} BarrierInput;

typedef struct BarrierSearch BarrierSearch;

typedef struct {
    MirrorSteps sends;     /* a STEP_SENDING for each ref that may move, with no remote_id */
    const Landing *newest; /* the last push that they bring; NULL if they bring none */
    bool stands_alone;     /* whether those pushes are safe whatever else goes with them */
    bool seen_protected;   /* whether they may go only by the word of the probe */
    const Landing *held;   /* the oldest push that may not go; NULL if all may */
    Millis until;          /* when time alone may free it; 0 if it never will */
    const char *reason, *advice;
    BarrierSearch *search;
} Barrier;

bool barrier_find(Arena *arena, const BarrierInput *input, Barrier *barrier, Error *err);

/* A phrase for each object that sending the queue up to the landing puts at risk now:
 * "HelmRelease/a/b in home would be deleted". If that cannot be worked out, one phrase says why. It
 * searches for no stop, so it works even where barrier_find fails. */
Strings barrier_risks(Arena *arena, const BarrierInput *input, const Landing *landing);

/* Visits the plan to `newest` from each state that a cluster may be running, newest first. It ends at a
 * state that someone released, who thereby took on the risk of coming from any before it. */
bool barrier_each_plan(const Barrier *barrier, bool (*visit)(void *context, const Plan *plan, Error *err),
                       void *context, Error *err);

#define RELEASE_ADVICE                                                                                       \
    "to send it now, run `custody release` on the server or push any commit with -o custody.release"
#define LATE_ADVICE "push a fix or a revert, or grant an allowance with `custody allow`"
