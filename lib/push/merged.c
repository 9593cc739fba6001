#include "push/merged.h"

#include "base/attempt.h"
#include "git/ancestry.h"
#include "ledger/overrides.h"

static bool same_file(const Entry *a, const Entry *b) {
    return a && b ? digest_eq(entry_id(a), entry_id(b)) : a == b;
}

Takeover step_takeover(const RefContext *ref_context, const Verdict *verdict, const char *tip) {
    const Repo *repo = ref_context->workspace->repo;
    if (!verdict->base || !verdict->commit || !repo_has_commit(repo, tip) ||
        repo_includes(repo, verdict->base, tip))
        return TAKES_NOTHING;
    if (repo_includes(repo, verdict->commit, tip))
        return TAKES_ALL;
    const char *fork = repo_merge_base(ref_context->arena, repo, verdict->base, tip);
    const Snapshot *before = ref_context_tree(ref_context, verdict->base),
                   *after = ref_context_tree(ref_context, verdict->commit);
    FileChanges edits =
        snapshot_diff(ref_context_tree(ref_context, fork), ref_context_tree(ref_context, tip));
    bool brings_any = false, copies_any = false, lacks_any = false;
    vec_each (edit, &edits) {
        attempt_progress(edit.path);
        const Entry *was = snapshot_find(before, edit.path), *is = snapshot_find(after, edit.path);
        lacks_any |= !same_file(is, edit.after) && (same_file(was, edit.before) || same_file(was, is));
        copies_any |= same_file(is, edit.after) && !same_file(was, is);
        brings_any |= !same_file(was, is);
    }
    if (brings_any && !lacks_any)
        return TAKES_ALL;
    return copies_any ? TAKES_PART : TAKES_NOTHING;
}

/* The policy has yet to say which findings are errors. */
static bool matches_a_finding(const Allowance *allowance, const Findings *findings) {
    vec_each_ref (finding, findings)
        if (allowance_matches(allowance, finding))
            return true;
    return false;
}

void offer_branch_allowances(const RefContext *ref_context, Verdict *verdict) {
    Ledger *ledger = ref_context->workspace->ledger;
    if (!ledger || verdict->findings.len == 0)
        return;
    Allowances allowances = ledger_branch_allowances(ref_context->arena, ledger, verdict->ref, clock_now());
    vec_each (allowance, &allowances) {
        if (!matches_a_finding(&allowance, &verdict->findings) ||
            step_takeover(ref_context, verdict, allowance.commit) != TAKES_ALL)
            continue;
        allowance.commit = NULL;
        vec_push(ref_context->arena, &verdict->allowances, allowance);
    }
}
