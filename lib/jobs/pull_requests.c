#include "jobs/pull_requests.h"

#include "config/web.h"
#include "git/ancestry.h"
#include "jobs/commit_status.h"
#include "ledger/announcements.h"
#include "ledger/grants.h"
#include "push/judge.h"
#include "report/report.h"

#define PULL_REFS "refs/pull/"

/* The largest page that Gitea gives by default. */
enum { PAGE_SIZE = 50, MOST_PAGES = 100 };

typedef struct {
    long long number;
    const char *ref; /* its head, which Gitea keeps in this repository for forks too */
    const char *head, *base;
    const char *state; /* a digest of what its verdict depends on */
} PullRequest;

static Digest grants_digest(Arena *arena, const Workspace *workspace) {
    Allowances grants = {0};
    Digest digest = {{0}};
    ledger_grants(arena, workspace->ledger, ANY_PUSHER, clock_now(), &grants, &(Error){.arena = arena});
    vec_each_ref (grant, &grants)
        digest = digest_with(digest, str_format(arena, "%lld", (long long)grant->grant));
    return digest;
}

Digest pull_requests_digest(Arena *arena, const Workspace *workspace) {
    Digest digest = grants_digest(arena, workspace);
    Refs refs = repo_refs(arena, workspace->repo, PULL_REFS);
    vec_each (ref, &refs)
        digest = digest_with(digest_with(digest, ref.name), ref.id);
    return digest;
}

/* One may be reopened or retargeted without a push, so the time counts too. */
static const char *state_of_all(Arena *arena, const Workspace *workspace) {
    const DaemonConfig *daemon = workspace->config->daemon;
    const char *more =
        str_format(arena, "%lld %d", (long long)(clock_now() / daemon->compare), daemon->gitea->comments);
    return digest_hex(arena, digest_with(pull_requests_digest(arena, workspace), more));
}

/* These commits have the statuses of their branches. */
static Map branch_tips(Arena *arena, const Workspace *workspace) {
    Map tips = {0};
    Refs branches = repo_refs(arena, workspace->repo, "refs/heads/");
    vec_each (branch, &branches)
        map_put(arena, &tips, branch.id, NULL);
    return tips;
}

static bool any_may_need_a_post(Arena *arena, const Workspace *workspace) {
    Refs refs = repo_refs(arena, workspace->repo, PULL_REFS);
    if (refs.len == 0 || workspace->config->daemon->gitea->comments)
        return refs.len > 0;
    Map tips = branch_tips(arena, workspace);
    vec_each (ref, &refs)
        if (!map_has(&tips, ref.id))
            return true;
    return false;
}

bool pull_requests_are_owed(Arena *arena, const Workspace *workspace) {
    return any_may_need_a_post(arena, workspace) &&
           !str_eq(state_of_all(arena, workspace), forge_post_last(arena, workspace->ledger, PULL_REFS));
}

/* Nobody can foretell it without the token, so the first comment that starts with it is custody's own. */
static const char *marker_of(const Gitea *gitea, const PullRequest *pull) {
    Arena *arena = gitea->run->arena;
    Digest digest = digest_of(bytes_of(gitea->token));
    digest = digest_with(digest_with(digest, gitea->run->workspace->repo->git_dir), pull->ref);
    return str_format(arena, "<!-- custody %s -->\n", digest_hex(arena, digest));
}

static const char *page_of(const JobRun *run, const PullRequest *pull) {
    return web_commit_url(run->arena, run->workspace->config, run->workspace->repo->git_dir, pull->head);
}

static const char *comment_on(Arena *arena, const Gitea *gitea, const PullRequest *pull,
                              const Verdict *verdict) {
    Buf text = buf_new(arena);
    buf_add_str(&text, marker_of(gitea, pull));
    report_markdown(&text, verdict);
    const char *page = page_of(gitea->run, pull);
    buf_printf(&text, page ? "\nFor [%.10s](%s).\n" : "\nFor %.10s.%s\n", pull->head, str_or(page, ""));
    return text.data;
}

static bool write_comment(Gitea *gitea, const PullRequest *pull, const char *text) {
    Arena *arena = gitea->run->arena;
    const char *path = str_format(arena, "issues/%lld/comments", pull->number), *method = "POST";
    json_t *comments = gitea_call(gitea, "GET", path, NULL, "write:issue"), *comment;
    size_t index;
    json_array_foreach(comments, index, comment) {
        const char *body = json_string_value(json_object_get(comment, "body"));
        if (!str_starts(body, marker_of(gitea, pull)))
            continue;
        if (str_eq(str_trim(arena, body), str_trim(arena, text)))
            return true;
        path = str_format(arena, "issues/comments/%lld", json_integer_value(json_object_get(comment, "id")));
        method = "PATCH";
        break;
    }
    return comments &&
           gitea_call(gitea, method, path, json_pack("{so}", "body", json_text(text)), "write:issue");
}

static bool post_comment(Arena *arena, Gitea *gitea, const PullRequest *pull, const Verdict *verdict) {
    JobRun *run = gitea->run;
    if (!write_comment(gitea, pull, comment_on(arena, gitea, pull, verdict)))
        return false;
    forge_post_add(run->workspace->ledger, pull->ref, pull->state);
    log_event(&run->log, LEVEL_INFO, "posted comment", "ref", pull->ref, "commit", pull->head, NULL);
    return true;
}

