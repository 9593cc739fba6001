#include "judge/hearing.h"

#include "base/attempt.h"
#include "checks/checks.h"
#include "judge/policy.h"

#define ALLOW_TRAILER "Custody-Allow"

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

static void add_earlier_plans(Hearing *hearing, CheckInput *input) {
    Stage *stage = &hearing->stage;
    const Landings *landings = &hearing->landings;
    Error ignored = error_in(stage->arena);
    for (size_t i = 0; i + 1 < landings->len; i++) {
        const char *id = landings->items[i].id;
        if (!id || str_eq(id, hearing->verdict->base) ||
            !repo_resolve(stage->arena, stage->workspace->repo, id, &ignored))
            continue;
        vec_push(stage->arena, &input->earlier,
                 (EarlierPlan){.commit = id,
                               .replaced_at = landings->items[i + 1].landed_at,
                               .plan = stage_plan(stage, id, input->plan->after),
                               .to_live = stage_plan(stage, id, input->plan->before)});
    }
}

/* Without a ledger that knows the push before the live one, each commit counts as a push. */
static const Fleet *fleet_before_live(void *context) {
    Hearing *hearing = context;
    Stage *stage = &hearing->stage;
    const char *id = stage_parent(stage, hearing->verdict->base);
    Error ignored = error_in(stage->arena);
    Landings since;
    if (hearing->landings.len) {
        const Landing *live = &hearing->landings.items[hearing->landings.len - 1];
        if (ledger_landings(stage->arena, stage->workspace->ledger, live->ref, live->landed_at - 1, &since,
                            &ignored) &&
            since.len > 1 && since.items[since.len - 2].id)
            id = repo_resolve(stage->arena, stage->workspace->repo, since.items[since.len - 2].id, &ignored);
    }
    return id ? stage_fleet(stage, id) : NULL;
}

static void offer_trailers(const Hearing *hearing) {
    Arena *arena = hearing->stage.arena;
    const Repo *repo = hearing->stage.workspace->repo;
    Verdict *verdict = hearing->verdict;
    /* A first push may bring years of commits, whose trailers spoke of other pushes. */
    const char *tip = verdict->commit         ? verdict->commit
                      : repo && hearing->tree ? repo_ref(arena, repo, "HEAD")
                                              : NULL;
    if (!tip || (!verdict->base && !verdict->findings.len))
        return;
    const char *hidden = verdict->base ? verdict->base : stage_parent(&hearing->stage, tip);
    Error err = error_in(arena);
    Strings commits;
    if (!repo_range(arena, repo, hidden, tip, WALK_ALL, &commits, &err))
        abandon(ERROR_SYSTEM, "%s", err.message);
    vec_each (id, &commits) {
        const Commit *commit = repo_commit(arena, repo, id, &err);
        if (!commit)
            abandon(ERROR_SYSTEM, "%s", err.message);
        Strings texts = commit_trailers(arena, commit, ALLOW_TRAILER);
        vec_each (text, &texts)
            policy_offer(arena, verdict, text, VIA_TRAILER);
    }
}

void hearing_hold(Hearing *hearing) {
    Stage *stage = &hearing->stage;
    Verdict *verdict = hearing->verdict;
    const Fleet *before = stage_fleet(stage, verdict->base);
    const Fleet *after = stage_successor(stage, before, verdict->commit, hearing->tree);
    CheckInput input = {
        .config = stage->workspace->config,
        .plan = stage_plan(stage, verdict->base, after),
        .files = snapshot_diff(stage->arena, before->snapshot, after->snapshot),
        .now = clock_now(),
        .previous = fleet_before_live,
        .context = hearing,
    };
    if (hearing->landings.len > 1 && may_rely_on_protection(input.plan))
        add_earlier_plans(hearing, &input);
    CheckResult result = checks_run(stage->arena, &input);
    verdict->plan = input.plan;
    verdict->coverage = fleet_coverage(after);
    verdict->unchecked = result.unchecked;
    vec_append(stage->arena, &verdict->findings, &result.findings);
    vec_append(stage->arena, &verdict->notes, &result.notes);
    offer_trailers(hearing);
}

bool hearing_attempt(Hearing *hearing, void (*work)(void *), void *context, Error *err) {
    Arena *arena = hearing->stage.arena;
    Error cause = error_in(arena);
    attempt_start_clock();
    bool finished = attempt(work, context, &cause);
    attempt_stop_clock();
    if (finished)
        return true;
    workspace_recover(hearing->stage.workspace);
    if (cause.kind == ERROR_SYSTEM) {
        error_copy(err, &cause);
        return false;
    }
    bool is_limit = cause.kind == ERROR_LIMIT;
    vec_push(arena, &hearing->verdict->findings,
             (Finding){
                 .rule = is_limit ? RULE_LIMIT : RULE_REF,
                 .severity = SEVERITY_ERROR,
                 .at = cause.at,
                 .message = cause.message,
                 .why = "custody stopped there, so it cannot tell what Flux would do with this commit.",
                 .fix = is_limit
                            ? "make it smaller, or have the server's admin raise that limit in the config"
                            : "commit the files again with git itself; `git fsck` shows the fault",
             });
    return true;
}
