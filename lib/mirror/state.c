#include "mirror/state.h"

#include <fnmatch.h>

#include "base/url.h"

const char *const condition_names[] = {"current", "pending", "held", "refused", "diverged", "failing", NULL};

bool mirror_takes(const MirrorConfig *mirror, const char *ref) {
    if (!ref_is_branch_or_tag(ref))
        return false;
    bool restricted = false, included = false;
    vec_each (pattern, &mirror->refs) {
        const char *excluded = str_after(pattern, "!");
        if (excluded && fnmatch(excluded, ref, 0) == 0)
            return false;
        restricted |= !excluded;
        included |= !excluded && fnmatch(pattern, ref, 0) == 0;
    }
    return included || !restricted;
}

const char *short_id(Arena *arena, const char *id) {
    return id ? str_format(arena, "%.10s", id) : "nothing";
}

const char *landing_title(Arena *arena, const Landing *landing) {
    return str_format(arena, "%s of %s", landing->id ? short_id(arena, landing->id) : "the deletion",
                      landing->ref);
}

MirrorStep step_for(Arena *arena, const MirrorConfig *mirror, const Landing *landing, MirrorStepKind kind,
                    const char *remote_id) {
    return (MirrorStep){.mirror = mirror->name,
                        .place = url_identity(arena, mirror->url),
                        .ref = landing->ref,
                        .kind = kind,
                        .id = landing->id,
                        .remote_id = remote_id,
                        .push = landing->push,
                        .landed_at = landing->landed_at,
                        .deploys = landing_deploys(landing)};
}

/* A step speaks only for the tip and the URL that it was taken for. */
static Condition condition_of(const MirroredRef *ref, const char *place) {
    if (!str_eq(ref->last.place, place))
        return CONDITION_PENDING;
    if (!str_eq(ref->last.id, ref->tip.id))
        return ref->last.kind == STEP_DIVERGED ? CONDITION_DIVERGED : CONDITION_PENDING;
    switch (ref->last.kind) {
    case STEP_MIRRORED:
        return CONDITION_CURRENT;
    case STEP_HELD:
        return CONDITION_HELD;
    case STEP_DIVERGED:
        return CONDITION_DIVERGED;
    case STEP_REFUSED:
        return CONDITION_REFUSED;
    default:
        return CONDITION_PENDING;
    }
}

static Millis first_landing_after(Ledger *ledger, const MirroredRef *ref) {
    if (ref->condition == CONDITION_CURRENT || str_eq(ref->shown.id, ref->tip.id))
        return 0;
    Millis first = ref->shown.push ? ledger_next_landed_at(ledger, ref->tip.ref, ref->shown.push) : 0;
    return first ? first : ref->tip.landed_at;
}

/* Whether the mirror has, or may have, a value of the ref that we sent. */
static bool was_sent(Arena *arena, Ledger *ledger, const char *mirror, const MirroredRef *ref) {
    if (ref->shown.kind == STEP_MIRRORED && ref->shown.id)
        return true;
    if (ref->last.kind == STEP_NONE || ref->last.kind == STEP_MIRRORED)
        return false;
    MirrorSteps steps = steps_after(arena, ledger, mirror, ref->tip.ref, ref->shown.row);
    vec_each_ref (step, &steps)
        if (step->kind == STEP_SENDING)
            return true;
    return false;
}

static void add_ref(Arena *arena, const Workspace *workspace, MirrorState *state, const char *place,
                    MirroredRef ref) {
    Ledger *ledger = workspace->ledger;
    const char *mirror = state->config->name;
    ref.shown = ref.last;
    if (ref.last.kind != STEP_MIRRORED && ref.last.kind != STEP_NONE)
        ref.shown = step_last_shown(arena, ledger, mirror, ref.tip.ref);
    /* A deleted ref that we never sent is not ours to delete, and one that is gone is done with. */
    if (!ref.tip.id && !was_sent(arena, ledger, mirror, &ref))
        return;
    ref.condition = condition_of(&ref, place);
    /* Nor is a tag on a blob or a tree sent: it is no use to Flux. */
    if (ref.condition != CONDITION_CURRENT && ref_is_tag(ref.tip.ref) && ref.tip.id &&
        !repo_resolve(arena, workspace->repo, ref.tip.id, &(Error){.arena = arena}))
        return;
    ref.behind_since = first_landing_after(ledger, &ref);
    vec_push(arena, &state->refs, ref);
}

/* The mirror has been in the config since that was last written, and since the daemon first tried it. */
static Millis added_at(const Workspace *workspace, const MirrorConfig *mirror) {
    Millis tried = mirror_first_tried_at(workspace->ledger, mirror->name),
           written = workspace->config->changed_at;
    return tried && tried < written ? tried : written;
}

