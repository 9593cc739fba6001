#include "timeline/planning.h"

#include "timeline/last_run.h"
#include "workspace/tenancy.h"

typedef struct {
    Arena *arena;
    Workspace *workspace;
    DeployHistory *history;
    size_t age;
    const Fleet *before, *after;
} PlanSources;

static const Inventory *with_old_spec(const PlanSources *sources, const Owner *owner, const Fleet *later) {
    Counterpart other = tenancy_counterpart(sources->workspace, owner, later);
    return render_old_spec(other.renderer, owner, other.fleet);
}

static const Owner *transient_owner(const PlanSources *sources, const Owner *parent,
                                    const Object *definition) {
    Counterpart other = tenancy_counterpart(sources->workspace, parent, sources->after);
    return render_transient(other.renderer, parent, definition, other.fleet);
}

/* An owner that has only ever waited for others is taken to have run, as git may not show what let it. */
static LastRun last_run(const PlanSources *sources, const Owner *owner) {
    LastRun last = last_run_of(sources->history, sources->age, owner, RUN_UNHINDERED);
    return last.owner ? last : last_run_of(sources->history, sources->age, owner, RUN_ABLE);
}

static const Inventory *last_applied(const PlanSources *sources, const Owner *owner) {
    static const Inventory never_applied = {.state = INVENTORY_WHOLE};
    LastRun last = last_run(sources, owner);
    if (last.owner)
        return last.owner->inventory;
    return last.never || is_missing_root(sources->arena, sources->before, owner) ? &never_applied : NULL;
}

static bool descends_from(const Owner *owner, const Owner *ancestor) {
    while (owner->parent && owner->parent != ancestor)
        owner = owner->parent;
    return owner->parent != NULL;
}

static PlanAnswer hidden_children(const PlanSources *sources, const Owner *owner) {
    PlanAnswer answer = {0};
    const Owner *then = last_run(sources, owner).owner;
    for (size_t i = 0; then && i < then->cluster->owners.len; i++) {
        const Owner *other = then->cluster->owners.items[i];
        if (!descends_from(other, then))
            continue;
        /* A child that has lost its source holds what it last had. */
        const Inventory *now = with_old_spec(sources, other, sources->before);
        vec_push(sources->arena, &answer.children,
                 (HiddenChild){other, now->state == INVENTORY_FOREIGN ? other->inventory : now});
    }
    return answer;
}

static PlanAnswer answer(const PlanSources *sources, PlanQuestion question) {
    switch (question.kind) {
    case QUESTION_OLD_SPEC:
        return (PlanAnswer){.inventory = with_old_spec(sources, question.owner, sources->after)};
    case QUESTION_LAST_APPLIED:
        return (PlanAnswer){.inventory = last_applied(sources, question.owner)};
    case QUESTION_HIDDEN_CHILDREN:
        return hidden_children(sources, question.owner);
    default:
        return (PlanAnswer){.owner = transient_owner(sources, question.owner, question.definition)};
    }
}

const Plan *plan_from_state(DeployHistory *history, size_t age, const Fleet *after) {
    DeployedState *state = history_state(history, age);
    Arena *arena = state->ref_context.arena;
    PlanSources sources = {arena, state->ref_context.workspace, history, age, state_fleet(state), after};
    PlanInput input = {.before = sources.before,
                       .after = after,
                       .files = snapshot_diff(sources.before->snapshot, after->snapshot),
                       .skip_hidden_owners = state->ref_context.skip_hidden_owners};
    const Plan *plan;
    for (PlanQuestions questions; !(plan = plan_make(arena, &input, &questions));)
        vec_each (question, &questions)
            plan_answer(arena, &input, question, answer(&sources, question));
    return plan;
}
