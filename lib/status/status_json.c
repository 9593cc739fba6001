#include "base/json.h"
#include "status/status.h"

static json_t *json_time(Arena *arena, Millis time) {
    return json_text(time ? time_format(arena, time) : NULL);
}

static json_t *json_lag(Millis since) {
    Millis lag = since ? clock_now() - since : 0;
    return json_integer(lag > 0 ? lag / 1000 : 0);
}

static json_t *json_failure(Arena *arena, const JobFailure *failure) {
    if (!failure->message)
        return json_null();
    return json_pack("{so so sb sI so so}", "message", json_text(failure->message), "fix",
                     json_text(failure->advice), "permanent", failure->permanent, "failures",
                     (json_int_t)failure->failures, "since", json_time(arena, failure->since), "retry_at",
                     json_time(arena, failure->retry_at));
}

static json_t *json_ref(Arena *arena, const MirroredRef *ref) {
    MirrorStep stop = ref->condition >= CONDITION_HELD ? ref->last : (MirrorStep){0};
    return json_pack("{so ss so so so so so}", "ref", json_text(ref->tip.ref), "state",
                     condition_names[ref->condition], "server", json_text(ref->tip.id), "mirror",
                     json_text(stop.remote_id ? stop.remote_id : ref->shown.id), "reason",
                     json_text(stop.reason), "fix", json_text(stop.advice), "until",
                     json_time(arena, stop.until));
}

static json_t *json_receiver(Arena *arena, const ReceiverState *receiver) {
    return json_pack("{so ss so so so}", "name", json_text(receiver->config->name), "state",
                     condition_names[receiver->condition], "lag_seconds",
                     json_lag(receiver->owed.len > 0 ? receiver->owed.items[0].time : 0), "notified",
                     json_time(arena, receiver->notified_at), "error",
                     json_failure(arena, &receiver->failure));
}

static json_t *json_progress(Arena *arena, const PushProgress *progress) {
    json_t *clusters = json_array();
    vec_each_ref (rollout, &progress->rollouts)
        json_array_append_new(clusters, json_pack("{so ss so so}", "cluster", json_text(rollout->cluster),
                                                  "state", rollout_state_names[rollout->state], "time",
                                                  json_time(arena, rollout->time), "message",
                                                  json_text(rollout->message)));
    return json_pack("{so so so so so so so}", "commit", json_text(progress->landing.id), "ref",
                     json_text(progress->landing.ref), "pusher", json_text(progress->landing.pusher),
                     "pushed", json_time(arena, progress->landing.landed_at), "mirrored",
                     json_time(arena, progress->mirrored_at), "notified",
                     json_time(arena, progress->notified_at), "applied", clusters);
}

static json_t *json_pin(Arena *arena, const Pin *pin) {
    return json_pack("{so so so so}", "object", json_text(identity_format(arena, pin->id)), "cluster",
                     json_text(pin->cluster), "since", json_time(arena, pin->since), "waits_for",
                     json_text(pin->waits_for));
}

static json_t *json_mirror(Arena *arena, const MirrorStatus *mirror) {
    const MirrorState *state = &mirror->state;
    json_t *refs = json_array(), *receivers = json_array(), *commits = json_array(), *pins = json_array();
    vec_each_ref (ref, &state->refs)
        json_array_append_new(refs, json_ref(arena, ref));
    vec_each_ref (receiver, &state->receivers)
        json_array_append_new(receivers, json_receiver(arena, receiver));
    vec_each_ref (progress, &mirror->commits)
        json_array_append_new(commits, json_progress(arena, progress));
    vec_each_ref (pin, &mirror->pins)
        json_array_append_new(pins, json_pin(arena, pin));
    return json_pack("{so ss so so so so so so}", "name", json_text(state->config->name), "state",
                     condition_names[state->condition], "lag_seconds", json_lag(state->behind_since), "error",
                     json_failure(arena, &state->failure), "refs", refs, "receivers", receivers, "commits",
                     commits, "pins", pins);
}

static json_t *json_late(Arena *arena, const LatePushes *all) {
    json_t *list = json_array();
    vec_each_ref (late, all)
        json_array_append_new(list,
                              json_pack("{sI so so so so so sb}", "push", (json_int_t)late->push, "ref",
                                        json_text(late->ref), "commit", json_text(late->id), "judged",
                                        json_time(arena, late->judged_at), "error", json_text(late->error),
                                        "missing", json_text(late->missing), "fixed", late->fixed_by != 0));
    return list;
}

json_t *status_json(Arena *arena, const Status *status) {
    json_t *bypassed = json_array(), *others = json_array(), *mirrors = json_array();
    vec_each_ref (ref, &status->bypassed)
        json_array_append_new(bypassed,
                              json_pack("{so so ss so}", "ref", json_text(ref->ref), "commit",
                                        json_text(ref->id), "state", ref->rejection ? "rejected" : "unjudged",
                                        "reason", json_text(ref->reason)));
    vec_each_ref (problem, &status->others)
        json_array_append_new(others,
                              json_pack("{so so so}", "summary", json_text(problem->summary), "message",
                                        json_text(problem->reason), "fix", json_text(problem->advice)));
    vec_each_ref (mirror, &status->mirrors)
        json_array_append_new(mirrors, json_mirror(arena, mirror));
    json_t *guard = json_array();
    vec_each (fault, &status->guard_faults)
        json_array_append_new(
            guard, json_pack("{so so}", "message", json_text(fault.message), "fix", json_text(fault.fix)));
    return json_pack("{so sb sb so so so so so}", "repository", json_text(status->repository),
                     "daemon_running", status->daemon_running, "up_to_date", status_is_current(status),
                     "guard_faults", guard, "bypassed", bypassed, "other_errors", others, "late",
                     json_late(arena, &status->late), "mirrors", mirrors);
}
