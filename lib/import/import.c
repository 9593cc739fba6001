#include "import/import.h"

#include "base/text.h"
#include "config/policy.h"
#include "import/past.h"
#include "report/summary.h"
#include "report/wrap.h"
#include "workspace/role.h"

enum { MOST_REFUSALS = 10 };

/* Returns the first parents of `tip`, oldest first, as far back as the repository has them: it may be
 * shallow, and what a force push left behind may be gone. */
static Strings first_parents(Arena *arena, const Repo *repo, const char *tip) {
    Strings newest_first = {0}, commits = {0};
    while (tip) {
        Arena *scratch = arena_new(arena, "commit");
        Error absent = error_in(scratch);
        const Commit *commit = repo_commit(scratch, repo, tip, &absent);
        if (commit)
            vec_push(arena, &newest_first, tip);
        tip = commit && commit->parents.len ? str_copy(arena, commit->parents.items[0]) : NULL;
        arena_free(scratch);
    }
    while (newest_first.len > 0)
        vec_push(arena, &commits, newest_first.items[--newest_first.len]);
    return commits;
}

/* Returns how many of `commits` need no import: up to the last one imported, and those that the branch
 * shares with one that came before it. Adds all to `seen`. */
static size_t count_done(Arena *arena, const Strings *commits, const char *imported, Map *seen) {
    size_t done = 0;
    vec_each (commit, commits)
        if (!map_add(arena, seen, commit, NULL) || str_eq(commit, imported))
            done = commit_index + 1;
    return done;
}

static bool import_branch(Workspace *workspace, const char *ref, bool is_main, Map *seen, FILE *progress,
                          ImportSummary *summary, Error *err) {
    Arena *arena = workspace->arena;
    PastRange range;
    if (!ledger_past_range(arena, workspace->ledger, ref, &range, err))
        return false;
    Strings commits = first_parents(arena, workspace->repo, range.until);
    size_t done = count_done(arena, &commits, range.after, seen);
    if (done == commits.len)
        return true;
    vec_push(arena, &summary->branches, ref);
    /* What another branch deploys depends on the main one, whose state at the time is not known. */
    return past_record(workspace, ref, &commits, done, progress, summary, err) &&
           (!is_main || past_try_rules(workspace, &commits, progress, summary, err));
}

bool import_history(Workspace *workspace, FILE *progress, ImportSummary *summary, Error *err) {
    *summary = (ImportSummary){.audit = config_only_audits(workspace->config)};
    Landings tips;
    if (!import_baseline(workspace, progress, err) ||
        !ledger_tips(workspace->arena, workspace->ledger, &tips, err))
        return false;
    Strings branches = workspace_main_branches(workspace);
    size_t main_count = branches.len;
    vec_each (tip, &tips)
        if (ref_is_branch(tip.ref) && enforcement_deploys(tip.enforcement))
            strings_add(workspace->arena, &branches, tip.ref);
    Map seen = {0};
    vec_each (ref, &branches)
        if (!import_branch(workspace, ref, ref_index < main_count, &seen, progress, summary, err)) {
            error_prefix(err, "cannot import the past of %s", ref);
            return false;
        }
    return true;
}

static const char *refusals_by_rule(Arena *arena, const ImportSummary *summary) {
    Strings rules = {0};
    vec_each (refusal, &summary->refusals)
        vec_push(arena, &rules, refusal.rule);
    return rule_counts_format(arena, &rules);
}

static void print_refusals(Buf *out, const ImportSummary *summary) {
    size_t count = summary->refusals.len;
    wrap_add(out, "",
             str_format(out->arena,
                        "Of the last %zu commit%s, custody would have refused %zu (%s):", summary->judged,
                        plural(summary->judged), count, refusals_by_rule(out->arena, summary)));
    for (size_t i = 0; i < count && i < MOST_REFUSALS; i++) {
        const ImportRefusal *refusal = &summary->refusals.items[count - 1 - i];
        buf_printf(out, "  %.10s %s\n    error[%s] %s", refusal->commit,
                   text_line(out->arena, refusal->subject), refusal->rule,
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
             str_format(out->arena, "Imported %zu commit%s of %s with %zu move%s.", summary->commits,
                        plural(summary->commits), str_join(out->arena, &summary->branches, ", "),
                        summary->moves, plural(summary->moves)));
    if (summary->moves)
        buf_add_str(out, "`custody history` says what moved, when, and by whom.\n");
    if (summary->unreadable)
        buf_printf(out, "%zu of them could not be read; their changes count for the next one that could.\n",
                   summary->unreadable);
    if (summary->refusals.len)
        print_refusals(out, summary);
    else if (summary->judged)
        buf_printf(out, "Of the last %zu commit%s, custody would have refused none.\n", summary->judged,
                   plural(summary->judged));
}
