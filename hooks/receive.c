#include "hooks/receive.h"

#include "base/limits.h"
#include "git/ref_kind.h"
#include "hooks/protocol.h"
#include "import/import.h"
#include "ledger/pushes.h"
#include "ledger/split.h"
#include "mirror/bypassed.h"
#include "mirror/release.h"
#include "mirror/wake.h"
#include "push/judge.h"
#include "report/report.h"
#include "status/guard.h"
#include "status/notice.h"
#include "timeline/keep.h"
#include "workspace/pusher.h"
#include "workspace/state_file.h"

/* Forges make refs of their own for pull requests and the like, which no mirror takes. */
static bool worth_recording(const Verdict *verdict) {
    return verdict->enforcement != REF_IGNORED || ref_is_tag(verdict->ref);
}

/* git moves no ref of a refused push, so only the verdicts that refused it are kept. */
static bool record(Workspace *workspace, const RefUpdates *updates, const Verdict *verdicts, bool accepted,
                   Error *err) {
    VEC(Push) pushes = {0};
    for (size_t i = 0; i < updates->len; i++) {
        const RefUpdate *update = &updates->items[i];
        if (verdicts[i].accepted != accepted || !worth_recording(&verdicts[i]))
            continue;
        Push push = {.ref = update->ref,
                     .old_id = update->old_id,
                     .new_id = update->new_id,
                     .pusher = update->pusher,
                     .origin = ORIGIN_PUSH,
                     .verdict = &verdicts[i]};
        push_describe(workspace->arena, workspace->repo, &push);
        vec_push(workspace->arena, &pushes, push);
    }
    ledger_begin(workspace->ledger);
    vec_each_ref (push, &pushes) {
        push->time = clock_now();
        if (!ledger_record(workspace->ledger, push, err)) {
            ledger_rollback(workspace->ledger);
            return false;
        }
    }
    return ledger_commit(workspace->ledger, err);
}

/* Replaces the client's claims with the truth, and returns the claimed old ids. */
static const char **read_real_refs(Workspace *workspace, RefUpdates *updates) {
    Arena *arena = workspace->arena;
    PushOptions options = protocol_push_options(arena);
    vec_each (option, &options.unknown)
        protocol_say(
            arena,
            "unknown push option '%s'; there are custody.allow=RULE[:OBJECT][@CLUSTER], custody.reason=TEXT "
            "and custody.release",
            option);
    const char *pusher = pusher_name(arena);
    const char **claimed = NEW_ARRAY(arena, const char *, updates->len);
    vec_each_ref (update, updates) {
        claimed[update - updates->items] = update->old_id;
        update->ref = repo_real_ref(arena, workspace->repo, update->ref);
        update->old_id = repo_ref(arena, workspace->repo, update->ref);
        update->pusher = pusher;
        update->allow = options.allow;
        update->reason = options.reason;
    }
    return claimed;
}

/* Whether another push has moved the ref: before this one read it, or while this one was judged. In the
 * first case git would land a step that nobody judged, should the ref reach the claimed id after all. In
 * the second the verdict may be against the other push, whose additions this one then seems to delete. */
static bool lost_race(const Workspace *workspace, const RefUpdate *update, const char *claimed) {
    return !str_eq(claimed, update->old_id) ||
           !str_eq(repo_ref(workspace->arena, workspace->repo, update->ref), update->old_id);
}

/* What cannot be judged now stays a bypass, and the push answers for it. */
static void judge_unknown_tips(Workspace *workspace, const RefUpdates *updates) {
    Error ignored = error_in(workspace->arena);
    vec_each_ref (update, updates)
        bypassed_catch_up(workspace->arena, workspace, update->ref, update->old_id, &ignored);
}

static void keep_running_commits(Workspace *workspace, const RefUpdates *updates, const Verdict *verdicts) {
    Error err = error_in(workspace->arena);
    for (size_t i = 0; i < updates->len; i++)
        if (enforcement_deploys(verdicts[i].enforcement) &&
            !keep_dropped_commits(workspace, &updates->items[i], &err))
            protocol_say(workspace->arena, "no copy is kept of what this drops from %s: %s",
                         updates->items[i].ref, error_format(&err));
}

