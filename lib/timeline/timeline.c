#include "timeline/timeline.h"

static const QueuedPush *push_at(const Timeline *timeline, int position) {
    return &timeline->queue.items[position - 1];
}

static Millis counts_until(const Timeline *timeline, int position) {
    return timeline->past.items[-position - 1].time + timeline->settle;
}

TimelinePositions timeline_running(const Timeline *timeline) {
    TimelinePositions running = {0};
    vec_push(timeline->arena, &running, 0);
    vec_each (change, &timeline->past) {
        int position = -(int)change_index - 1;
        if (!change.only_edits && counts_until(timeline, position) > timeline->now)
            vec_push(timeline->arena, &running, position);
    }
    return running;
}

bool timeline_stands_alone(const Timeline *timeline, int to) {
    for (int at = 1; at <= to; at++)
        if (push_at(timeline, at)->effect != EFFECT_STANDS_ALONE)
            return false;
    return true;
}

static const Map *losses_of(Timeline *timeline, int from, int to) {
    const char *key = str_format(timeline->arena, "%d %d", from, to);
    if (!map_has(&timeline->jumps_, key))
        map_put(timeline->arena, &timeline->jumps_, key, timeline->losses(timeline->context, from, to));
    return map_get(&timeline->jumps_, key);
}

static void note_accepted(Timeline *timeline, const char *losses, int position) {
    Strings keys = str_empty(losses) ? (Strings){0} : str_split(timeline->arena, losses, '\n');
    vec_each (key, &keys)
        map_add(timeline->arena, &timeline->accepted_, key,
                arena_copy(timeline->arena, &position, sizeof position));
}

/* Leaves out what a push up to `to` is on record as having been accepted to lose. */
static Map without_recorded(Timeline *timeline, const Map *lost, int to) {
    if (!timeline->has_accepted_) {
        vec_each (losses, &timeline->accepted_elsewhere)
            note_accepted(timeline, losses, 0);
        vec_each (push, &timeline->queue)
            note_accepted(timeline, push.losses, (int)push_index + 1);
        timeline->has_accepted_ = true;
    }
    Map left = {0};
    vec_each (entry, lost) {
        const int *first = map_get(&timeline->accepted_, entry.key);
        if (!first || *first > to)
            map_put(timeline->arena, &left, entry.key, entry.value);
    }
    return left;
}

/* Leaves out what another jump loses. That is planned only if something is left to excuse. */
static void excuse_jump(Timeline *timeline, Map *left, int from, int to) {
    const Map *excused = left->len > 0 ? losses_of(timeline, from, to) : NULL;
    if (!excused || excused->len == 0)
        return;
    Map rest = {0};
    vec_each (entry, left)
        if (!map_has(excused, entry.key))
            map_put(timeline->arena, &rest, entry.key, entry.value);
    *left = rest;
}

Map timeline_jump(Timeline *timeline, int from, int to) {
    Map left = {0};
    if (from == 0 && to == 1 && timeline->first_was_judged_from_now)
        return left;
    const Map *lost = losses_of(timeline, from, to);
    if (!lost) {
        map_put(timeline->arena, &left, TIMELINE_UNKNOWN, NULL);
        return left;
    }
    left = without_recorded(timeline, lost, to);
    for (int at = to; at > 0 && left.len > 0; at--) {
        if (!push_at(timeline, at)->losses)
            excuse_jump(timeline, &left, at - 1, at);
        if (push_at(timeline, at)->released)
            excuse_jump(timeline, &left, from, at);
    }
    if (from < 0)
        excuse_jump(timeline, &left, from, 0);
    return left;
}

TimelineHazard timeline_hazard(Timeline *timeline, int to) {
    TimelineHazard hazard = {0};
    if (push_at(timeline, to)->released || timeline_stands_alone(timeline, to))
        return hazard;
    TimelinePositions running = timeline_running(timeline);
    vec_each (from, &running) {
        Map lost = timeline_jump(timeline, from, to);
        if (lost.len == 0)
            continue;
        if (hazard.at_risk.len == 0)
            hazard.from = from;
        if (from < 0 && counts_until(timeline, from) > hazard.until)
            hazard.until = counts_until(timeline, from);
        vec_each (entry, &lost)
            map_add(timeline->arena, &hazard.at_risk, entry.key, entry.value);
    }
    return hazard;
}

static bool is_safe(const Timeline *timeline, int at, const TimelineHazard *hazard) {
    return hazard->at_risk.len == 0 ||
           (hazard->from < 0 && !map_has(&hazard->at_risk, TIMELINE_UNKNOWN) && timeline->is_outdated &&
            timeline->is_outdated(timeline->context, at, hazard));
}

/* Whether the position lies inside a run of edits, and so is as unsafe as the one after it. The push
 * that starts the run is always tried, as it may be the protection. */
static bool is_like_next(const Timeline *timeline, int at) {
    return effect_only_edits(push_at(timeline, at + 1)->effect) &&
           effect_only_edits(push_at(timeline, at)->effect) && !push_at(timeline, at)->released &&
           !timeline_stands_alone(timeline, at);
}

TimelineStop timeline_find_stop(Timeline *timeline) {
    TimelineStop stop = {0};
    bool next_is_unsafe = false;
    for (int at = (int)timeline->queue.len; at > 0; at--) {
        bool unsafe = next_is_unsafe && is_like_next(timeline, at);
        bool is_stop = push_at(timeline, at)->is_stop;
        if (is_stop && !unsafe) {
            TimelineHazard hazard = timeline_hazard(timeline, at);
            unsafe = !is_safe(timeline, at, &hazard);
            if (unsafe) {
                stop.hazard = hazard;
            } else if (!timeline->may_stop || timeline->may_stop(timeline->context, at)) {
                stop.send = at;
                break;
            }
        }
        if (is_stop && unsafe)
            stop.held = at;
        next_is_unsafe = unsafe;
    }
    return stop;
}
