/* The timeline: which states a cluster may still be running, and what a jump from one of them loses.
 *
 * Each push is judged against the one before it, but a reconciler fetches only tips and may skip some.
 * If one push protects a claim and the next moves it, each is safe, and the jump over both is not.
 *
 * States have positions on one axis. 0 is what clusters can fetch now. The negative ones are what they
 * could fetch earlier, and each counts until what replaced it is `settle` old. The positive ones are the
 * queue: the push that the hook is judging, or those that wait for a mirror.
 *
 *        -2          -1         0    |    1        2
 *     (settled)     base     protect |   move     edit
 *
 * One rule decides for the hook and the daemon alike: a position may be reached if, from every state
 * that may still be running, the jump there loses nothing but
 *   - what the jump to 0 loses already,
 *   - what a queued push up to there was accepted to lose, and
 *   - what the jump to a released push up to there loses.
 *
 * The caller says what any jump loses. This file knows no git, ledger, clock or reconciler. */
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "model/verdict.h"

/* The change from position -n to the next newer one, where it is the nth of Timeline.past. */
typedef struct {
    Millis time;
    bool only_edits; /* then the older state is as safe as the newer one, and is passed over */
} PastChange;

/* The push that leads to position n, where it is the nth of Timeline.queue. */
typedef struct {
    PushEffect effect;
    /* The keys of what it was accepted to lose, a line each. NULL stands for all that its step loses. */
    const char *losses;
    bool released;
    bool is_stop; /* whether clusters may be shown it at all */
} QueuedPush;

/* What stands in the way of one position. */
typedef struct {
    Map at_risk;  /* as Timeline.losses gives it; empty if the position is safe */
    int from;     /* the newest state from which it is unsafe */
    Millis until; /* when the last such state before 0 stops counting; 0 if there is none */
} TimelineHazard;

typedef struct {
    Arena *arena;
    Millis now, settle;
    VEC(PastChange) past;           /* newest first */
    VEC(QueuedPush) queue;          /* oldest first */
    bool first_was_judged_from_now; /* so the jump from 0 to 1 is that push, and needs no plan */
    Strings accepted_elsewhere;     /* as QueuedPush.losses, of pushes to other refs since the queue began */

    void *context;
    /* Returns what the jump loses, as phrases by the objects' keys; NULL if a state cannot be read. It is
     * asked once for each jump. */
    const Map *(*losses)(void *context, int from, int to);
    /* Both may be NULL. The first has the last word on a safe stop. The second may overrule a hazard that
     * only time would end, having seen that no cluster runs those states. */
    bool (*may_stop)(void *context, int at);
    bool (*is_outdated)(void *context, int at, const TimelineHazard *hazard);

    Map jumps_, accepted_;
    bool has_accepted_;
} Timeline;

/* The key under which a jump from a state that cannot be read is at risk. It has no phrase. */
#define TIMELINE_UNKNOWN "?"

typedef VEC(int) TimelinePositions;

/* The states that may still be running, newest first, and so starting with 0. Of several that differ only
 * by edits it gives the newest, which is why a burst of pushes costs no more than one. */
TimelinePositions timeline_running(const Timeline *timeline);

/* Whether no push up to the position can rely on a protection, so that the past does not matter. */
bool timeline_stands_alone(const Timeline *timeline, int to);

/* What the jump loses against the rule. `from` may be older than the timeline's past. */
Map timeline_jump(Timeline *timeline, int from, int to);

TimelineHazard timeline_hazard(Timeline *timeline, int to);

typedef struct {
    int send;              /* the newest stop that is safe; 0 if there is none */
    int held;              /* the oldest stop after it that is unsafe; 0 if there is none */
    TimelineHazard hazard; /* of `held` */
} TimelineStop;

/* Searches from the end of the queue, so that a burst goes out as one push and a revert ends a hold. */
TimelineStop timeline_find_stop(Timeline *timeline);
