/* Taking over what no push has told the ledger: the refs from before the install, which count as accepted,
 * and the names that the config gives to clusters. */
#include "base/attempt.h"
#include "import/import.h"
#include "import/past.h"
#include "ledger/split.h"
#include "push/judge.h"
#include "report/progress.h"
#include "timeline/range.h"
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
} RoleQuery;

static void ask_role(void *context) {
    RoleQuery *query = context;
    RefContext ref_context = {.arena = query->roles.arena, .workspace = query->roles.workspace};
    RefUpdate update = {.ref = query->ref.name, .old_id = query->ref.id, .new_id = query->ref.id};
    query->enforcement = REF_ENFORCED;
    query->roles.looks_before_rendering = true;
    role_find(&query->roles, &update, &ref_context, &query->enforcement);
}

/* Returns the names of the refs that the hook would enforce, without those that cannot be read. */
static Map deploying_refs(Arena *arena, Workspace *workspace, const Refs *refs, FILE *progress) {
    static const RefUpdates no_push;
    Map deploying = {0};
    Memory memory = {workspace, 0};
    RoleQuery query = {.roles = roles_of(arena, workspace, &no_push)};
    ProgressBar bar = progress_start(progress, "reading branches and tags", refs->len);
    vec_each (ref, refs) {
        progress_show(&bar, ref_index);
        Error ignored = error_in(arena);
        query.ref = ref;
        attempt_start_clock();
        bool answered = attempt(ask_role, &query, &ignored);
        attempt_stop_clock();
        if (!answered)
            memory_forget(&memory);
        else if (query.enforcement == REF_ENFORCED)
            map_put(arena, &deploying, ref.name, NULL);
        memory_trim(&memory);
    }
    progress_end(&bar);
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
                 .verdict = &verdict,
                 .subject = commit ? commit->subject : NULL,
                 .author = commit ? commit->author : NULL,
                 .forced = FORCED_NO};
    ledger_record(workspace->ledger, &push, err);
}

bool import_baseline(Workspace *workspace, FILE *progress, Error *err) {
    Ledger *ledger = workspace_ledger(workspace, LEDGER_WRITE, err);
    if (!ledger)
        return false;
    Arena *arena = arena_new(workspace->arena, "baseline");
    Refs refs = repo_refs(arena, workspace->repo, "refs/");
    refs = unknown_refs(arena, workspace, &refs);
    /* Rendering takes time, so it comes before the lock, and the ledger is asked again after. */
    Map deploying = deploying_refs(arena, workspace, &refs, progress);
    ledger_begin(ledger);
    /* A ref that a push has just made is recorded as that push, not imported. A failure sticks until the
     * commit. */
    ledger_confirm(ledger, workspace->repo, err);
    refs = unknown_refs(arena, workspace, &refs);
    vec_each (ref, &refs)
        record_tip(arena, workspace, ref, map_has(&deploying, ref.name), err);
    arena_free(arena);
    return ledger_commit(ledger, err);
}

/* Returns the last accepted commit of `branch`, or NULL. */
static const char *accepted_tip(Arena *arena, Ledger *ledger, const char *branch, Error *err) {
    Landings last = {0};
    return ledger_landings(arena, ledger, branch, INT64_MAX, &last, err) && last.len ? last.items[0].id
                                                                                     : NULL;
}

/* A tip that cannot be rendered changes no name. Nor does one that a push replaced meanwhile, since that push
 * has brought the names itself. */
static bool adopt_clusters(Arena *arena, Workspace *workspace, const char *branch, Error *err) {
    Ledger *ledger = workspace->ledger;
    Error unreadable = error_in(arena);
    const char *tip = accepted_tip(arena, ledger, branch, err);
    const Plan *plan = tip ? judge_plan(arena, workspace, branch, tip, tip, &unreadable) : NULL;
    if (!plan)
        return true;
    ClusterSteps steps = cluster_steps_of_fleet(arena, plan->before, branch);
    ledger_begin(ledger);
    if (str_eq(tip, accepted_tip(arena, ledger, branch, err)))
        ledger_adopt_clusters(ledger, branch, &steps);
    return ledger_commit(ledger, err);
}

/* Returns the plan of the history's last push, or NULL. Today's config may name a root that did not exist
 * then, and so hide a repointing to it. So `discovering`, which lacks the config's clusters, is asked first.
 */
static const Plan *plan_last_push(Arena *arena, Workspace *discovering, Workspace *configured,
                                  const SplitHistory *history) {
    if (!history->ref)
        return NULL;
    Error gone = error_in(arena);
    const Plan *plan = judge_plan(arena, discovering, history->ref, history->base, history->commit, &gone);
    if (split_history_in(arena, history, plan))
        return plan;
    return judge_plan(arena, configured, history->ref, history->base, history->commit, &gone);
}

static Workspace *open_without_clusters(Arena *arena, const char *dir, Error *err) {
    Workspace *workspace = workspace_open(arena, dir, err);
    if (!workspace)
        return NULL;
    Config *config = arena_copy(arena, workspace->config, sizeof *config);
    config->layout.clusters.len = 0;
    workspace->config = config;
    workspace->cache = NULL;
    workspace_forget(workspace);
    return workspace;
}

static bool join_split_histories(Arena *arena, Workspace *workspace, Error *err) {
    Ledger *ledger = workspace->ledger;
    SplitHistories all = ledger_untraced(arena, ledger);
    if (!all.len)
        return ledger_ok(ledger, err);
    Workspace *discovering = open_without_clusters(arena, workspace->dir, err);
    if (!discovering)
        return false;
    VEC(const Plan *) plans = {0};
    vec_each_ref (history, &all)
        vec_push(arena, &plans, plan_last_push(arena, discovering, workspace, history));
    ledger_begin(ledger);
    vec_each (plan, &plans)
        ledger_trace(ledger, &all.items[plan_index], plan);
    ledger_join_split(ledger);
    return ledger_commit(ledger, err);
}

bool import_cluster_names(Workspace *workspace, Error *err) {
    Ledger *ledger = workspace->ledger;
    const char *digest = digest_hex(workspace->arena, workspace->config->digest);
    if (!ledger_writable(ledger) || workspace->roots.len || ledger_knows_config(ledger, digest))
        return ledger_ok(ledger, err);
    Arena *arena = arena_new(workspace->arena, "clusters");
    Strings branches = workspace_main_branches(workspace);
    bool ok = true;
    vec_each (branch, &branches)
        ok = ok && adopt_clusters(arena, workspace, branch, err);
    ok = ok && join_split_histories(arena, workspace, err);
    arena_free(arena);
    if (!ok)
        return false;
    ledger_begin(ledger);
    ledger_note_config(ledger, digest);
    return ledger_commit(ledger, err);
}
