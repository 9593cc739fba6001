#include "judge/hearing.h"

#include "base/attempt.h"
#include "judge/earlier.h"
#include "judge/planning.h"
#include "judge/policy.h"
#include "judge/push_size.h"
#include "judge/roots.h"
#include "judge/tenancy.h"

#define ALLOW_TRAILER "Custody-Allow"

static const Fleet *fleet_before_live(void *lineage) {
    Era *era = lineage_era(lineage, 1);
    return era ? era_fleet(era) : NULL;
}

/* The commit of a ref that sources turn away from, as a range does from the tag before. */
static const char *superseded_commit(const Hearing *hearing) {
    const Stage *stage = &hearing->stage;
    const Plan *plan = hearing->verdict->plan;
    Error ignored = error_in(stage->arena);
    vec_each (ref, &plan->before->followed_refs)
        if (!strings_contain(&plan->after->followed_refs, ref))
            return repo_resolve(stage->arena, stage->workspace->repo, ref, &ignored);
    return NULL;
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
    const char *hidden = verdict->base ? verdict->base : superseded_commit(hearing);
    if (!hidden)
        hidden = stage_parent(&hearing->stage, tip);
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
    if (verdict->commit)
        check_push_size(stage->arena, stage_tree(stage, verdict->base), stage_tree(stage, verdict->commit));
    Lineage *lineage = lineage_of(stage, verdict->base);
    const Fleet *before = stage_fleet(stage, verdict->base);
    const Fleet *after = stage_successor(stage, before, verdict->commit, hearing->tree);
    CheckInput input = {
        .config = tenancy_config(stage->workspace),
        .plan = plan_from_era(lineage, 0, after),
        .files = snapshot_diff(stage->arena, before->snapshot, after->snapshot),
        .now = clock_now(),
        .previous = fleet_before_live,
        .context = lineage,
    };
    add_earlier_plans(lineage, standing_deploys(verdict->standing), &input);
    CheckResult result = checks_run(stage->arena, &input);
    verdict->plan = input.plan;
    verdict->coverage = fleet_coverage(after);
    verdict->unchecked = result.unchecked;
    vec_append(stage->arena, &verdict->findings, &result.findings);
    vec_append(stage->arena, &verdict->notes, &result.notes);
    review_roots(lineage, &input, verdict);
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
