#include "timeline/earlier.h"

#include "git/ref_kind.h"
#include "timeline/last_run.h"
#include "timeline/planning.h"
#include "timeline/stall.h"

/* A push that only adds and edits objects is as safe from an earlier commit as the live one is. */
static bool may_rely_on_protection(const Plan *plan) {
    vec_each_ref (change, &plan->changes)
        if (change->kind == CHANGE_MOVED || change->kind == CHANGE_REMOVED ||
            (change->kind == CHANGE_UPDATED && change->before->marks != change->after->marks))
            return true;
    vec_each (pair, &plan->owners)
        if (!pair.before || !pair.after || pair.before->inventory->state != pair.after->inventory->state ||
            !pair.before->definition || !pair.after->definition ||
            !digest_eq(pair.before->definition->digest, pair.after->definition->digest))
            return true;
    return false;
}

/* The daemon holds all tags as if they were one branch. */
static bool share_barriers(const char *a, const char *b) {
    return str_eq(a, b) || (ref_is_tag(a) && ref_is_tag(b));
}

/* The commit that the push which ended the state replaced, on whichever ref and repository. */
static const char *replaced_commit(const DeployedState *state) {
    const Ref *other = refs_find(&state->ref_context.moved, state->ended_by);
    const char *replaced = other                                                    ? other->id
                           : str_eq(state->ended_by, state->ref_context.pushed_ref) ? state->id
                                                                                    : NULL;
    return str_or(replaced, state_commit(state));
}

typedef struct {
    Arena *arena;
    DeployHistory *history;
    CheckInput *input;
    size_t unsettled; /* how many states before the live one Flux may still be in */
    Map plans;        /* of EarlierPlan, by state */
} Search;

static EarlierPlan earlier_plan(Search *search, size_t age) {
    const DeployedState *state = history_state(search->history, age);
    const Plan *plan = search->input->plan;
    EarlierPlan *earlier =
        MAP_ENSURE(search->arena, &search->plans, map_address_key(search->arena, state), EarlierPlan);
    if (!earlier->plan)
        *earlier =
            (EarlierPlan){.commit = replaced_commit(state),
                          .replaced_at = state->ended_at,
                          .on_other_ref = !share_barriers(state->ended_by, state->ref_context.pushed_ref),
                          .plan = plan_from_state(search->history, age, plan->after),
                          .to_live = plan_from_state(search->history, age, plan->before)};
    return *earlier;
}

static void add_unsettled(Search *search) {
    CheckInput *input = search->input;
    Millis since = input->now - input->config->policy.settle;
    while (history_state_since(search->history, search->unsettled + 1, since))
        vec_push(search->arena, &input->earlier, earlier_plan(search, ++search->unsettled));
}

/* The stall was last seen in the state of age `seen`, and the owner last ran in that of age `ran`. */
static void add_stall(Search *search, size_t seen, size_t ran, Stall stall) {
    EarlierPlan earlier = earlier_plan(search, ran);
    earlier.stall = stall;
    earlier.stall.over = seen > 0;
    earlier.replaced_at = history_state(search->history, seen)->ended_at;
    vec_push(search->arena, &search->input->earlier, earlier);
}

/* Its objects are as it last applied them. The planner sees to one that is dormant itself. */
static bool add_stalled_owner(Search *search, size_t age, const Owner *owner) {
    const char *cause = owner_is_dormant(owner) ? NULL : stall_of(search->arena, owner);
    size_t ran = cause ? last_run_of(search->history, age, owner, RUN_UNHINDERED).age : 0;
    if (ran)
        add_stall(search, age, ran, (Stall){.owner = owner, .cause = cause});
    return cause != NULL;
}

/* Its spec is as its parent last applied it. */
static bool add_stalled_spec(Search *search, size_t age, const Owner *owner) {
    const char *cause = owner->parent ? stall_of(search->arena, owner->parent) : NULL;
    size_t ran = cause ? last_run_of(search->history, age, owner->parent, RUN_UNHINDERED).age : 0;
    const Owner *then = ran ? state_owner(history_state(search->history, ran), owner) : NULL;
    if (then && !digest_eq(then->definition->digest, owner->definition->digest))
        add_stall(search, age, ran, (Stall){.owner = owner, .cause = cause, .spec_only = true});
    return cause != NULL;
}

/* An owner whose stall has just ended may not have run yet. Only its latest one counts. */
static void add_latest(Search *search, const Owner *live, bool (*add)(Search *, size_t age, const Owner *)) {
    for (size_t age = 0; age <= search->unsettled; age++) {
        const Owner *owner = age ? state_owner(history_state(search->history, age), live) : live;
        if (owner && add(search, age, owner))
            return;
    }
}

void add_earlier_plans(DeployHistory *history, bool deploys, CheckInput *input) {
    Search search = {
        .arena = history_state(history, 0)->ref_context.arena, .history = history, .input = input};
    if (deploys && may_rely_on_protection(input->plan))
        add_unsettled(&search);
    Map seen = {0};
    vec_each_ref (change, &input->plan->changes) {
        if (change->outcome == OUTCOME_NONE || outcome_loses(change->outcome) ||
            !map_add(search.arena, &seen, map_address_key(search.arena, change->from), NULL))
            continue;
        add_latest(&search, change->from, add_stalled_owner);
        add_latest(&search, change->from, add_stalled_spec);
    }
}
