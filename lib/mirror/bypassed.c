#include "mirror/bypassed.h"

#include "git/ancestry.h"
#include "ledger/rejections.h"
#include "mirror/state.h"
#include "push/judge.h"
#include "timeline/keep.h"
#include "workspace/tenancy.h"

enum { MOST_COMMITS_JUDGED_APART = 300 };

const char *bypassed_problem(Arena *arena, const BypassedRef *ref) {
    const char *event = ref->id ? str_format(arena, "moved to %s", short_id(arena, ref->id)) : "was deleted";
    return str_format(arena, "%s %s without the hook, and that is kept from the mirrors: %s", ref->ref, event,
                      str_or(ref->reason, "custody-mirrord has yet to judge it"));
}

/* Only a verdict that is newer than the live tip was made against it. */
static BypassedRef look_up(Arena *arena, Ledger *ledger, const char *name, const char *id,
                           const Landing *tip) {
    BypassedRef ref = {.ref = name,
                       .id = id,
                       .live_id = tip ? tip->id : NULL,
                       .enforcement = tip ? tip->enforcement : REF_IGNORED};
    ref.rejection = rejection_find(ledger, ORIGIN_BYPASSED, name, id, tip ? tip->push : 0);
    ref.last_push = ref.rejection ? ref.rejection : tip ? tip->push : 0;
    ref.reason = ref.rejection ? rejection_summary(arena, ledger, ref.rejection) : NULL;
    return ref;
}

bool bypassed_find(Arena *arena, const Workspace *workspace, BypassedRefs *refs, Error *err) {
    Ledger *ledger = workspace->ledger;
    Landings tips;
    *refs = (BypassedRefs){0};
    if (!ledger_tips(arena, ledger, &tips, err))
        return false;
    Map accepted = {0}, present = {0};
    vec_each_ref (tip, &tips)
        map_put(arena, &accepted, tip->ref, tip);
    Refs real = repo_branches_and_tags(arena, workspace->repo);
    vec_each (ref, &real) {
        const Landing *tip = map_get(&accepted, ref.name);
        map_put(arena, &present, ref.name, ref.id);
        if (!tip || !str_eq(tip->id, ref.id))
            vec_push(arena, refs, look_up(arena, ledger, ref.name, ref.id, tip));
    }
    vec_each_ref (tip, &tips)
        if (tip->id && ref_is_branch_or_tag(tip->ref) && !map_has(&present, tip->ref))
            vec_push(arena, refs, look_up(arena, ledger, tip->ref, NULL, tip));
    return ledger_ok(ledger, err);
}

/* `*unchanged` is false if it was a push after all, caught between moving its ref and being marked as
 * landed, or if the ref has moved again. */
static bool check_unchanged(Arena *arena, const Workspace *workspace, const BypassedRef *ref, bool *unchanged,
                            Error *err) {
    Landings live;
    if (!ledger_confirm(workspace->ledger, workspace->repo, err) ||
        !ledger_landings(arena, workspace->ledger, ref->ref, INT64_MAX, &live, err))
        return false;
    *unchanged = str_eq(live.len > 0 ? live.items[0].id : NULL, ref->live_id) &&
                 str_eq(repo_ref(arena, workspace->repo, ref->ref), ref->id);
    return true;
}

/* The hook and the daemon may judge a value at the same time. Returns the other's refusal, or 0. */
static int64_t rival_rejection(Ledger *ledger, const BypassedRef *ref, const char *id) {
    return rejection_find(ledger, ORIGIN_BYPASSED, ref->ref, id, ref->last_push);
}

/* Records the verdict on the ref's step to `id`. `*row` is 0 if the ref has changed meanwhile. */
static bool record(Arena *arena, Workspace *workspace, const BypassedRef *ref, const char *id,
                   const Verdict *verdict, int64_t *row, Error *err) {
    Push push = {.ref = ref->ref,
                 .old_id = ref->live_id,
                 .new_id = id,
                 .time = clock_now(),
                 .origin = ORIGIN_BYPASSED,
                 .verdict = verdict};
    push_describe(arena, workspace->repo, &push);
    bool unchanged;
    *row = 0;
    ledger_begin(workspace->ledger);
    if (check_unchanged(arena, workspace, ref, &unchanged, err) &&
        (!unchanged || (!verdict->accepted && (*row = rival_rejection(workspace->ledger, ref, id))) ||
         (*row = ledger_record(workspace->ledger, &push, err))))
        return ledger_commit(workspace->ledger, err);
    ledger_rollback(workspace->ledger);
    return false;
}

/* If git has lost the live commit, a new one is judged as a first push, and a deletion has nothing to be
 * judged by. A commit that cannot be kept only makes a later barrier more careful. */
static const Verdict *judge_step(Arena *arena, Workspace *workspace, const BypassedRef *ref, const char *id,
                                 Error *err) {
    bool is_lost = !repo_has_commit(workspace->repo, ref->live_id);
    if (is_lost && !id && (ref_is_tag(ref->ref) || !enforcement_deploys(ref->enforcement))) {
        Verdict deletion = {.ref = ref->ref, .enforcement = ref->enforcement, .accepted = true};
        return arena_copy(arena, &deletion, sizeof deletion);
    }
    RefUpdate update = {.ref = ref->ref, .old_id = is_lost && id ? NULL : ref->live_id, .new_id = id};
    const Verdict *verdict = judge_update(arena, workspace, &update, err);
    if (verdict && enforcement_deploys(verdict->enforcement))
        keep_dropped_commits(workspace, &update, &(Error){.arena = arena});
    return verdict;
}

