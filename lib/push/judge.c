/* Judging outside a push: two commits, or the work tree. */
#include "push/judge.h"

#include "base/attempt.h"
#include "ledger/grants.h"
#include "push/policy.h"
#include "push/ref_check.h"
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

static void check_step(void *context) {
    RefCheck *check = context;
    choose_own_branch(&check->ref_context, check->verdict);
    ref_check_run(check);
}

const Verdict *judge_range(Arena *arena, Workspace *workspace, const char *before, const char *after,
                           Error *err) {
    return judge_range_as(arena, workspace, NULL, before, after, err);
}

static Verdict *check_range(Arena *arena, Workspace *workspace, const char *pusher, const char *before,
                            const char *after, Error *err) {
    Verdict *verdict = NEW(arena, Verdict);
    *verdict = (Verdict){.base = before, .commit = after, .enforcement = REF_ENFORCED};
    RefCheck *check = NEW(arena, RefCheck);
    *check = (RefCheck){
        .ref_context = {.arena = arena, .workspace = workspace}, .verdict = verdict, .pusher = pusher};
    if (!after && !(check->tree = workspace_snapshot(workspace, NULL, err)))
        return NULL;
    return ref_check_attempt(check, check_step, check, err) ? verdict : NULL;
}

const Verdict *judge_range_as(Arena *arena, Workspace *workspace, const char *pusher, const char *before,
                              const char *after, Error *err) {
    Verdict *verdict = check_range(arena, workspace, pusher, before, after, err);
    if (verdict)
        policy_decide(arena, workspace->config, pusher ? pusher : local_user_name(arena), verdict);
    return verdict;
}

const Verdict *judge_pull_request(Arena *arena, Workspace *workspace, const char *base, const char *head,
                                  Error *err) {
    const char *fork = repo_merge_base(arena, workspace->repo, base, head);
    Verdict *verdict = check_range(arena, workspace, NULL, fork, head, err);
    if (!verdict || !policy_offer_grants(arena, workspace->ledger, ANY_PUSHER, verdict, err))
        return NULL;
    policy_decide(arena, workspace->config, NULL, verdict);
    return verdict;
}
