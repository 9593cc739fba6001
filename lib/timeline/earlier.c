#include "timeline/earlier.h"

#include "timeline/effect.h"
#include "timeline/last_run.h"
#include "timeline/planning.h"
#include "timeline/stall.h"
#include "timeline/timeline.h"
#include "workspace/tenancy.h"

/* The state of age n has the position -n, and the push has 1. If other refs of the same push count as moved
 * already, the state before they moved comes between, at -1. */
typedef struct {
    Arena *arena;
    DeployHistory *history;
    DeployHistory *before_other_refs; /* NULL if the push moves no other ref first */
    CheckInput *input;
    Timeline timeline;
    Map plans;               /* to the push's fleet, by the position that they start from */
    VEC(EarlierPlan) stalls; /* found so far */
} PushTimeline;

static int position_of(const PushTimeline *push, size_t age) {
    return age == 0 ? 0 : -(int)age - (push->before_other_refs != NULL);
}

static size_t age_at(const PushTimeline *push, int position) {
    return position == 0 ? 0 : (size_t)-position - (push->before_other_refs != NULL);
}

static const Plan *plan_of_jump(PushTimeline *push, int from, int to) {
    const Plan *live = push->input->plan;
    size_t age = age_at(push, from);
    DeployHistory *history = from < 0 && age == 0 ? push->before_other_refs : push->history;
    if (to == 0)
        return plan_from_state(history, age, live->before);
    const char *key = str_format(push->arena, "%d", from);
    if (!map_has(&push->plans, key))
        map_put(push->arena, &push->plans, key, plan_from_state(history, age, live->after));
    return map_get(&push->plans, key);
}

static const Map *losses_of_jump(void *context, int from, int to) {
    PushTimeline *push = context;
    Changes lost =
        changes_losing(push->arena, from == 0 ? push->input->plan : plan_of_jump(push, from, to), NULL);
    Map losses = losses_of_changes(push->arena, &lost);
    return arena_copy(push->arena, &losses, sizeof losses);
}

/* The commit that the push which ended the state replaced, on whichever ref and repository. */
static const char *replaced_commit(const DeployedState *state) {
    const Ref *other = refs_find(&state->ref_context.moved, state->ended_by);
    const char *replaced = other                                                    ? other->id
                           : str_eq(state->ended_by, state->ref_context.pushed_ref) ? state->id
                                                                                    : NULL;
    return str_or(replaced, state_commit(state));
}

/* It has no plan if the jump from there loses nothing. */
static EarlierPlan earlier_plan(PushTimeline *push, int from) {
    Map lost = timeline_jump(&push->timeline, from, 1);
    if (lost.len == 0)
        return (EarlierPlan){0};
    size_t age = age_at(push, from);
    const DeployedState *state = history_state(push->history, age);
    EarlierPlan earlier = {.plan = plan_of_jump(push, from, 1)};
    earlier.lost = changes_losing(push->arena, earlier.plan, &lost);
    if (age > 0) {
        earlier.commit = replaced_commit(state);
        earlier.replaced_at = state->ended_at;
    } else {
        const RefContext *ref_context = &state->ref_context;
        const char *other =
            repo_ref(push->arena, ref_context->workspace->repo, ref_context->moved.items[0].name);
        earlier.commit = str_or(other, str_or(state_commit(state), "the state before this push"));
        earlier.replaced_at = push->input->now;
    }
    return earlier;
}

static void read_past(PushTimeline *push) {
    Timeline *timeline = &push->timeline;
    const DeployedState *state = history_state(push->history, 0);
    if (state->ref_context.moved.len > 0 && timeline->settle > 0) {
        RefContext unmoved = state->ref_context;
        unmoved.moved = (Refs){0};
        unmoved.fleets = (Map){0};
        push->before_other_refs = history_of(&unmoved, state->id);
        vec_push(push->arena, &timeline->past, (PastChange){.time = timeline->now});
    }
    for (size_t age = 1; (state = history_state_since(push->history, age, timeline->now - timeline->settle));
         age++)
        vec_push(push->arena, &timeline->past, (PastChange){state->ended_at, state->ended_by_edit});
}

/* The stall was last seen in the state of age `seen`, and the owner last ran in that of age `ran`. */
static void add_stall(PushTimeline *push, size_t seen, size_t ran, Stall stall) {
    EarlierPlan earlier = earlier_plan(push, position_of(push, ran));
    earlier.stall = stall;
    earlier.stall.over = seen > 0;
    earlier.replaced_at = history_state(push->history, seen)->ended_at;
    if (earlier.plan)
        vec_push(push->arena, &push->stalls, earlier);
}

/* A stalled owner's objects are as it last applied them. The planner sees to one that is dormant itself.
 * Returns whether the owner is stalled in that state. */
static bool add_stalled_owner(PushTimeline *push, size_t age, const Owner *owner) {
    const char *cause = owner_is_dormant(owner) ? NULL : stall_of(push->arena, owner);
    size_t ran = cause ? last_run_of(push->history, age, owner, RUN_UNHINDERED).age : 0;
    if (ran)
        add_stall(push, age, ran, (Stall){.owner = owner, .cause = cause});
    return cause != NULL;
}

