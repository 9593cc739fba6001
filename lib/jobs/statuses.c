#include "jobs/statuses.h"

#include "config/web.h"
#include "jobs/commit_status.h"
#include "jobs/pull_requests.h"
#include "ledger/announcements.h"
#include "ledger/clusters.h"
#include "ledger/grants.h"
#include "ledger/overrides.h"
#include "push/policy.h"

/* The topic under which the ledger has what there was to post when the job last began. */
#define LAST_TRY "last try"

typedef struct {
    Landing tip;
    CommitStatus status;
    const char *digest; /* of all that is posted */
} BranchStatus;

typedef struct {
    VEC(BranchStatus) owed;
    const char *digest; /* of every status, owed or not, and of the pull requests */
} BranchStatuses;

typedef struct {
    Arena *arena;
    const Workspace *workspace;
    MirrorStates mirrors;
    Allowances grants;
} StatusSources;

/* "held from the mirror hub; ", or "". */
static const char *hold_of(const StatusSources *sources, const Landing *tip) {
    vec_each_ref (mirror, &sources->mirrors)
        vec_each_ref (ref, &mirror->refs)
            if (ref->tip.push == tip->push && ref->condition == CONDITION_HELD)
                return str_format(sources->arena, "held from the mirror %s; ", mirror->config->name);
    return "";
}

/* What a merge would make of the open grants. */
static void spend_grants(const StatusSources *sources, Findings *findings, Strings *credits) {
    vec_each_ref (grant, &sources->grants)
        if ((grant->reason || !policy_may_require_reason(sources->arena, sources->workspace->config)) &&
            policy_spend(sources->arena, grant, findings))
            strings_add(sources->arena, credits, allowance_credit(sources->arena, grant));
}

static BranchStatus status_of(const StatusSources *sources, const Landing *tip) {
    Arena *arena = sources->arena;
    Strings credits = {0};
    Verdict verdict = {
        .findings = ledger_findings(arena, sources->workspace->ledger, tip->push, clock_now(), &credits)};
    if (tip->enforcement == REF_ADVISED)
        spend_grants(sources, &verdict.findings, &credits);
    CommitStatus status = commit_status_of(arena, tip->id, &verdict, &credits);
    status.description = str_concat(arena, WORDS(hold_of(sources, tip), status.description));
    if (tip->enforcement == REF_ADVISED && !tip->base && verdict.findings.len == 0) {
        status.state = "pending";
        status.description = "not compared with a deploy branch: it came in a push of many refs, or shares "
                             "no history with one";
    }
    const char *posted = str_format(arena, "%lld %s", (long long)tip->push, status.description);
    return (BranchStatus){*tip, status, digest_hex(arena, digest_of(bytes_of(posted)))};
}

/* A ledger of format 1 notes only that a push's status was posted. That stands until a grant may bear on it.
 */
static bool is_posted(const StatusSources *sources, const BranchStatus *status) {
    Ledger *ledger = sources->workspace->ledger;
    const char *last = forge_post_last(sources->arena, ledger, status->tip.ref);
    return last ? str_eq(last, status->digest)
                : sources->grants.len == 0 &&
                      announcement_was_made(ledger, CHANNEL_STATUS, status->tip.ref, status->tip.push);
}

static bool statuses_owed(Arena *arena, const Workspace *workspace, BranchStatuses *statuses, Error *err) {
    StatusSources sources = {.arena = arena, .workspace = workspace};
    Landings tips;
    Verdict offered = {0};
    *statuses = (BranchStatuses){0};
    if (!ledger_tips(arena, workspace->ledger, &tips, err) ||
        !mirror_states(arena, workspace, &sources.mirrors, err) ||
        !ledger_grants(arena, workspace->ledger, ANY_PUSHER, clock_now(), &offered.allowances, err) ||
        !ledger_translate_allowances(arena, workspace->ledger, &offered, err))
        return false;
    sources.grants = offered.allowances;
    Digest all = pull_requests_digest(arena, workspace);
    vec_each_ref (tip, &tips) {
        if (!tip->id || !ref_is_branch(tip->ref) || tip->origin == ORIGIN_IMPORT)
            continue;
        BranchStatus status = status_of(&sources, tip);
        all = digest_with(all, status.digest);
        if (!is_posted(&sources, &status))
            vec_push(arena, &statuses->owed, status);
    }
    statuses->digest = digest_hex(arena, all);
    return ledger_ok(workspace->ledger, err);
}

static bool is_new(Arena *arena, const Workspace *workspace, const BranchStatuses *statuses) {
    return !str_eq(statuses->digest, forge_post_last(arena, workspace->ledger, LAST_TRY));
}

bool forge_work(Arena *arena, const Workspace *workspace, ForgeWork *work, Error *err) {
    BranchStatuses statuses;
    *work = (ForgeWork){0};
    if (!workspace->config->daemon->gitea)
        return true;
    if (!statuses_owed(arena, workspace, &statuses, err))
        return false;
    work->is_owed = statuses.owed.len > 0 || pull_requests_are_owed(arena, workspace);
    work->is_new = is_new(arena, workspace, &statuses);
    return ledger_ok(workspace->ledger, err);
}

static bool post_status(Gitea *gitea, BranchStatus *branch) {
    Arena *arena = gitea->run->arena;
    const Workspace *workspace = gitea->run->workspace;
    const Landing *tip = &branch->tip;
    branch->status.url = web_push_url(arena, workspace->config, workspace->repo->git_dir, tip->push);
    if (!commit_status_post(gitea, &branch->status, tip->ref))
        return gitea_skip(gitea, str_format(arena, "the status of %.10s", tip->id));
    forge_post_add(workspace->ledger, tip->ref, branch->digest);
    return true;
}

bool job_status(JobRun *run) {
    BranchStatuses statuses;
    Gitea gitea;
    if (!run->workspace->config->daemon->gitea)
        return true;
    if (!statuses_owed(run->arena, run->workspace, &statuses, &run->err))
        return false;
    if (is_new(run->arena, run->workspace, &statuses))
        forge_post_add(run->workspace->ledger, LAST_TRY, statuses.digest);
    if (!gitea_open(run, &gitea))
        return false;
    vec_each_ref (status, &statuses.owed)
        if (!post_status(&gitea, status))
            return false;
    return pull_requests_post(&gitea) && gitea_finish(&gitea) && ledger_ok(run->workspace->ledger, &run->err);
}
