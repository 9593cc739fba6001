#include "judge/past.h"

#include "base/text.h"
#include "judge/judge.h"
#include "judge/memory.h"
#include "judge/steps.h"
#include "ledger/past.h"
#include "ledger/sql.h"
#include "report/progress.h"

enum {
    /* A batch is planned first and then written at once, so pushes hardly wait for an import. */
    BATCH_COMMITS = 100,
    /* An owner that stays broken for longer is taken to be broken for good. */
    LONGEST_BREAK = 50,
    TRIED_COMMITS = 200,
};

Standing past_standing(const Workspace *workspace) {
    return workspace->config->policy.audit ? STANDING_AUDITED : STANDING_ENFORCED;
}

Millis past_time(const Commit *commit) {
    Millis now = clock_now();
    return commit->time < now ? commit->time : now;
}

typedef struct {
    Memory memory;
    const char *ref;
    ImportSummary *summary;
    Arena *batch; /* holds everything below */
    const char *base;
    const Fleet *at_base; /* if the last step left one that can serve again */
    Steps steps;
    /* While some owner does not build that did before: */
    bool broken;
    size_t first_broken; /* among the steps */
    Map broken_anyway;   /* the owners that did not build before either */
} Walker;

/* A fleet rendered in place of another keeps that one's names and scopes, and what its broken owners
 * held. After a step that only updates objects there is nothing of the kind to keep. */
static bool only_updates(const Plan *plan) {
    vec_each_ref (change, &plan->changes)
        if (change->kind != CHANGE_UPDATED || str_eq(change->id.group, GROUP_FLUX_KUSTOMIZE) ||
            str_eq(change->id.group, GROUP_CRD))
            return false;
    vec_each (pair, &plan->owners)
        if (!pair.before || !pair.after || pair.before->inventory->state != pair.after->inventory->state)
            return false;
    return true;
}

static const Plan *try_plan(Arena *arena, Walker *walker, const char *before, const char *after, Error *err) {
    const Fleet *known = str_eq(before, walker->base) ? walker->at_base : NULL;
    const Plan *plan =
        judge_plan_onward(arena, walker->memory.workspace, walker->ref, before, known, after, err);
    walker->at_base = plan && only_updates(plan) ? plan->after : NULL;
    if (!plan)
        memory_forget(&walker->memory);
    return plan;
}

static Map failed_owners(Arena *arena, const Fleet *fleet) {
    Map failed = {0};
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            if (owner->inventory->state == INVENTORY_FAILED)
                map_put(arena, &failed, str_format(arena, "%s\n%s", cluster->name, owner->name), NULL);
    return failed;
}

static bool fails_anew(Arena *arena, const Fleet *fleet, const Map *failed_before) {
    Map failed = failed_owners(arena, fleet);
    vec_each (entry, &failed)
        if (!map_has(failed_before, entry.key))
            return true;
    return false;
}

static bool mend_break(Arena *arena, Walker *walker, Error *err) {
    walker->broken = false;
    const char *before = walker->steps.items[walker->first_broken].base;
    const Plan *across = try_plan(arena, walker, before, walker->base, err);
    if (across)
        steps_mend(walker->batch, &walker->steps, walker->first_broken, &across->changes);
    return across || err->kind != ERROR_SYSTEM;
}

/* Looks at the plan of the newest step for the start or the end of a break. */
static bool watch_break(Arena *arena, Walker *walker, const Plan *plan, bool last, Error *err) {
    if (!walker->broken) {
        walker->broken_anyway = failed_owners(walker->batch, plan->before);
        walker->broken = fails_anew(arena, plan->after, &walker->broken_anyway);
        walker->first_broken = walker->steps.len - 1;
        return true;
    }
    bool over = last || walker->steps.len - walker->first_broken >= LONGEST_BREAK ||
                !fails_anew(arena, plan->after, &walker->broken_anyway);
    return !over || mend_break(arena, walker, err);
}

/* A commit that passes a limit makes no step, so the next one is planned across it. The last one
 * always makes a step, which marks the import as done. */
static bool take_step(Arena *arena, Walker *walker, const char *id, bool last, Error *err) {
    Step step = {.commit = repo_commit(walker->batch, walker->memory.workspace->repo, id, err),
                 .base = walker->base};
    if (!step.commit)
        return false;
    const Plan *plan = try_plan(arena, walker, walker->base, id, err);
    if (!plan && err->kind == ERROR_SYSTEM)
        return false;
    walker->summary->commits++;
    walker->summary->unreadable += !plan;
    if (!plan && !last)
        return true;
    if (plan) {
        step.changes = changes_detach(walker->batch, &plan->changes);
        step.upstreams = upstream_changes_detach(walker->batch, &plan->upstreams);
    }
    vec_push(walker->batch, &walker->steps, step);
    walker->base = id;
    return !plan || watch_break(arena, walker, plan, last, err);
}

