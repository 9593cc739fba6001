#include "mirror/bypassed.h"

#include "git/ref_kind.h"
#include "mirror/steps.h"
#include "push/judge.h"

const char *rejection_summary(Arena *arena, Ledger *ledger, int64_t push) {
    const char *first = NULL;
    size_t count = 0;
    const char *sql = "SELECT 'error[' || rule || '] ' || message FROM finding "
                      "WHERE push = ? AND severity = 'error' AND allowed_by IS NULL ORDER BY id";
    for (Rows *row = sql_query(ledger, sql, "i", push); sql_next(row);)
        if (count++ == 0)
            first = sql_text(arena, row, 0);
    if (count > 1)
        return str_format(arena, "%s (and %zu more)", first, count - 1);
    return str_or(first, "refused with the rest of its push");
}

const char *bypassed_problem(Arena *arena, const BypassedRef *stray) {
    const char *event =
        stray->id ? str_format(arena, "moved to %s", short_id(arena, stray->id)) : "was deleted";
    return str_format(arena, "%s %s without the hook, and that is kept from the mirrors: %s", stray->ref,
                      event, str_or(stray->reason, "custody-mirrord has yet to judge it"));
}

/* Only a verdict that is newer than the live tip was made against it. */
static void add_stray(Arena *arena, Ledger *ledger, BypassedRefs *strays, const char *ref, const char *id,
                      const Landing *tip) {
    BypassedRef stray = {.ref = ref, .id = id, .live_id = tip ? tip->id : NULL};
    int64_t push = sql_value(ledger,
                             "SELECT max(id) FROM push WHERE id > ? AND ref = ? AND new_id IS ? "
                             "AND origin = 'bypassed' AND NOT accepted",
                             "iss", tip ? tip->push : 0, ref, id);
    if (push) {
        stray.rejected_at = sql_value(ledger, "SELECT time FROM push WHERE id = ?", "i", push);
        stray.reason = rejection_summary(arena, ledger, push);
    }
    vec_push(arena, strays, stray);
}

bool bypassed_ever_rejected(Ledger *ledger) {
    return sql_value(ledger, "SELECT 1 FROM push WHERE NOT accepted AND origin = 'bypassed'", "") != 0;
}

bool bypassed_find(Arena *arena, const Workspace *workspace, BypassedRefs *strays, Error *err) {
    Ledger *ledger = workspace->ledger;
    Landings tips;
    *strays = (BypassedRefs){0};
    if (!ledger_tips(arena, ledger, &tips, err))
        return false;
    Map accepted = {0}, present = {0};
    vec_each_ref (tip, &tips)
        map_put(arena, &accepted, tip->ref, tip);
    Refs refs = repo_refs(arena, workspace->repo, "refs/heads/");
    Refs tags = repo_refs(arena, workspace->repo, "refs/tags/");
    vec_append(arena, &refs, &tags);
    vec_each (ref, &refs) {
        const Landing *tip = map_get(&accepted, ref.name);
        map_put(arena, &present, ref.name, ref.id);
        if (!tip || !str_eq(tip->id, ref.id))
            add_stray(arena, ledger, strays, ref.name, ref.id, tip);
    }
    vec_each_ref (tip, &tips)
        if (tip->id && ref_is_branch_or_tag(tip->ref) && !map_has(&present, tip->ref))
            add_stray(arena, ledger, strays, tip->ref, NULL, tip);
    return sql_ok(ledger, err);
}

/* Not so if it was a push after all, caught between moving its ref and being marked as landed. */
static bool still_astray(Arena *arena, const Workspace *workspace, const BypassedRef *stray, bool *astray,
                         Error *err) {
    Landings live;
    if (!ledger_confirm(workspace->ledger, workspace->repo, err) ||
        !ledger_landings(arena, workspace->ledger, stray->ref, INT64_MAX, &live, err))
        return false;
    *astray = str_eq(live.len > 0 ? live.items[0].id : NULL, stray->live_id) &&
              str_eq(repo_ref(arena, workspace->repo, stray->ref), stray->id);
    return true;
}

static bool record_if_astray(Arena *arena, Workspace *workspace, BypassedRef *stray, const Verdict *verdict,
                             Error *err) {
    bool astray;
    if (!still_astray(arena, workspace, stray, &astray, err))
        return false;
    if (!astray)
        return true;
    Push push = {.ref = stray->ref,
                 .old_id = stray->live_id,
                 .new_id = stray->id,
                 .time = clock_now(),
                 .origin = ORIGIN_BYPASSED,
                 .verdict = verdict};
    push_describe(arena, workspace->repo, &push);
    int64_t row = ledger_record(workspace->ledger, &push, err);
    if (row && !verdict->accepted) {
        stray->rejected_at = push.time;
        stray->reason = rejection_summary(arena, workspace->ledger, row);
    }
    return row != 0;
}

bool bypassed_judge(Arena *arena, Workspace *workspace, BypassedRef *stray, Error *err) {
    bool astray;
    stray->rejected_at = 0;
    if (!still_astray(arena, workspace, stray, &astray, err))
        return false;
    if (!astray)
        return true;
    RefUpdate update = {.ref = stray->ref, .old_id = stray->live_id, .new_id = stray->id};
    const Verdict *verdict = judge_update(arena, workspace, &update, err);
    if (!verdict)
        return false;
    sql_begin(workspace->ledger);
    if (record_if_astray(arena, workspace, stray, verdict, err))
        return sql_commit(workspace->ledger, err);
    sql_rollback(workspace->ledger);
    return false;
}