static const char *status_topic(Arena *arena, const PullRequest *pull) {
    return str_concat(arena, WORDS("status of ", pull->ref));
}

/* It links to no page, as the ledger has no push of the commit. */
static bool post_status(Arena *arena, Gitea *gitea, const PullRequest *pull, const Verdict *verdict) {
    Strings credits = {0};
    vec_each_ref (allowance, &verdict->allowances)
        if (allowance->uses)
            strings_add(arena, &credits, allowance_credit(arena, allowance));
    CommitStatus status = commit_status_of(arena, pull->head, verdict, &credits);
    if (!commit_status_post(gitea, &status, pull->ref))
        return false;
    forge_post_add(gitea->run->workspace->ledger, status_topic(arena, pull), pull->state);
    return true;
}

static const json_t *side_field(const json_t *listed, const char *side, const char *key) {
    return json_object_get(json_object_get(listed, side), key);
}

static const char *branch_tip(const JobRun *run, const json_t *listed, const char *side) {
    const char *name = str_or(json_string_value(side_field(listed, side, "ref")), "");
    return repo_ref(run->arena, run->workspace->repo, str_concat(run->arena, WORDS("refs/heads/", name)));
}

/* Gitea moves the head of a pull request a moment after its branch. */
static bool is_from_own_branch(const JobRun *run, const json_t *listed) {
    return json_integer_value(side_field(listed, "head", "repo_id")) ==
               json_integer_value(side_field(listed, "base", "repo_id")) &&
           branch_tip(run, listed, "head");
}

/* False if Gitea is down. */
static bool update_pull_request(Gitea *gitea, const json_t *listed, const Map *tips) {
    JobRun *run = gitea->run;
    Arena *arena = run->arena;
    Workspace *workspace = run->workspace;
    PullRequest pull = {.number = json_integer_value(json_object_get(listed, "number"))};
    pull.ref = str_format(arena, PULL_REFS "%lld/head", pull.number);
    pull.head = repo_ref(arena, workspace->repo, pull.ref);
    pull.base = branch_tip(run, listed, "base");
    if (!pull.head || !pull.base || repo_includes(workspace->repo, pull.base, pull.head))
        return true;
    pull.state = digest_hex(arena, digest_with(digest_with(grants_digest(arena, workspace), pull.head),
                                               json_string_value(side_field(listed, "base", "ref"))));
    bool owes_comment =
        gitea->config->comments && !str_eq(pull.state, forge_post_last(arena, workspace->ledger, pull.ref));
    bool owes_status =
        !map_has(tips, pull.head) && !is_from_own_branch(run, listed) &&
        !str_eq(pull.state, forge_post_last(arena, workspace->ledger, status_topic(arena, &pull)));
    if (!owes_comment && !owes_status)
        return true;
    const char *subject = str_format(arena, "pull request %lld", pull.number);
    Arena *scratch = arena_new(arena, "pull request");
    const Verdict *verdict = judge_pull_request(scratch, workspace, pull.base, pull.head, &run->err);
    bool goes_on = verdict || gitea_skip(gitea, subject);
    if (verdict && owes_status && !post_status(scratch, gitea, &pull, verdict))
        goes_on = gitea_skip(gitea, subject);
    if (verdict && goes_on && owes_comment && !post_comment(scratch, gitea, &pull, verdict))
        goes_on = gitea_skip(gitea, subject);
    arena_free(scratch);
    workspace_forget(workspace);
    return goes_on;
}

/* Gitea makes a pull request's ref before it lists the request, so each new ref gets a second look. */
static bool note_unlisted(JobRun *run) {
    Ledger *ledger = run->workspace->ledger;
    Refs refs = repo_refs(run->arena, run->workspace->repo, PULL_REFS);
    bool found = false;
    ledger_begin(ledger);
    vec_each (ref, &refs)
        if (!forge_post_last(run->arena, ledger, ref.name)) {
            forge_post_add(ledger, ref.name, "unlisted");
            found = true;
        }
    return ledger_commit(ledger, &run->err) && found;
}

bool pull_requests_post(Gitea *gitea) {
    JobRun *run = gitea->run;
    const char *state = state_of_all(run->arena, run->workspace);
    if (!pull_requests_are_owed(run->arena, run->workspace))
        return true;
    Map tips = branch_tips(run->arena, run->workspace);
    for (int page = 1; page <= MOST_PAGES; page++) {
        const char *path = str_format(run->arena, "pulls?state=open&limit=%d&page=%d", PAGE_SIZE, page);
        json_t *pulls = gitea_call(gitea, "GET", path, NULL, "write:repository"), *pull;
        size_t index;
        if (!pulls)
            return false;
        if (json_array_size(pulls) == 0)
            break;
        json_array_foreach(pulls, index, pull) {
            if (!update_pull_request(gitea, pull, &tips))
                return false;
        }
    }
    run->waiting = note_unlisted(run);
    if (!run->waiting && !gitea->skipped.message)
        forge_post_add(run->workspace->ledger, PULL_REFS, state);
    return true;
}