static void record_step(Walker *walker, const Step *step, Error *err) {
    Workspace *workspace = walker->memory.workspace;
    Verdict verdict = {.base = step->base,
                       .standing = past_standing(workspace),
                       .accepted = true,
                       .plan = &(Plan){.changes = step->changes, .upstreams = step->upstreams}};
    Push push = {.ref = walker->ref,
                 .old_id = step->base,
                 .new_id = step->commit->id,
                 .pusher = step->commit->author,
                 .time = past_time(step->commit),
                 .origin = ORIGIN_IMPORT,
                 .verdict = &verdict,
                 .past = true};
    ledger_record(workspace->ledger, &push, err);
    walker->summary->moves += verdict_tally(&verdict).changes[CHANGE_MOVED];
}

static bool write_batch(Walker *walker, Error *err) {
    Ledger *ledger = walker->memory.workspace->ledger;
    PastRange range;
    sql_begin(ledger);
    if (ledger_past_range(walker->batch, ledger, walker->ref, &range, err) && range.after &&
        !str_eq(range.after, walker->steps.items[0].base)) {
        sql_rollback(ledger);
        return fail(err, "another `custody install` is importing %s; let that one finish", walker->ref);
    }
    vec_each_ref (step, &walker->steps)
        record_step(walker, step, err);
    return sql_commit(ledger, err);
}

/* Imports commits from `*next` on, until a batch is full and no break is open. */
static bool import_batch(Walker *walker, const Strings *commits, size_t *next, Progress *progress,
                         Error *err) {
    bool ok = true;
    while (ok && *next < commits->len && (walker->steps.len < BATCH_COMMITS || walker->broken)) {
        progress_show(progress, *next);
        const char *id = commits->items[(*next)++];
        Arena *arena = arena_new(walker->batch, "commit");
        ok = take_step(arena, walker, id, *next == commits->len, err);
        arena_free(arena);
        if (memory_trim(&walker->memory))
            walker->at_base = NULL;
    }
    return ok && write_batch(walker, err);
}

static const char *parent_of(const Strings *commits, size_t index) {
    return index > 0 ? commits->items[index - 1] : NULL;
}

bool past_record(Workspace *workspace, const char *ref, const Strings *commits, size_t done, FILE *progress,
                 ImportSummary *summary, Error *err) {
    const char *label = str_format(workspace->arena, "importing %s", text_line(workspace->arena, ref));
    Progress bar = progress_start(progress, label, commits->len);
    Walker walker = {
        .memory = {workspace, 0}, .ref = ref, .summary = summary, .base = parent_of(commits, done)};
    bool ok = true;
    for (size_t next = done; ok && next < commits->len;) {
        walker.batch = arena_new(workspace->arena, "import");
        walker.steps = (Steps){0};
        ok = import_batch(&walker, commits, &next, &bar, err);
        arena_free(walker.batch);
    }
    progress_end(&bar);
    return ok;
}

static bool note_refusal(Workspace *workspace, const Verdict *verdict, ImportSummary *summary, Error *err) {
    Arena *arena = workspace->arena;
    vec_each_ref (finding, &verdict->findings) {
        if (!finding_blocks(finding))
            continue;
        const Commit *commit = repo_commit(arena, workspace->repo, verdict->commit, err);
        if (commit)
            vec_push(arena, &summary->refusals,
                     (Refusal){commit->id, commit->subject, finding->rule, str_copy(arena, finding->message),
                               verdict_tally(verdict).errors});
        return commit != NULL;
    }
    return true;
}

/* The import is done by now, so a commit that cannot be judged is only left out of the count. */
static bool try_commit(Workspace *workspace, const Strings *commits, size_t index, ImportSummary *summary,
                       Error *err) {
    Arena *arena = arena_new(workspace->arena, "verdict");
    const Verdict *verdict =
        judge_range(arena, workspace, parent_of(commits, index), commits->items[index], err);
    summary->judged += verdict != NULL;
    bool ok = !verdict || note_refusal(workspace, verdict, summary, err);
    arena_free(arena);
    return ok;
}

bool past_try_rules(Workspace *workspace, const Strings *commits, FILE *progress, ImportSummary *summary,
                    Error *err) {
    size_t first = commits->len > TRIED_COMMITS ? commits->len - TRIED_COMMITS : 0;
    Progress bar = progress_start(progress, "trying the rules", commits->len - first);
    Memory memory = {workspace, 0};
    bool ok = true;
    for (size_t i = first; ok && i < commits->len; i++) {
        progress_show(&bar, i - first);
        ok = try_commit(workspace, commits, i, summary, err);
        memory_trim(&memory);
    }
    progress_end(&bar);
    return ok;
}
