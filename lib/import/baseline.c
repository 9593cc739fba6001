/* Taking the refs that a repository had before the install as accepted. */
#include "base/attempt.h"
#include "import/import.h"
#include "import/past.h"
#include "ledger/past.h"
#include "ledger/sql.h"
#include "workspace/memory.h"
#include "workspace/role.h"

static Refs unknown_refs(Arena *arena, Workspace *workspace, const Refs *refs) {
    Refs unknown = {0};
    vec_each (ref, refs)
        if (ref_is_branch_or_tag(ref.name) && !ledger_knows_ref(workspace->ledger, ref.name, ref.id))
            vec_push(arena, &unknown, ref);
    return unknown;
}

typedef struct {
    Roles roles;
    Ref ref;
    Enforcement enforcement;
} Question;

static void ask_role(void *context) {
    Question *question = context;
    RefContext ref_context = {.arena = question->roles.arena, .workspace = question->roles.workspace};
    RefUpdate update = {.ref = question->ref.name, .old_id = question->ref.id, .new_id = question->ref.id};
    question->enforcement = REF_ENFORCED;
    role_find(&question->roles, &update, &ref_context, &question->enforcement);
}

/* The names of those that the hook would enforce. One that cannot be read is not among them. */
static Map deploying_refs(Arena *arena, Workspace *workspace, const Refs *refs) {
    static const RefUpdates no_push;
    Map deploying = {0};
    Memory memory = {workspace, 0};
    Question question = {.roles = roles_of(arena, workspace, &no_push)};
    vec_each (ref, refs) {
        Error ignored = error_in(arena);
        question.ref = ref;
        attempt_start_clock();
        bool answered = attempt(ask_role, &question, &ignored);
        attempt_stop_clock();
        if (!answered)
            memory_forget(&memory);
        else if (question.enforcement == REF_ENFORCED)
            map_put(arena, &deploying, ref.name, NULL);
        if (!answered || memory_trim(&memory))
            question.roles = roles_of(arena, workspace, &no_push);
    }
    return deploying;
}

static void record_tip(Arena *arena, Workspace *workspace, Ref ref, bool deploys, Error *err) {
    /* A tag may point at something other than a commit. */
    Error ignored = error_in(arena);
    const char *id = repo_resolve(arena, workspace->repo, ref.id, &ignored);
    const Commit *commit = id ? repo_commit(arena, workspace->repo, id, &ignored) : NULL;
    Enforcement otherwise = ref_is_branch(ref.name) ? REF_ADVISED : REF_IGNORED;
    Verdict verdict = {.enforcement = deploys ? past_enforcement(workspace) : otherwise, .accepted = true};
    Push push = {.ref = ref.name,
                 .new_id = ref.id,
                 .pusher = commit ? commit->author : NULL,
                 .time = commit ? past_time(commit) : clock_now(),
                 .origin = ORIGIN_IMPORT,
                 .verdict = &verdict};
    ledger_record(workspace->ledger, &push, err);
}

bool import_baseline(Workspace *workspace, Error *err) {
    Ledger *ledger = workspace_ledger(workspace, LEDGER_WRITE, err);
    if (!ledger)
        return false;
    Arena *arena = arena_new(workspace->arena, "baseline");
    Refs refs = repo_refs(arena, workspace->repo, "refs/");
    refs = unknown_refs(arena, workspace, &refs);
    /* Rendering takes time, so it comes before the lock, and the ledger is asked again after. */
    Map deploying = deploying_refs(arena, workspace, &refs);
    sql_begin(ledger);
    /* A ref that a push has just made is that push's. A failure sticks until the commit. */
    ledger_confirm(ledger, workspace->repo, err);
    refs = unknown_refs(arena, workspace, &refs);
    vec_each (ref, &refs)
        record_tip(arena, workspace, ref, map_has(&deploying, ref.name), err);
    arena_free(arena);
    return sql_commit(ledger, err);
}