/* A mirror is not behind for the time before it was added. */
static void find_lag(const Workspace *workspace, MirrorState *state) {
    Millis added = 0;
    vec_each_ref (ref, &state->refs) {
        if (!ref->behind_since)
            continue;
        if (!added && ref->behind_since < workspace->config->changed_at)
            added = added_at(workspace, state->config);
        if (ref->behind_since < added)
            ref->behind_since = added;
        if (!state->behind_since || ref->behind_since < state->behind_since)
            state->behind_since = ref->behind_since;
    }
}

static int by_row(const void *a, const void *b) {
    int64_t left = ((const MirrorStep *)a)->row, right = ((const MirrorStep *)b)->row;
    return (left > right) - (left < right);
}

/* One call for each ref that a cluster follows, and one for all the others together: a first push
 * of a thousand tags is no reason for a thousand calls. Deleting a followed tag moves a cluster too. */
static MirrorSteps calls_owed(Arena *arena, const MirrorState *state, const Map *last_steps,
                              int64_t notified) {
    MirrorSteps calls = {0};
    const MirrorStep *other = NULL;
    const char *place = url_identity(arena, state->config->url);
    vec_each_ref (ref, &state->refs) {
        const MirrorStep *shown = &ref->shown;
        if (shown->kind != STEP_MIRRORED || !shown->id || shown->row <= notified ||
            ref->last.kind == STEP_DIVERGED || !str_eq(shown->place, place))
            continue;
        if (shown->deploys)
            vec_push(arena, &calls, *shown);
        else if (!other || shown->row > other->row)
            other = shown;
    }
    vec_each (entry, last_steps) {
        const MirrorStep *last = entry.value;
        if (last->kind == STEP_MIRRORED && !last->id && last->deploys && last->row > notified &&
            str_eq(last->place, place) && (!other || last->row > other->row))
            other = last;
    }
    vec_sort(&calls, by_row);
    if (other && (calls.len == 0 || other->row > calls.items[calls.len - 1].row))
        vec_push(arena, &calls, *other);
    return calls;
}

static void add_receiver(Arena *arena, Ledger *ledger, MirrorState *state, const Map *last_steps,
                         const ReceiverConfig *config) {
    const char *mirror = state->config->name;
    Notification last = notification_last(ledger, mirror, config->name);
    ReceiverState receiver = {
        .config = config, .notified_at = last.time, .owed = calls_owed(arena, state, last_steps, last.step)};
    if (receiver.owed.len > 0) {
        receiver.failure = job_failure_of(arena, ledger, (Job){JOB_NOTIFY, mirror, config->name});
        receiver.condition = receiver.failure.message ? CONDITION_FAILING : CONDITION_PENDING;
    }
    vec_push(arena, &state->receivers, receiver);
}

Condition mirror_condition(const MirrorState *state) {
    Condition worst = state->failure.message ? CONDITION_FAILING : CONDITION_CURRENT;
    vec_each_ref (ref, &state->refs)
        worst = ref->condition > worst ? ref->condition : worst;
    return worst;
}

static MirrorState read_state(Arena *arena, const Workspace *workspace, const MirrorConfig *mirror,
                              const Landings *tips) {
    Ledger *ledger = workspace->ledger;
    MirrorState state = {.config = mirror};
    Map last_steps = steps_last(arena, ledger, mirror->name);
    const char *place = url_identity(arena, mirror->url);
    vec_each (tip, tips) {
        const MirrorStep *last = map_get(&last_steps, tip.ref);
        if (mirror_takes(mirror, tip.ref))
            add_ref(arena, workspace, &state, place,
                    (MirroredRef){.tip = tip, .last = last ? *last : (MirrorStep){0}});
    }
    find_lag(workspace, &state);
    state.failure = job_failure_of(arena, ledger, (Job){JOB_MIRROR, mirror->name, ""});
    state.condition = mirror_condition(&state);
    vec_each_ref (receiver, &mirror->receivers)
        add_receiver(arena, ledger, &state, &last_steps, receiver);
    return state;
}

bool mirror_state(Arena *arena, const Workspace *workspace, const MirrorConfig *mirror, MirrorState *state,
                  Error *err) {
    Landings tips;
    if (!ledger_tips(arena, workspace->ledger, &tips, err))
        return false;
    *state = read_state(arena, workspace, mirror, &tips);
    return ledger_ok(workspace->ledger, err);
}

bool mirror_states(Arena *arena, const Workspace *workspace, MirrorStates *states, Error *err) {
    Landings tips;
    *states = (MirrorStates){0};
    if (!ledger_tips(arena, workspace->ledger, &tips, err))
        return false;
    vec_each (mirror, &workspace->config->mirrors)
        vec_push(arena, states, read_state(arena, workspace, mirror, &tips));
    return ledger_ok(workspace->ledger, err);
}
