#include "jobs/inbound.h"

#include <sys/stat.h>

#include "git/ancestry.h"
#include "git/oid.h"
#include "git/sharing.h"
#include "ledger/rejections.h"
#include "mirror/bypassed.h"
#include "mirror/signatures.h"
#include "push/judge.h"
#include "timeline/range.h"

static void free_commit(void *commit) {
    git_commit_free(commit);
}

static void free_index(void *index) {
    git_index_free(index);
}

static void free_tree(void *tree) {
    git_tree_free(tree);
}

static void free_signature(void *signature) {
    git_signature_free(signature);
}

static git_commit *look_up(Arena *arena, const Repo *repo, const char *id) {
    git_oid oid;
    git_commit *commit;
    if (!oid_parse(id, &oid) || git_commit_lookup(&commit, repo->git, &oid) != 0)
        return NULL;
    arena_defer(arena, free_commit, commit);
    return commit;
}

static const char *first_conflict(Arena *arena, git_index *index) {
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        if (git_index_entry_is_conflict(entry))
            return str_copy(arena, entry->path);
    }
    return NULL;
}

/* It is dated by its parents, so the same merge is always the same commit. */
static const char *commit_merge(JobRun *run, const char *ref, git_index *index,
                                const git_commit *parents[2]) {
    git_repository *git = run->workspace->repo->git;
    git_oid tree_id, commit_id;
    git_tree *tree;
    git_signature *custody;
    if (git_index_write_tree_to(&tree_id, index, git) != 0 || git_tree_lookup(&tree, git, &tree_id) != 0)
        return NULL;
    arena_defer(run->arena, free_tree, tree);
    git_time_t ours = git_commit_time(parents[0]), theirs = git_commit_time(parents[1]);
    if (git_signature_new(&custody, "custody-mirrord", "custody-mirrord@localhost",
                          ours > theirs ? ours : theirs, 0) != 0)
        return NULL;
    arena_defer(run->arena, free_signature, custody);
    const char *message = str_format(run->arena, "Merge %s of mirror %s\n", ref, run->mirror->name);
    if (git_commit_create(&commit_id, git, NULL, custody, custody, NULL, message, tree, 2, parents) != 0)
        return NULL;
    return oid_hex(run->arena, &commit_id);
}

/* Sets the obstacle if a source on either side would refuse an unsigned merge. */
static bool check_unsigned(JobRun *run, const Landing *tip, const char *theirs, Inbound *inbound) {
    const Config *config = run->workspace->config;
    const Plan *plan = judge_plan(run->arena, run->workspace, tip->ref, tip->id, theirs, &run->err);
    if (!plan)
        return false;
    const Object *source = source_verifying(run->arena, config, plan->before, tip->ref);
    if (source || (source = source_verifying(run->arena, config, plan->after, tip->ref)))
        inbound->obstacle =
            str_format(run->arena, "%s verifies signatures, which a merge by custody would lack",
                       identity_format(run->arena, source->id));
    return true;
}

/* Sets `*merged`, or the obstacle. */
static bool merge(JobRun *run, const Landing *tip, const char *theirs, const char **merged,
                  Inbound *inbound) {
    if (!check_unsigned(run, tip, theirs, inbound))
        return false;
    if (inbound->obstacle)
        return true;
    const Repo *repo = run->workspace->repo;
    const git_commit *parents[] = {look_up(run->arena, repo, tip->id), look_up(run->arena, repo, theirs)};
    git_index *index;
    if (!parents[0] || !parents[1] || git_merge_commits(&index, repo->git, parents[0], parents[1], NULL) != 0)
        return repo_fail(&run->err, "cannot merge %s", theirs);
    arena_defer(run->arena, free_index, index);
    const char *conflict = first_conflict(run->arena, index);
    if (conflict) {
        inbound->obstacle = str_format(run->arena, "merging it conflicts in %s", conflict);
        return true;
    }
    *merged = commit_merge(run, tip->ref, index, parents);
    return *merged || repo_fail(&run->err, "cannot commit the merge of %s", theirs);
}

/* Only if nobody has pushed meanwhile; `*moved` tells. */
static bool move_ref(JobRun *run, const Push *push, bool *moved) {
    git_oid old_id, new_id;
    git_reference *ref = NULL;
    oid_parse(push->old_id, &old_id);
    oid_parse(push->new_id, &new_id);
    int result = git_reference_create_matching(&ref, run->workspace->repo->git, push->ref, &new_id, true,
                                               &old_id, push->pusher);
    git_reference_free(ref);
    *moved = result == 0;
    return *moved || result == GIT_EMODIFIED || result == GIT_ELOCKED ||
           repo_fail(&run->err, "cannot move %s", push->ref);
}

