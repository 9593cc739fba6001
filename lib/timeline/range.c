#include "timeline/range.h"

#include "timeline/planning.h"
#include "workspace/attempt.h"

typedef struct {
    RefContext ref_context;
    RefUpdate update;
    LastRender start;
    const Refs *from, *to; /* for plan_between_refs */
    const Plan *plan;
} PlanJob;

/* The same commit makes another fleet when it stands for another ref. */
static void use_last_render(PlanJob *job) {
    const LastRender *start = &job->start;
    if (start->fleet && str_eq(start->commit, job->update.old_id) && !job->ref_context.root_branch.name &&
        str_eq(start->ref, job->ref_context.ref))
        map_put(job->ref_context.arena, &job->ref_context.fleets, start->commit, start->fleet);
}

static void make_plan(void *context) {
    PlanJob *job = context;
    RefContext *ref_context = &job->ref_context;
    if (job->update.ref) {
        ref_context_set_ref(ref_context, job->update.ref);
        use_last_render(job);
        RefUpdates updates = {&job->update, 1, 1};
        Roles roles = roles_of(ref_context->arena, ref_context->workspace, &updates);
        role_find(&roles, &job->update, ref_context, &(Enforcement){REF_ENFORCED});
    }
    use_last_render(job);
    DeployHistory *history = history_of(ref_context, job->update.old_id);
    const Fleet *before = state_fleet(history_state(history, 0));
    job->plan =
        plan_from_state(history, 0, ref_context_next_fleet(ref_context, before, job->update.new_id, NULL));
}

/* A job, with the state from which it starts anew. */
typedef struct {
    void (*work)(void *job);
    PlanJob *job;
    PlanJob start;
} PlanRun;

static void run_plan(void *context) {
    const PlanRun *run = context;
    run->work(run->job);
}

static const Snapshot *planned_files(void *context) {
    PlanJob *job = ((const PlanRun *)context)->job;
    return job->update.new_id ? ref_context_tree(&job->ref_context, job->update.new_id) : NULL;
}

static void reset_plan(void *context) {
    const PlanRun *run = context;
    *run->job = run->start;
    run->job->start = (LastRender){0};
}

static const Plan *attempt_plan(void (*work)(void *), PlanJob *job, Error *err) {
    PlanRun run = {work, job, *job};
    StepWork step = {.run = run_plan, .new_files = planned_files, .reset = reset_plan, .context = &run};
    workspace_attempt(job->ref_context.arena, job->ref_context.workspace, &step, err);
    return job->plan;
}

const Plan *judge_plan(Arena *arena, Workspace *workspace, const char *ref, const char *before,
                       const char *after, Error *err) {
    PlanJob job = {.ref_context = {.arena = arena, .workspace = workspace},
                   .update = {.ref = ref, .old_id = before, .new_id = after}};
    return attempt_plan(make_plan, &job, err);
}

const Plan *judge_plan_onward(Arena *arena, Workspace *workspace, const char *ref, const char *before,
                              const char *after, LastRender *last, Error *err) {
    PlanJob job = {.ref_context = {.arena = arena, .workspace = workspace, .skip_hidden_owners = true},
                   .update = {.ref = ref, .old_id = before, .new_id = after},
                   .start = *last};
    const Plan *plan = attempt_plan(make_plan, &job, err);
    /* Without a cache nothing is cut short, which gives tests the result to compare with. */
    bool serves = plan && workspace->cache && !plan->after->inherits && !job.ref_context.root_branch.name;
    *last = (LastRender){after, job.ref_context.ref, serves ? plan->after : NULL};
    return plan;
}

/* Makes the context see the refs at these values, and returns that of its own ref. */
static const char *set_refs(RefContext *ref_context, const Refs *refs) {
    const char *id = NULL;
    ref_context->fleets = (Map){0};
    vec_each (ref, refs)
        if (str_eq(ref.name, ref_context->pushed_ref))
            id = ref.id;
        else if (str_eq(ref.name, ref_context->root_branch.name))
            ref_context->root_branch.id = ref.id;
        else
            vec_push(ref_context->arena, &ref_context->moved, ref);
    return id;
}

static void make_plan_between_refs(void *context) {
    static const Fleet no_fleet;
    static const Plan no_plan = {.before = &no_fleet, .after = &no_fleet};
    PlanJob *job = context;
    RefContext *before = &job->ref_context;
    RefUpdates updates = {&job->update, 1, 1};
    Roles roles = roles_of(before->arena, before->workspace, &updates);
    Enforcement enforcement = REF_ENFORCED;
    role_find(&roles, &job->update, before, &enforcement);
    /* No source selects this tag now, but one may select it, or another, in these states. */
    if (enforcement == REF_IGNORED)
        before->root_branch = role_trunk(&roles, NULL);
    RefContext after = *before;
    const char *old_id = set_refs(before, job->from), *new_id = set_refs(&after, job->to);
    if (before->root_branch.name && (!before->root_branch.id || !after.root_branch.id)) {
        job->plan = &no_plan;
        return;
    }
    DeployHistory *history = history_of(before, old_id);
    const Fleet *fleet = state_fleet(history_state(history, 0));
    job->plan = plan_from_state(history, 0, ref_context_next_fleet(&after, fleet, new_id, NULL));
}

const Plan *plan_between_refs(Arena *arena, Workspace *workspace, const RefUpdate *update, const Refs *from,
                              const Refs *to, Error *err) {
    PlanJob job = {
        .ref_context = {.arena = arena, .workspace = workspace}, .update = *update, .from = from, .to = to};
    return attempt_plan(make_plan_between_refs, &job, err);
}
