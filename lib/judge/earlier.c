#include "judge/earlier.h"

#include "judge/last_run.h"
#include "judge/planning.h"
#include "judge/stall.h"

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
    return str_eq(a, b) || (str_starts(a, "refs/tags/") && str_starts(b, "refs/tags/"));
}

/* The commit that the push which ended the era replaced, on whichever ref and repository. */
static const char *replaced_commit(const Era *era) {
    const Ref *other = refs_find(&era->stage.moved, era->ended_by);
    const char *replaced = other ? other->id : str_eq(era->ended_by, era->stage.pushed_ref) ? era->id : NULL;
    return str_or(replaced, era_commit(era));
}

static EarlierPlan earlier_plan(Lineage *lineage, size_t age, const Plan *plan) {
    const Era *era = lineage_era(lineage, age);
    return (EarlierPlan){.commit = replaced_commit(era),
                         .replaced_at = era->ended_at,
                         .on_other_ref = !share_barriers(era->ended_by, era->stage.pushed_ref),
                         .plan = plan_from_era(lineage, age, plan->after),
                         .to_live = plan_from_era(lineage, age, plan->before)};
}

static void add_unsettled(Arena *arena, Lineage *lineage, CheckInput *input) {
    Millis since = input->now - input->config->policy.settle;
    for (size_t age = 1; lineage_era_since(lineage, age, since); age++)
        vec_push(arena, &input->earlier, earlier_plan(lineage, age, input->plan));
}

/* Its objects are as it last applied them. The planner sees to one that is dormant itself. */
static void add_stalled_owner(Arena *arena, Lineage *lineage, const Owner *owner, CheckInput *input) {
    const char *stall = owner_is_dormant(owner) ? NULL : stall_of(arena, owner);
    size_t age = stall ? last_run_of(lineage, 0, owner, RUN_UNHINDERED).age : 0;
    if (!age)
        return;
    EarlierPlan earlier = earlier_plan(lineage, age, input->plan);
    earlier.stall = (Stall){.owner = owner, .cause = stall};
    vec_push(arena, &input->earlier, earlier);
}

/* Its spec is as its parent last applied it. */
static void add_stalled_spec(Arena *arena, Lineage *lineage, const Owner *owner, CheckInput *input) {
    const char *stall = owner->parent ? stall_of(arena, owner->parent) : NULL;
    size_t age = stall ? last_run_of(lineage, 0, owner->parent, RUN_UNHINDERED).age : 0;
    const Owner *then = age ? era_owner(lineage_era(lineage, age), owner) : NULL;
    if (!then || digest_eq(then->definition->digest, owner->definition->digest))
        return;
    EarlierPlan earlier = earlier_plan(lineage, age, input->plan);
    earlier.stall = (Stall){.owner = owner, .cause = stall, .spec_only = true};
    vec_push(arena, &input->earlier, earlier);
}

void add_earlier_plans(Lineage *lineage, bool deploys, CheckInput *input) {
    Arena *arena = lineage_era(lineage, 0)->stage.arena;
    if (deploys && may_rely_on_protection(input->plan))
        add_unsettled(arena, lineage, input);
    Map seen = {0};
    vec_each_ref (change, &input->plan->changes) {
        if (change->outcome == OUTCOME_NONE || outcome_loses(change->outcome) ||
            !map_add(arena, &seen, str_format(arena, "%s\n%s", change->cluster, change->from->name), NULL))
            continue;
        add_stalled_owner(arena, lineage, change->from, input);
        add_stalled_spec(arena, lineage, change->from, input);
    }
}