static Arena *arena_for_verdict(Arena *arena, Workspace *workspace) {
    if ((int64_t)arena_bytes_in_use() > limits.memory / 2)
        workspace_forget(workspace);
    return arena_new(arena, "verdict");
}

static bool each_passes(Arena *arena, Workspace *workspace, const char *base, const Strings *commits) {
    bool passes = true;
    for (size_t i = 0; passes && i < commits->len; base = commits->items[i++]) {
        Arena *scratch = arena_for_verdict(arena, workspace);
        const Verdict *verdict =
            judge_range(scratch, workspace, base, commits->items[i], &(Error){.arena = scratch});
        passes = verdict && verdict->accepted;
        arena_free(scratch);
    }
    return passes;
}

/* The first parents that lead from the live commit to the ref's value, with that value; none if there are too
 * many. */
static Strings commits_to_tip(Arena *arena, const Repo *repo, const BypassedRef *ref) {
    Strings commits = {0};
    bool listed = ref->id && ref_is_branch(ref->ref) && repo_has_commit(repo, ref->live_id) &&
                  repo_range(arena, repo, ref->live_id, ref->id, WALK_FIRST_PARENTS, &commits,
                             &(Error){.arena = arena});
    return listed && commits.len <= MOST_COMMITS_JUDGED_APART ? commits : (Strings){0};
}

/* Records all but the last, for as long as they are accepted. */
static bool land_commits(Arena *arena, Workspace *workspace, BypassedRef *ref, const Strings *commits,
                         Error *err) {
    bool ok = true;
    int64_t row = 1;
    for (size_t i = 0; ok && row && i + 1 < commits->len; i++) {
        Arena *scratch = arena_for_verdict(arena, workspace);
        const Verdict *verdict = judge_step(scratch, workspace, ref, commits->items[i], err);
        row = 0;
        ok = verdict &&
             (!verdict->accepted || record(scratch, workspace, ref, commits->items[i], verdict, &row, err));
        if (ok && row) {
            ref->live_id = commits->items[i];
            ref->last_push = row;
        }
        arena_free(scratch);
    }
    return ok;
}

/* A protection and the move that needs it fail as one step. Apart they pass, and a barrier then parts them.
 */
static const Verdict *judge_tip(Arena *arena, Workspace *workspace, BypassedRef *ref, Error *err) {
    const Verdict *verdict = judge_step(arena, workspace, ref, ref->id, err);
    Strings commits =
        verdict && !verdict->accepted ? commits_to_tip(arena, workspace->repo, ref) : (Strings){0};
    if (commits.len < 2)
        return verdict;
    if (each_passes(arena, workspace, ref->live_id, &commits) &&
        !land_commits(arena, workspace, ref, &commits, err))
        return NULL;
    return judge_step(arena, workspace, ref, ref->id, err);
}

bool bypassed_judge(Arena *arena, Workspace *workspace, BypassedRef *ref, Error *err) {
    bool unchanged;
    int64_t row;
    ref->rejection = 0;
    if (!check_unchanged(arena, workspace, ref, &unchanged, err))
        return false;
    if (!unchanged)
        return true;
    const Verdict *verdict = judge_tip(arena, workspace, ref, err);
    if (!verdict || !record(arena, workspace, ref, ref->id, verdict, &row, err))
        return false;
    if (row && !verdict->accepted) {
        ref->rejection = row;
        ref->reason = rejection_summary(arena, workspace->ledger, row);
    }
    return true;
}

bool bypassed_catch_up(Arena *arena, Workspace *workspace, const char *ref, const char *id, Error *err) {
    Landings live;
    if (!ledger_landings(arena, workspace->ledger, ref, INT64_MAX, &live, err))
        return false;
    if (!id || live.len == 0 || !landing_deploys(&live.items[0]) || str_eq(live.items[0].id, id))
        return true;
    BypassedRef bypassed = look_up(arena, workspace->ledger, ref, id, &live.items[0]);
    return bypassed.rejection || bypassed_judge(arena, workspace, &bypassed, err);
}

static bool is_read_by_all(Workspace *workspace, const MirrorConfig *mirror, const Plan *plan) {
    if (!plan)
        return workspace->config->mirrors.len == 1;
    vec_each (cluster, &plan->before->clusters)
        if (tenancy_reads_any_mirror(workspace, cluster) ? !tenancy_reads_mirror(workspace, cluster, mirror)
                                                         : workspace->config->mirrors.len > 1)
            return false;
    return true;
}

bool bypassed_take_mirrored(Arena *arena, Workspace *workspace, const MirrorConfig *mirror,
                            const BypassedRef *ref, const char *remote_id, bool *taken, Error *err) {
    const Repo *repo = workspace->repo;
    *taken = false;
    if (!(ref_is_tag(ref->ref) ? remote_id && str_eq(ref->id, remote_id)
                               : repo_includes(repo, ref->id, remote_id)) ||
        repo_includes(repo, ref->live_id, remote_id) ||
        str_eq(step_last_shown(arena, workspace->ledger, mirror->name, ref->ref).id, remote_id))
        return true;
    const Verdict *judged = judge_step(arena, workspace, ref, remote_id, err);
    if (!judged)
        return false;
    if (!judged->accepted && !is_read_by_all(workspace, mirror, judged->plan))
        return true;
    Verdict verdict = *judged;
    verdict.accepted = true;
    int64_t row;
    bool recorded = record(arena, workspace, ref, remote_id, &verdict, &row, err);
    *taken = row != 0;
    return recorded;
}
