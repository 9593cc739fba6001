#include "push/trailers.h"

#include "base/attempt.h"
#include "git/ancestry.h"
#include "ledger/overrides.h"
#include "push/merged.h"
#include "push/policy.h"

#define ALLOW_TRAILER "Custody-Allow"
#define REASON_TRAILER "Custody-Reason"

/* A trailer is recorded, reported and tried on each finding after the clock has stopped, so all that is
 * counted when it is read. */
enum { STEPS_PER_TRAILER = 1000, STEPS_PER_MATCH = 10 };

typedef VEC(const Commit *) Commits;

typedef struct {
    Arena *arena;
    const RefCheck *check;
    const Repo *repo;
    Ledger *ledger;
    bool searched;
    Map originals; /* of Commits, by the text of a trailer: those on the server that the step lacks */
    Map copied;    /* of bool, by the id of such a commit: whether the step takes its change over */
} TrailerSearch;

static const Commit *read_commit(const TrailerSearch *search, const char *id) {
    Error err = error_in(search->arena);
    attempt_progress("");
    const Commit *commit = repo_commit(search->arena, search->repo, id, &err);
    if (!commit)
        abandon(ERROR_SYSTEM, "%s", err.message);
    return commit;
}

static void find_originals(TrailerSearch *search) {
    Arena *arena = search->arena;
    Strings hidden = {0};
    vec_push(arena, &hidden, search->check->verdict->commit);
    vec_push(arena, &hidden, search->check->verdict->base);
    Strings ids = repo_commits_beside(arena, search->repo, &hidden);
    vec_each (id, &ids) {
        const Commit *commit = read_commit(search, id);
        Strings texts = commit_trailers(arena, commit, ALLOW_TRAILER);
        vec_each (text, &texts)
            vec_push(arena, MAP_ENSURE(arena, &search->originals, text, Commits), commit);
    }
    search->searched = true;
}

/* A squash has the change of the whole branch, which may have gone on after the commit. Whoever
 * squashes it may edit or drop some of its files, and still carry the message over unread. */
static bool is_squashed(const TrailerSearch *search, const Commit *original) {
    const RefCheck *check = search->check;
    Refs refs = repo_refs(search->arena, search->repo, "refs/");
    Strings ids = {0};
    vec_each (ref, &refs)
        vec_push(search->arena, &ids, ref.id);
    Map tips = repo_tips_including(search->arena, search->repo, &ids, original->id);
    map_add(search->arena, &tips, original->id, NULL);
    vec_each (tip, &tips)
        if (step_takeover(&check->ref_context, check->verdict, tip.key) != TAKES_NOTHING)
            return true;
    return false;
}

static bool is_copy(TrailerSearch *search, const Commit *commit, const Commit *original) {
    if (str_eq(commit->author, original->author) && str_eq(commit->message, original->message))
        return true;
    if (!map_has(&search->copied, original->id))
        *MAP_ENSURE(search->arena, &search->copied, original->id, bool) = is_squashed(search, original);
    return *(bool *)map_get(&search->copied, original->id);
}

static Strings on_record(const TrailerSearch *search, const Commit *commit, const char *text) {
    return search->ledger ? ledger_trailer_givers(search->arena, search->ledger, commit->id, text)
                          : (Strings){0};
}

static void add_givers_of_originals(TrailerSearch *search, const Commit *commit, Allowance *trailer) {
    if (!search->searched)
        find_originals(search);
    const Commits *originals = map_get(&search->originals, trailer->text);
    for (size_t i = 0; originals && i < originals->len; i++) {
        if (!is_copy(search, commit, originals->items[i]))
            continue;
        Strings givers = on_record(search, originals->items[i], trailer->text);
        if (givers.len == 0)
            strings_add(search->arena, &trailer->givers, UNKNOWN_PUSHER);
        vec_each (giver, &givers)
            strings_add(search->arena, &trailer->givers, giver);
    }
}

/* Outside a push and its ledger, a trailer is the asker's own. */
static void find_givers(TrailerSearch *search, const Commit *commit, bool is_new, Allowance *trailer) {
    trailer->givers = on_record(search, commit, trailer->text);
    if (trailer->givers.len || !search->ledger)
        return;
    if (is_new)
        add_givers_of_originals(search, commit, trailer);
    strings_add(search->arena, &trailer->givers,
                is_new ? str_or(search->check->pusher, UNKNOWN_PUSHER) : UNKNOWN_PUSHER);
    if (is_new)
        vec_push(search->arena, &search->check->verdict->new_trailers, *trailer);
}

static void offer_trailers_of(TrailerSearch *search, const Commit *commit, Map *offered) {
    Arena *arena = search->arena;
    Verdict *verdict = search->check->verdict;
    Strings texts = commit_trailers(arena, commit, ALLOW_TRAILER);
    Strings reasons = texts.len ? commit_trailers(arena, commit, REASON_TRAILER) : (Strings){0};
    const char *reason = str_or(str_join(arena, &reasons, " "), NULL);
    bool is_new = texts.len && search->ledger && !repo_had_commit(search->repo, commit->id);
    vec_each (text, &texts) {
        attempt_steps(STEPS_PER_TRAILER + STEPS_PER_MATCH * verdict->findings.len);
        Allowance trailer;
        if (!policy_read(arena, verdict, text, VIA_TRAILER, &trailer))
            continue;
        trailer.commit = commit->id;
        trailer.reason = reason;
        find_givers(search, commit, is_new, &trailer);
        const char *key =
            str_format(arena, "%s\n%d\n%s", text, reason != NULL, str_join(arena, &trailer.givers, "\n"));
        if (map_add(arena, offered, key, NULL))
            vec_push(arena, &verdict->allowances, trailer);
    }
}

void offer_trailers(const RefCheck *check, const char *hidden, const char *tip) {
    const Workspace *workspace = check->ref_context.workspace;
    TrailerSearch search = {.arena = check->ref_context.arena,
                            .check = check,
                            .repo = workspace->repo,
                            .ledger = workspace->ledger};
    Error err = error_in(search.arena);
    Strings ids;
    if (!repo_range(search.arena, search.repo, hidden, tip, WALK_ALL, &ids, &err))
        abandon(ERROR_SYSTEM, "%s", err.message);
    Map offered = {0};
    vec_each (id, &ids)
        offer_trailers_of(&search, read_commit(&search, id), &offered);
}
