#include "judge/import.h"

#include "base/attempt.h"
#include "base/text.h"
#include "judge/past.h"
#include "ledger/past.h"
#include "ledger/sql.h"
#include "report/summary.h"
#include "report/wrap.h"

enum { MOST_REFUSALS = 10 };

typedef struct {
    Workspace *workspace;
    const char *branch;
    Strings *refs;
} Following;

static void add_followed(void *context) {
    Following *following = context;
    Arena *arena = following->workspace->arena;
    Error ignored = error_in(arena);
    const Fleet *fleet = workspace_fleet(following->workspace, following->branch, &ignored);
    if (fleet)
        vec_each (ref, &fleet->followed_refs)
            strings_add(arena, following->refs, str_copy(arena, ref));
}

/* The main branches, and the refs that their sources follow. One that cannot be read follows none. */
static Strings deploy_refs(Workspace *workspace) {
    Strings main_branches = workspace_main_branches(workspace), refs = {0};
    vec_append(workspace->arena, &refs, &main_branches);
    vec_each (branch, &main_branches) {
        Error ignored = error_in(workspace->arena);
        if (repo_ref(workspace->arena, workspace->repo, branch) &&
            !attempt(add_followed, &(Following){workspace, branch, &refs}, &ignored))
            workspace_forget(workspace);
    }
    return refs;
}

static bool is_branch(const char *ref) {
    return str_starts(ref, "refs/heads/");
}

static void record_tip(Arena *arena, Workspace *workspace, Ref ref, bool deploys, Error *err) {
    /* A tag may point at something other than a commit. */
    Error ignored = error_in(arena);
    const char *id = repo_resolve(arena, workspace->repo, ref.id, &ignored);
    const Commit *commit = id ? repo_commit(arena, workspace->repo, id, &ignored) : NULL;
    Standing otherwise = is_branch(ref.name) ? STANDING_ADVISED : STANDING_IGNORED;
    Verdict verdict = {.standing = deploys ? past_standing(workspace) : otherwise, .accepted = true};
    Push push = {.ref = ref.name,
                 .new_id = ref.id,
                 .pusher = commit ? commit->author : NULL,
                 .time = commit ? past_time(commit) : clock_now(),
                 .origin = ORIGIN_IMPORT,
                 .verdict = &verdict};
    ledger_record(workspace->ledger, &push, err);
}

static bool record_tips(Workspace *workspace, const Strings *deploying, Error *err) {
    Ledger *ledger = workspace_ledger(workspace, LEDGER_WRITE, err);
    if (!ledger)
        return false;
    Arena *arena = arena_new(workspace->arena, "baseline");
    sql_begin(ledger);
    Refs refs = repo_refs(arena, workspace->repo, "refs/");
    /* A ref that a push has just made is that push's. A failure sticks until the commit. */
    ledger_confirm(ledger, workspace->repo, err);
    vec_each (ref, &refs)
        if ((is_branch(ref.name) || str_starts(ref.name, "refs/tags/")) &&
            !ledger_knows_ref(ledger, ref.name, ref.id))
            record_tip(arena, workspace, ref, strings_contain(deploying, ref.name), err);
    arena_free(arena);
    return sql_commit(ledger, err);
}

bool import_baseline(Workspace *workspace, Error *err) {
    Strings deploying = deploy_refs(workspace);
    return record_tips(workspace, &deploying, err);
}

static bool import_branch(Workspace *workspace, const char *ref, FILE *progress, ImportSummary *summary,
                          Error *err) {
    Arena *arena = workspace->arena;
    PastRange range;
    Strings commits = {0};
    if (!ledger_past_range(arena, workspace->ledger, ref, &range, err))
        return false;
    if (!range.until || str_eq(range.after, range.until))
        return true;
    if (!repo_range(arena, workspace->repo, range.after, range.until, WALK_FIRST_PARENTS, &commits, err) ||
        !past_record(workspace, ref, range.after, &commits, progress, summary, err))
        return false;
    vec_push(arena, &summary->branches, ref);
    /* What a followed branch deploys depends on the main one, whose past state is not known. */
    Strings main_branches = workspace_main_branches(workspace);
    return !strings_contain(&main_branches, ref) ||
           past_try_rules(workspace, range.until, progress, summary, err);
}

bool import_history(Workspace *workspace, FILE *progress, ImportSummary *summary, Error *err) {
    *summary = (ImportSummary){.audit = workspace->config->policy.audit};
    Strings deploying = deploy_refs(workspace);
    if (!record_tips(workspace, &deploying, err))
        return false;
    vec_each (ref, &deploying)
        if (is_branch(ref) && !import_branch(workspace, ref, progress, summary, err)) {
            error_prefix(err, "cannot import the past of %s", ref);
            return false;
        }
    return true;
}

static const char *refusals_by_rule(Arena *arena, const ImportSummary *summary) {
    size_t by_rule[RULE_COUNT] = {0};
    vec_each (refusal, &summary->refusals)
        by_rule[refusal.rule]++;
    return rule_counts_format(arena, by_rule);
}

static void print_refusals(Buf *out, const ImportSummary *summary) {
    size_t count = summary->refusals.len;
    wrap_add(out, "",
             str_format(out->arena,
                        "Of the last %zu commit%s, custody would have refused %zu (%s):", summary->judged,
                        plural(summary->judged), count, refusals_by_rule(out->arena, summary)));
    for (size_t i = 0; i < count && i < MOST_REFUSALS; i++) {
        const Refusal *refusal = &summary->refusals.items[count - 1 - i];
        buf_printf(out, "  %.10s %s\n    error[%s] %s", refusal->commit,
                   text_line(out->arena, refusal->subject), rule_names[refusal->rule],
                   text_line(out->arena, refusal->message));
        if (refusal->errors > 1)
            buf_printf(out, " (and %zu more)", refusal->errors - 1);
        buf_add_char(out, '\n');
    }
    if (count > MOST_REFUSALS)
        buf_printf(out, "  ... and %zu older\n", count - MOST_REFUSALS);
    buf_add_str(out, "`custody check COMMIT~..COMMIT` says why.\n");
    wrap_add(out, "",
             summary->audit ? "The mode is audit, so such pushes are recorded and accepted."
                            : "Such pushes are refused from now on. To only record and warn, set "
                              "`policy: {mode: audit}` in custody/config.yaml.");
}

void import_summary_print(Buf *out, const ImportSummary *summary) {
    if (summary->branches.len == 0)
        return;
    wrap_add(out, "",
             str_format(out->arena, "Imported %zu commit%s of %s with %zu move%s; see `custody history`.",
                        summary->commits, plural(summary->commits),
                        str_join(out->arena, &summary->branches, ", "), summary->moves,
                        plural(summary->moves)));
    if (summary->unreadable)
        buf_printf(out, "%zu of them could not be read; their changes count for the next one that could.\n",
                   summary->unreadable);
    if (summary->refusals.len)
        print_refusals(out, summary);
    else if (summary->judged)
        buf_printf(out, "Of the last %zu commit%s, custody would have refused none.\n", summary->judged,
                   plural(summary->judged));
}
