/* Judging outside a push: two commits, or the work tree. */
#include "judge/judge.h"

#include "base/attempt.h"
#include "judge/hearing.h"
#include "judge/planning.h"
#include "judge/policy.h"
#include "judge/pusher.h"
#include "judge/role.h"

/* The tip of the branch that HEAD names, and the work tree on it, would be pushed to that branch.
 * If sources follow it, they do not reach the clusters that follow others. */
static void stage_for_own_branch(Stage *stage, const Verdict *verdict) {
    const Repo *repo = stage->workspace->repo;
    const char *branch = verdict->base ? repo_head_branch(stage->arena, repo) : NULL;
    if (!branch || (verdict->commit && !str_eq(verdict->commit, repo_ref(stage->arena, repo, branch))))
        return;
    const Strings *followed = &stage_fleet(stage, verdict->base)->followed_refs;
    if (followed->len > 1 && strings_contain(followed, branch))
        stage_for_ref(stage, branch);
}

static void hold(void *context) {
    Hearing *hearing = context;
    stage_for_own_branch(&hearing->stage, hearing->verdict);
    hearing_hold(hearing);
}

const Verdict *judge_range(Arena *arena, Workspace *workspace, const char *before, const char *after,
                           Error *err) {
    Verdict *verdict = NEW(arena, Verdict);
    *verdict = (Verdict){.base = before, .commit = after, .standing = STANDING_ENFORCED};
    Hearing *hearing = NEW(arena, Hearing);
    *hearing = (Hearing){.stage = {.arena = arena, .workspace = workspace}, .verdict = verdict};
    if (!after && !(hearing->tree = workspace_snapshot(workspace, NULL, err)))
        return NULL;
    if (!hearing_attempt(hearing, hold, hearing, err))
        return NULL;
    policy_decide(arena, workspace->config, local_user_name(arena), verdict);
    return verdict;
}

typedef struct {
    Stage stage;
    RefUpdate update;
    Foothold start;
    const Plan *plan;
} PlanJob;

/* The same commit makes another fleet when it stands for another ref. */
static void use_foothold(PlanJob *job) {
    const Foothold *start = &job->start;
    if (start->fleet && str_eq(start->commit, job->update.old_id) && !job->stage.home.name &&
        str_eq(start->ref, job->stage.ref))
        map_put(job->stage.arena, &job->stage.fleets, start->commit, start->fleet);
}

static void make_plan(void *context) {
    PlanJob *job = context;
    Stage *stage = &job->stage;
    if (job->update.ref) {
        stage_for_ref(stage, job->update.ref);
        use_foothold(job);
        RefUpdates updates = {&job->update, 1, 1};
        Roles roles = roles_of(stage->arena, stage->workspace, &updates);
        role_find(&roles, &job->update, stage, &(Standing){STANDING_ENFORCED});
    }
    use_foothold(job);
    Lineage *lineage = lineage_of(stage, job->update.old_id);
    const Fleet *before = era_fleet(lineage_era(lineage, 0));
    job->plan = plan_from_era(lineage, 0, stage_successor(stage, before, job->update.new_id, NULL));
}

static const Plan *attempt_plan(PlanJob *job, Error *err) {
    attempt_start_clock();
    if (!attempt(make_plan, job, err))
        workspace_recover(job->stage.workspace);
    attempt_stop_clock();
    return job->plan;
}

const Plan *judge_plan(Arena *arena, Workspace *workspace, const char *ref, const char *before,
                       const char *after, Error *err) {
    PlanJob job = {.stage = {.arena = arena, .workspace = workspace},
                   .update = {.ref = ref, .old_id = before, .new_id = after}};
    return attempt_plan(&job, err);
}

const Plan *judge_plan_onward(Arena *arena, Workspace *workspace, const char *ref, const char *before,
                              const char *after, Foothold *last, Error *err) {
    PlanJob job = {.stage = {.arena = arena, .workspace = workspace, .skims = true},
                   .update = {.ref = ref, .old_id = before, .new_id = after},
                   .start = *last};
    const Plan *plan = attempt_plan(&job, err);
    /* Without a cache nothing is cut short, which gives tests the result to compare with. */
    bool serves = plan && workspace->cache && !plan->after->inherits && !job.stage.home.name;
    *last = (Foothold){after, job.stage.ref, serves ? plan->after : NULL};
    return plan;
}
