#include "push/ref_check.h"

#include "base/attempt.h"
#include "kpt/upstream.h"
#include "push/merged.h"
#include "push/push_charts.h"
#include "push/push_size.h"
#include "push/trailers.h"
#include "timeline/earlier.h"
#include "timeline/planning.h"
#include "workspace/attempt.h"
#include "workspace/tenancy.h"

static const Fleet *fleet_without_tenant(void *workspace) {
    return workspace_render(workspace, &(RenderRequest){0});
}

static const Fleet *fleet_before_live(void *history, size_t age) {
    DeployedState *state = history_state(history, age);
    return state ? state_fleet(state) : NULL;
}

/* The commit of a ref that sources turn away from, as a range does from the tag before. */
static const char *superseded_commit(const RefCheck *check) {
    const RefContext *ref_context = &check->ref_context;
    const Plan *plan = check->verdict->plan;
    Error ignored = error_in(ref_context->arena);
    vec_each (ref, &plan->before->followed_refs)
        if (!strings_contain(&plan->after->followed_refs, ref))
            return repo_resolve(ref_context->arena, ref_context->workspace->repo, ref, &ignored);
    return NULL;
}

static void offer_new_trailers(const RefCheck *check) {
    Arena *arena = check->ref_context.arena;
    const Repo *repo = check->ref_context.workspace->repo;
    Verdict *verdict = check->verdict;
    /* A first push may bring years of commits, whose trailers spoke of other pushes. */
    const char *tip = verdict->commit       ? verdict->commit
                      : repo && check->tree ? repo_ref(arena, repo, "HEAD")
                                            : NULL;
    if (!tip || (!verdict->base && !verdict->findings.len))
        return;
    const char *hidden = verdict->base ? verdict->base : superseded_commit(check);
    if (!hidden)
        hidden = ref_context_parent(&check->ref_context, tip);
    offer_trailers(check, hidden, tip);
}

/* The age of the last state that had the cluster, or 0. Only a state with its path is worth a render. */
static size_t last_seen(Arena *arena, DeployHistory *history, const Cluster *cluster) {
    for (size_t age = 1; history_state(history, age); age++) {
        DeployedState *state = history_state(history, age);
        if (cluster_has_root_in(arena, cluster, ref_context_tree(&state->ref_context, state_commit(state))))
            return fleet_same_cluster(state_fleet(state), cluster) ? age : 0;
    }
    return 0;
}

static void add_returning_clusters(Arena *arena, DeployHistory *history, CheckInput *input) {
    const Plan *plan = input->plan;
    vec_each (pair, &plan->clusters) {
        if (pair.before || !owner_is_controller(pair.after->roots.items[0]) ||
            cluster_has_root_in(arena, pair.after, plan->before->snapshot))
            continue;
        size_t age = last_seen(arena, history, pair.after);
        if (age)
            vec_push(arena, &input->returning,
                     (ReturningCluster){pair.after, state_commit(history_state(history, age)),
                                        plan_from_state(history, age, plan->after)});
    }
}

void ref_check_run(RefCheck *check) {
    RefContext *ref_context = &check->ref_context;
    Verdict *verdict = check->verdict;
    if (verdict->commit)
        check_push_size(ref_context_tree(ref_context, verdict->base),
                        ref_context_tree(ref_context, verdict->commit));
    DeployHistory *history = history_of(ref_context, verdict->base);
    const Fleet *before = ref_context_fleet(ref_context, verdict->base);
    const Fleet *after = ref_context_next_fleet(ref_context, before, verdict->commit, check->tree);
    charts_look_back(ref_context->workspace->charts, true);
    CheckInput input = {
        .config = tenancy_config(ref_context->workspace),
        .plan = plan_from_state(history, 0, after),
        .has_base = verdict->base,
        .is_push = verdict->ref,
        .pusher = check->pusher,
        .now = clock_now(),
        .previous = fleet_before_live,
        .context = history,
        .without_tenant = fleet_without_tenant,
        .workspace = ref_context->workspace,
    };
    verdict->plan = input.plan;
    add_earlier_plans(history, verdict, &input);
    add_returning_clusters(ref_context->arena, history, &input);
    CheckResult result = checks_run(ref_context->arena, &input);
    verdict->upstreams = upstream_changes(ref_context->arena, &input.plan->files);
    verdict->coverage = fleet_coverage(after);
    verdict->unchecked = result.unchecked;
    verdict->unseen = result.unseen;
    vec_append(ref_context->arena, &verdict->findings, &result.findings);
    vec_append(ref_context->arena, &verdict->notes, &result.notes);
    push_charts_describe(ref_context->arena, ref_context->workspace, verdict);
    offer_branch_allowances(ref_context, verdict);
    offer_new_trailers(check);
}

/* A check, with the state from which it starts anew. */
typedef struct {
    RefCheck *check;
    void (*work)(void *context);
    void *context;
    RefContext ref_context;
    Verdict verdict;
} CheckRun;

static void run_check(void *context) {
    const CheckRun *run = context;
    charts_look_back(run->check->ref_context.workspace->charts, false);
    run->work(run->context);
}

static const Snapshot *checked_files(void *context) {
    const RefCheck *check = ((const CheckRun *)context)->check;
    return check->verdict->commit ? ref_context_tree(&check->ref_context, check->verdict->commit)
                                  : check->tree;
}

static void reset_check(void *context) {
    const CheckRun *run = context;
    run->check->ref_context = run->ref_context;
    *run->check->verdict = run->verdict;
}

static Finding finding_for_unread(Arena *arena, const char *path) {
    return (Finding){
        .rule = RULE_LIMIT,
        .severity = SEVERITY_WARNING,
        .key = path,
        .at = {path, 0},
        .message = str_format(arena, "an earlier version of %s exceeds a limit, and was not read", path),
        .why =
            "The objects that only that version held may be deleted, and custody cannot tell which they are.",
        .fix = "if any of them holds state, check that it is protected or still in git",
    };
}

bool ref_check_attempt(RefCheck *check, void (*work)(void *), void *context, Error *err) {
    Arena *arena = check->ref_context.arena;
    Error cause = error_in(arena);
    CheckRun run = {check, work, context, check->ref_context, *check->verdict};
    StepWork step = {.run = run_check, .new_files = checked_files, .reset = reset_check, .context = &run};
    if (workspace_attempt(arena, check->ref_context.workspace, &step, &cause)) {
        vec_each (path, &step.unread)
            vec_push(arena, &check->verdict->findings, finding_for_unread(arena, path));
        return true;
    }
    if (cause.kind == ERROR_SYSTEM) {
        error_copy(err, &cause);
        return false;
    }
    bool is_limit = cause.kind == ERROR_LIMIT;
    vec_push(arena, &check->verdict->findings,
             (Finding){
                 .rule = is_limit ? RULE_LIMIT : RULE_REF,
                 .severity = SEVERITY_ERROR,
                 .at = cause.at,
                 .message = cause.message,
                 .why = "custody stopped there, so it cannot tell what this commit would do to a cluster.",
                 .fix = is_limit
                            ? "make it smaller, or have the server's admin raise that limit in the config"
                            : "commit the files again with git itself; `git fsck` shows the fault",
             });
    return true;
}