/* An owner's spec is as its stalled parent last applied it. Returns whether the parent is stalled. */
static bool add_stalled_spec(PushTimeline *push, size_t age, const Owner *owner) {
    const char *cause = owner->parent ? stall_of(push->arena, owner->parent) : NULL;
    size_t ran = cause ? last_run_of(push->history, age, owner->parent, RUN_UNHINDERED).age : 0;
    const Owner *then = ran ? state_owner(history_state(push->history, ran), owner) : NULL;
    if (then && !digest_eq(then->definition->digest, owner->definition->digest))
        add_stall(push, age, ran, (Stall){.owner = owner, .cause = cause, .spec_only = true});
    return cause != NULL;
}

/* An owner whose stall has just ended may not have run yet. Only its latest stall counts. */
static void add_latest_stall(PushTimeline *push, const TimelinePositions *running, const Owner *live,
                             bool (*add)(PushTimeline *, size_t age, const Owner *)) {
    vec_each (position, running) {
        size_t age = age_at(push, position);
        const Owner *owner = age ? state_owner(history_state(push->history, age), live) : live;
        if (owner && add(push, age, owner))
            return;
    }
}

/* An owner that is not told of a change applies it within its own interval, which may be far longer than
 * policy.settle. Any change that it is told of brings it up to date. */
static void add_unnoticed_changes(PushTimeline *push, const Owner *live) {
    Millis (*delay_of)(const Owner *, const Owner *) = live->reconciler->notice_delay;
    Millis settled = push->timeline.now - push->timeline.settle;
    Millis longest = delay_of && push->timeline.settle ? delay_of(NULL, live) : 0;
    const Owner *newer = live, *older;
    DeployedState *state;
    for (size_t age = 1; longest && (state = history_state_since(push->history, age, settled - longest)) &&
                         (older = state_owner(state, live));
         age++, newer = older) {
        Millis delay = delay_of(older, newer);
        bool differs = !digest_eq(older->definition->digest, newer->definition->digest) ||
                       !digest_eq(older->inventory->digest, newer->inventory->digest);
        if (!delay && differs && state->ended_at <= settled)
            return;
        EarlierPlan earlier = delay ? earlier_plan(push, position_of(push, age)) : (EarlierPlan){0};
        if (!earlier.plan)
            continue;
        const char *cause = str_format(push->arena, "%s reads its values only at its interval", live->name);
        earlier.stall = (Stall){.owner = live, .cause = cause, .over = true, .unprompted = true};
        earlier.replaced_at += delay;
        vec_push(push->arena, &push->stalls, earlier);
    }
}

static void find_stalls(PushTimeline *push, const TimelinePositions *running) {
    PointerMap seen = {0};
    vec_each_ref (change, &push->input->plan->changes) {
        if (change->outcome == OUTCOME_NONE || outcome_loses(change->outcome) ||
            !pointer_map_add(push->arena, &seen, change->from, NULL))
            continue;
        add_latest_stall(push, running, change->from, add_stalled_owner);
        add_latest_stall(push, running, change->from, add_stalled_spec);
        add_unnoticed_changes(push, change->from);
    }
}

/* Notes which of the fleet's clusters read a mirror, and returns whether all do. */
static bool note_mirrors(PushTimeline *push, const Fleet *fleet) {
    Workspace *workspace = history_state(push->history, 0)->ref_context.workspace;
    bool all = fleet->clusters.len > 0;
    vec_each (cluster, &fleet->clusters)
        if (tenancy_reads_any_mirror(workspace, cluster))
            map_put(push->arena, &push->input->behind_mirror, cluster->name, NULL);
        else
            all = false;
    return all;
}

void add_earlier_plans(DeployHistory *history, Verdict *verdict, CheckInput *input) {
    const RefContext *ref_context = &history_state(history, 0)->ref_context;
    Arena *arena = ref_context->arena;
    PushTimeline push = {.arena = arena, .history = history, .input = input};
    push.timeline = (Timeline){.arena = arena,
                               .now = input->now,
                               .settle = input->config->policy.settle,
                               .context = &push,
                               .losses = losses_of_jump};
    bool deploys = verdict->ref && enforcement_deploys(verdict->enforcement);
    if (deploys)
        effect_find(arena, !ref_context->root_branch.name, verdict);
    vec_push(arena, &push.timeline.queue, (QueuedPush){.effect = verdict->effect, .losses = verdict->losses});
    if (timeline_stands_alone(&push.timeline, 1))
        return;
    if (deploys)
        read_past(&push);
    TimelinePositions running = timeline_running(&push.timeline);
    find_stalls(&push, &running);
    /* Then the daemon asks the same question, with the times at which the mirror got each commit. */
    if (note_mirrors(&push, input->plan->before) && push.stalls.len == 0)
        return;
    for (size_t i = 1; i < running.len; i++) {
        EarlierPlan earlier = earlier_plan(&push, running.items[i]);
        if (!earlier.plan)
            continue;
        note_mirrors(&push, earlier.plan->before);
        vec_push(arena, &input->earlier, earlier);
    }
    vec_append(arena, &input->earlier, &push.stalls);
}