/* Sets `*rejection` to the row of the push if it is rejected. That stands until `custody retry`. */
static bool judge_once(JobRun *run, Push *push, const Landing *tip, int64_t *rejection) {
    Ledger *ledger = run->workspace->ledger;
    int64_t retried = retry_last(ledger).last_push;
    *rejection = rejection_find(ledger, ORIGIN_INBOUND, push->ref, push->new_id,
                                tip->push > retried ? tip->push : retried);
    if (*rejection)
        return true;
    RefUpdate update = {
        .ref = push->ref, .old_id = push->old_id, .new_id = push->new_id, .pusher = push->pusher};
    push->verdict = judge_update(run->arena, run->workspace, &update, &run->err);
    push_describe(run->arena, run->workspace->repo, push);
    int64_t row = push->verdict ? ledger_record(ledger, push, &run->err) : 0;
    *rejection = row && !push->verdict->accepted ? row : 0;
    return row != 0;
}

/* In the hook's order: the verdict, then the ref, then the landing. */
static bool land(JobRun *run, const Landing *tip, const char *commit, Inbound *inbound) {
    Ledger *ledger = run->workspace->ledger;
    Push push = {.ref = tip->ref,
                 .old_id = tip->id,
                 .new_id = commit,
                 .pusher = str_format(run->arena, "mirror:%s", run->mirror->name),
                 .time = clock_now(),
                 .origin = ORIGIN_INBOUND};
    int64_t rejection;
    if (!judge_once(run, &push, tip, &rejection))
        return false;
    if (rejection) {
        inbound->obstacle =
            str_format(run->arena, "it is rejected: %s", rejection_summary(run->arena, ledger, rejection));
        return true;
    }
    bool moved;
    inbound->retry = true;
    if (!move_ref(run, &push, &moved))
        return false;
    if (!moved)
        return true;
    log_event(&run->log, LEVEL_INFO, "took in", "ref", push.ref, "commit", commit, NULL);
    return ledger_mark_landed(ledger, push.ref, push.old_id, commit, push.pusher, &run->err);
}

/* A merge across rewritten history would bring back what someone took out. */
static const char *obstacle_in_history(JobRun *run, const MirroredRef *ref, const char *theirs) {
    const Repo *repo = run->workspace->repo;
    if (!repo_merge_base(run->arena, repo, ref->tip.id, theirs))
        return "the two histories are unrelated";
    if (ref->shown.id && !repo_includes(repo, theirs, ref->shown.id))
        return "the mirror's history was rewritten";
    if (ref->shown.id && !repo_includes(repo, ref->tip.id, ref->shown.id))
        return "the server's history was rewritten";
    return NULL;
}

static bool take(JobRun *run, Remote *remote, const MirroredRef *ref, Inbound *inbound) {
    const Repo *repo = run->workspace->repo;
    *inbound = (Inbound){0};
    const char *theirs = remote_fetch(remote, ref->tip.ref, &run->failure);
    if (!theirs)
        return false;
    if (!str_eq(repo_ref(run->arena, repo, ref->tip.ref), ref->tip.id)) {
        BypassedRefs bypassed;
        if (!bypassed_find(run->arena, run->workspace, &bypassed, &run->err))
            return false;
        vec_each_ref (moved, &bypassed)
            if (moved->rejection && str_eq(moved->ref, ref->tip.ref))
                inbound->obstacle = "the server's branch is at a rejected commit";
        inbound->retry = !inbound->obstacle;
        return true;
    }
    inbound->retry = repo_includes(repo, ref->tip.id, theirs);
    if (inbound->retry || (inbound->obstacle = obstacle_in_history(run, ref, theirs)))
        return true;
    const char *commit = theirs;
    if (!repo_includes(repo, theirs, ref->tip.id) && !merge(run, &ref->tip, theirs, &commit, inbound))
        return false;
    return inbound->obstacle || land(run, &ref->tip, commit, inbound);
}

bool inbound_take(JobRun *run, Remote *remote, const MirroredRef *ref, Inbound *inbound) {
    mode_t mask = repo_set_umask(run->workspace->repo);
    bool done = take(run, remote, ref, inbound);
    umask(mask);
    return done;
}
