#include "jobs/late.h"

#include <sys/param.h>

#include "config/charts.h"
#include "git/ancestry.h"
#include "jobs/job.h"
#include "ledger/late_verdicts.h"
#include "ledger/overrides.h"
#include "push/judge.h"

/* No pusher is waiting, so a slow repository gets more time than in the hook. */
#define LEAST_WAIT SECONDS(30)

static const char *stamp_of(Arena *arena, const Workspace *workspace) {
    return str_format(arena, "%s %s", digest_hex(arena, workspace->config->digest),
                      late_stamp(arena, workspace->ledger));
}

static LatePushes due_pushes(Arena *arena, const Workspace *workspace) {
    LatePushes all = late_pushes(arena, workspace->ledger), due = {0};
    vec_each (late, &all)
        if (!late.judged_at || (late_push_is_held(&late) && !str_eq(late.stamp, stamp_of(arena, workspace))))
            vec_push(arena, &due, late);
    return due;
}

bool late_verdicts_due(Arena *arena, const Workspace *workspace) {
    return due_pushes(arena, workspace).len > 0;
}

/* The pushes of its queue from the late one on. All the tags that clusters follow share one. */
static Landings queue_from(JobRun *run, const LatePush *late) {
    Ledger *ledger = run->workspace->ledger;
    return ref_is_tag(late->ref)
               ? ledger_tag_landings_after(run->arena, ledger, late->push - 1)
               : ledger_landings_after(run->arena, ledger, late->ref, late->push - 1, INT64_MAX);
}

/* Judges the step from before the late push to `to`, which is that push or a later one of its queue. */
static const Verdict *judge_up_to(JobRun *run, const LatePush *late, const Landings *queue,
                                  const Landing *to) {
    Arena *arena = run->arena;
    Workspace *workspace = run->workspace;
    PastPush past = {.allowances = ledger_push_allowances(arena, workspace->ledger, late->push),
                     .wait = MAX(workspace->config->charts->wait, LEAST_WAIT)};
    RefUpdate update = {.ref = to->ref, .new_id = to->id, .pusher = late->pusher, .past = &past};
    Map seen = {0};
    vec_each_ref (landing, queue) {
        if (!map_add(arena, &seen, landing->ref, NULL))
            continue;
        if (str_eq(landing->ref, to->ref))
            update.old_id = landing->base;
        else
            vec_push(arena, &past.refs, (Ref){landing->ref, landing->base});
    }
    return judge_update(arena, workspace, &update, &run->err);
}

/* Whether a cluster may skip to it is the barrier's question. */
static Findings errors_of(Arena *arena, const Verdict *verdict) {
    Findings errors = {0};
    vec_each (finding, &verdict->findings)
        if (finding_blocks(&finding) && finding.rule != RULE_UNSETTLED)
            vec_push(arena, &errors, finding);
    return errors;
}

static const char *summary_of(Arena *arena, const Findings *errors) {
    if (!errors->len)
        return NULL;
    const Finding *first = &errors->items[0];
    const char *text = str_format(arena, "error[%s] %s", finding_rule(first), first->message);
    return errors->len == 1 ? text : str_format(arena, "%s (and %zu more)", text, errors->len - 1);
}

static const char *first_missing(const Verdict *verdict) {
    vec_each_ref (chart, &verdict->charts)
        if (chart->is_late)
            return chart->why_missing;
    return NULL;
}

static bool is_late_in(const Verdict *verdict, const char *reference) {
    vec_each_ref (chart, &verdict->charts)
        if (chart->is_late && str_eq(chart->reference, reference))
            return true;
    return false;
}

/* A tip that turns to a further late chart shows no error, and is no fix for that. */
static bool is_fix(const Verdict *up_to_tip, const Verdict *alone, const Findings *errors) {
    vec_each_ref (error, errors)
        if (verdict_has_finding_like(up_to_tip, error))
            return false;
    vec_each_ref (chart, &up_to_tip->charts)
        if (chart->is_late && !is_late_in(alone, chart->reference))
            return false;
    return true;
}

static bool has_commits(const Repo *repo, const LatePush *late) {
    return (!late->id || repo_has_commit(repo, late->id)) &&
           (!late->base || repo_has_commit(repo, late->base));
}

/* Fills in the verdict's fields of `late`, and gets what the push alone is judged as. */
static bool judge_again(JobRun *run, LatePush *late, const Verdict **verdict) {
    Landings queue = queue_from(run, late);
    if (!queue.len || !has_commits(run->workspace->repo, late)) {
        late->missing = "git no longer has its commits";
        late->error = NULL;
        return true;
    }
    if (!(*verdict = judge_up_to(run, late, &queue, &queue.items[0])))
        return false;
    Findings errors = errors_of(run->arena, *verdict);
    late->missing = first_missing(*verdict);
    late->error = summary_of(run->arena, &errors);
    /* What a cluster may have applied, no later push takes back. */
    if (!errors.len || queue.len == 1 || !late->is_waiting)
        return true;
    const Landing *tip = &queue.items[queue.len - 1];
    const Verdict *up_to_tip = judge_up_to(run, late, &queue, tip);
    if (up_to_tip && is_fix(up_to_tip, *verdict, &errors))
        late->fixed_by = tip->push;
    return up_to_tip != NULL;
}

bool job_charts(JobRun *run) {
    Workspace *workspace = run->workspace;
    const char *stamp = stamp_of(run->arena, workspace);
    LatePushes due = due_pushes(run->arena, workspace);
    vec_each_ref (late, &due) {
        const Verdict *verdict = NULL;
        late->stamp = stamp;
        workspace_forget(workspace);
        if (!judge_again(run, late, &verdict))
            return false;
        ledger_begin(workspace->ledger);
        late_verdict_add(workspace->ledger, late, verdict);
        if (!ledger_commit(workspace->ledger, &run->err))
            return false;
        const char *error = late->fixed_by ? NULL : late->error;
        log_event(&run->log,
                  error           ? LEVEL_ERROR
                  : late->missing ? LEVEL_WARNING
                                  : LEVEL_INFO,
                  "judged again", "ref", late->ref, "commit", late->id, "reason", error, "missing",
                  late->missing, NULL);
    }
    return ledger_ok(workspace->ledger, &run->err);
}
