#include "import/past.h"

#include "base/text.h"
#include "config/policy.h"
#include "git/authorship.h"
#include "import/workers.h"
#include "push/judge.h"
#include "report/progress.h"

enum {
    /* So many commits are planned first and then written at once, so pushes hardly wait for an import. */
    COMMITS_PER_WRITE = 100,
    TRIED_COMMITS = 200,
};

Enforcement past_enforcement(const Workspace *workspace) {
    return config_only_audits(workspace->config) ? REF_AUDITED : REF_ENFORCED;
}

Millis past_time(const Commit *commit) {
    Millis now = clock_now();
    return commit->time < now ? commit->time : now;
}

typedef struct {
    Workspace *workspace;
    const char *ref;
    ImportSummary *summary;
    Arena *arena;
    ImportSteps steps;
} ImportWrite;

static bool record_step(const ImportWrite *pending, const ImportStep *step, Error *err) {
    Workspace *workspace = pending->workspace;
    const Commit *commit = repo_commit(pending->arena, workspace->repo, step->commit, err);
    if (!commit)
        return false;
    Verdict verdict = {.base = step->base,
                       .enforcement = past_enforcement(workspace),
                       .accepted = true,
                       .plan = &(Plan){.changes = step->changes},
                       .upstreams = step->upstreams};
    Push push = {.ref = pending->ref,
                 .old_id = step->base,
                 .new_id = commit->id,
                 .pusher = commit->author,
                 .time = past_time(commit),
                 .origin = ORIGIN_IMPORT,
                 .verdict = &verdict,
                 .past = true,
                 .subject = commit->subject,
                 .author = commit_written_by(pending->arena, workspace->repo, commit, step->base),
                 .forced = FORCED_NO,
                 .clusters = &step->clusters};
    pending->summary->moves += verdict_tally(&verdict).changes[CHANGE_MOVED];
    return ledger_record(workspace->ledger, &push, err) != 0;
}

/* `base` is the commit before the first step. */
static bool write_steps(const ImportWrite *pending, const char *base, bool is_last, Error *err) {
    Ledger *ledger = pending->workspace->ledger;
    PastRange range;
    ledger_begin(ledger);
    bool ok = ledger_past_range(pending->arena, ledger, pending->ref, &range, err) &&
              (!range.after || str_eq(range.after, base) ||
               fail(err, "another `custody install` is importing %s; let that one finish", pending->ref));
    vec_each_ref (step, &pending->steps)
        ok = ok && record_step(pending, step, err);
    if (!ok)
        ledger_rollback(ledger);
    else if (is_last)
        ledger_join_past(ledger);
    return ok && ledger_commit(ledger, err);
}

/* Takes ranges from `*next` on, until there are enough for one write. */
static bool take_steps(ImportWrite *pending, ImportWorkers *ahead, size_t *next, ProgressBar *progress,
                       Error *err) {
    while (*next < progress->total && pending->steps.len < COMMITS_PER_WRITE) {
        CommitRange range;
        progress_show(progress, *next);
        if (!import_workers_next(pending->arena, ahead, &range, err))
            return false;
        vec_append(pending->arena, &pending->steps, &range.steps);
        pending->summary->commits += range.end - *next;
        pending->summary->unreadable += range.unreadable;
        *next = range.end;
    }
    return true;
}

static const char *parent_of(const Strings *commits, size_t index) {
    return index > 0 ? commits->items[index - 1] : NULL;
}

bool past_record(Workspace *workspace, const char *ref, const Strings *commits, size_t done, FILE *progress,
                 ImportSummary *summary, Error *err) {
    Arena *arena = arena_new(workspace->arena, "import");
    /* A second workspace, with no ledger: the ledger knows nothing of the past, and a fork may not use it. */
    BranchPast past = {
        .memory = {workspace_open(arena, workspace->dir, err), 0}, .ref = ref, .commits = commits};
    bool ok = past.memory.workspace != NULL;
    ImportWorkers *ahead = ok ? import_workers_start(arena_new(arena, "import"), &past, done) : NULL;
    ProgressBar bar =
        progress_start(progress, str_format(arena, "importing %s", text_line(arena, ref)), commits->len);
    for (size_t next = done; ok && next < commits->len;) {
        ImportWrite pending = {workspace, ref, summary, arena_new(arena, "import"), {0}};
        const char *base = parent_of(commits, next);
        ok = take_steps(&pending, ahead, &next, &bar, err) &&
             write_steps(&pending, base, next == commits->len, err);
        arena_free(pending.arena);
    }
    progress_end(&bar);
    arena_free(arena);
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
                     (ImportRefusal){commit->id, commit->subject, finding_rule(finding),
                                     str_copy(arena, finding->message), verdict_tally(verdict).errors});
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
    ProgressBar bar = progress_start(progress, "trying the rules", commits->len - first);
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