bool pre_receive(Workspace *workspace, RefUpdates *updates, bool *accepted, Error *err) {
    Arena *arena = workspace->arena;
    *accepted = (int64_t)updates->len <= limits.refs;
    if (!*accepted) {
        protocol_say(arena,
                     "error[limit] the push has %zu refs, more than %lld (limits.refs); push them in parts",
                     updates->len, (long long)limits.refs);
        return true;
    }
    const char **claimed = read_real_refs(workspace, updates);
    if (!workspace_ledger(workspace, LEDGER_WRITE, err) ||
        !ledger_confirm(workspace->ledger, workspace->repo, err) ||
        !repo_add_quarantine(workspace->repo, err))
        return false;
    GuardFault loss = guard_ledger_was_lost(arena, workspace);
    if (loss.message)
        protocol_say(arena, "%s; tell the server's admin, who can run `custody doctor`", loss.message);
    cache_start_filling(workspace->cache);
    judge_unknown_tips(workspace, updates);
    const Verdict *verdicts = judge_push(arena, workspace, updates, err);
    if (!verdicts)
        return false;
    cache_save(workspace->cache);

    Buf report = buf_new(arena);
    for (size_t i = 0; i < updates->len; i++) {
        const RefUpdate *update = &updates->items[i];
        if (enforcement_deploys(verdicts[i].enforcement) && update->new_id &&
            lost_race(workspace, update, claimed[i])) {
            protocol_say(arena, "%s has moved since this push began; fetch, and push again", update->ref);
            *accepted = false;
            return true;
        }
        *accepted &= verdicts[i].accepted;
        report_text(&report, &verdicts[i], (TextStyle){.quiet = true});
    }
    /* An acceptance is announced only once it is on record; a refusal stands either way. */
    bool recorded = record(workspace, updates, verdicts, *accepted, err);
    if (*accepted && !recorded)
        return false;
    protocol_tell(arena, report.data);
    if (!recorded)
        protocol_say(arena, "the refusal is not on record: %s", error_format(err));
    if (*accepted)
        keep_running_commits(workspace, updates, verdicts);
    else
        mirror_wake(workspace);
    return true;
}

static void release(Workspace *workspace, const RefUpdate *update, const char *pusher) {
    Error err = error_in(workspace->arena);
    if (!mirror_release(workspace, update->ref, update->new_id, pusher, &err))
        protocol_say(workspace->arena, "%s is not released: %s", update->ref, error_format(&err));
}

bool post_receive(Workspace *workspace, RefUpdates *updates, Error *err) {
    Arena *arena = workspace->arena;
    if (workspace->state_dir)
        state_note_post_receive(workspace->state_dir);
    Ledger *ledger = workspace_ledger(workspace, LEDGER_WRITE, err);
    if (!ledger)
        return false;
    const char *pusher = pusher_name(arena);
    bool releases = protocol_push_options(arena).release, marked = true;
    vec_each_ref (update, updates) {
        update->ref = repo_real_ref(arena, workspace->repo, update->ref);
        if (releases)
            release(workspace, update, pusher);
    }
    ledger_begin_unsynced(ledger);
    vec_each_ref (update, updates)
        marked =
            marked && ledger_mark_landed(ledger, update->ref, update->old_id, update->new_id, pusher, err);
    if (!marked)
        ledger_rollback(ledger);
    marked = marked && ledger_commit(ledger, err);
    mirror_wake(workspace);
    if (!marked)
        return false;
    keep_only_unsettled(workspace);
    Strings notices = mirror_notices(arena, workspace);
    vec_each (notice, &notices)
        protocol_say(arena, "%s", notice);
    /* Once after a migration. Later pushes bring their clusters' names themselves. */
    return !ledger_has_untraced(ledger) || import_cluster_names(workspace, err);
}
