/* Judging outside a push: two commits, or the work tree. */
#include "push/judge.h"

#include "base/attempt.h"
#include "push/policy.h"
#include "push/ref_check.h"
#include "timeline/planning.h"
#include "workspace/pusher.h"
#include "workspace/role.h"

/* The tip of the branch that HEAD names, and the work tree on it, would be pushed to that branch.
 * If sources follow it, they do not reach the clusters that follow others. */
static void choose_own_branch(RefContext *ref_context, const Verdict *verdict) {
    const Repo *repo = ref_context->workspace->repo;
    const char *branch = verdict->base ? repo_head_branch(ref_context->arena, repo) : NULL;
    if (!branch || (verdict->commit && !str_eq(verdict->commit, repo_ref(ref_context->arena, repo, branch))))
        return;
    const Strings *followed = &ref_context_fleet(ref_context, verdict->base)->followed_refs;
    if (followed->len > 1 && strings_contain(followed, branch))
        ref_context_set_ref(ref_context, branch);
}

static void hold(void *context) {
    RefCheck *check = context;
    choose_own_branch(&check->ref_context, check->verdict);
    ref_check_run(check);
}

const Verdict *judge_range(Arena *arena, Workspace *workspace, const char *before, const char *after,
                           Error *err) {
    Verdict *verdict = NEW(arena, Verdict);
    *verdict = (Verdict){.base = before, .commit = after, .enforcement = REF_ENFORCED};
    RefCheck *check = NEW(arena, RefCheck);
    *check = (RefCheck){.ref_context = {.arena = arena, .workspace = workspace}, .verdict = verdict};
    if (!after && !(check->tree = workspace_snapshot(workspace, NULL, err)))
        return NULL;
    if (!ref_check_attempt(check, hold, check, err))
        return NULL;
    policy_decide(arena, workspace->config, local_user_name(arena), verdict);
    return verdict;
}

typedef struct {
    RefContext ref_context;
    RefUpdate update;
    LastRender start;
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

static const Plan *attempt_plan(PlanJob *job, Error *err) {
    attempt_start_clock();
    if (!attempt(make_plan, job, err))
        workspace_recover(job->ref_context.workspace);
    attempt_stop_clock();
    return job->plan;
}

const Plan *judge_plan(Arena *arena, Workspace *workspace, const char *ref, const char *before,
                       const char *after, Error *err) {
    PlanJob job = {.ref_context = {.arena = arena, .workspace = workspace},
                   .update = {.ref = ref, .old_id = before, .new_id = after}};
    return attempt_plan(&job, err);
}

const Plan *judge_plan_onward(Arena *arena, Workspace *workspace, const char *ref, const char *before,
                              const char *after, LastRender *last, Error *err) {
    PlanJob job = {.ref_context = {.arena = arena, .workspace = workspace, .skip_hidden_owners = true},
                   .update = {.ref = ref, .old_id = before, .new_id = after},
                   .start = *last};
    const Plan *plan = attempt_plan(&job, err);
    /* Without a cache nothing is cut short, which gives tests the result to compare with. */
    bool serves = plan && workspace->cache && !plan->after->inherits && !job.ref_context.root_branch.name;
    *last = (LastRender){after, job.ref_context.ref, serves ? plan->after : NULL};
    return plan;
}
