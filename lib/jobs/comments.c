#include "jobs/comments.h"

#include "config/web.h"
#include "git/ancestry.h"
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
} PullRequest;

static Digest grants_digest(Arena *arena, const Workspace *workspace) {
    Allowances grants = {0};
    Digest digest = {{0}};
    ledger_grants(arena, workspace->ledger, ANY_PUSHER, clock_now(), &grants, &(Error){.arena = arena});
    vec_each_ref (grant, &grants)
        digest = digest_with(digest, str_format(arena, "%lld", (long long)grant->grant));
    return digest;
}

/* NULL if there is no pull request. One may be reopened or retargeted without a push, so the time counts too.
 */
static const char *state_of_all(Arena *arena, const Workspace *workspace) {
    long long period = clock_now() / workspace->config->daemon->compare;
    Digest digest = digest_with(grants_digest(arena, workspace), str_format(arena, "%lld", period));
    Refs refs = repo_refs(arena, workspace->repo, PULL_REFS);
    vec_each (ref, &refs)
        digest = digest_with(digest_with(digest, ref.name), ref.id);
    return refs.len ? digest_hex(arena, digest) : NULL;
}

bool comments_are_owed(Arena *arena, const Workspace *workspace) {
    const char *state = workspace->config->daemon->gitea->comments ? state_of_all(arena, workspace) : NULL;
    return state && !str_eq(state, forge_post_last(arena, workspace->ledger, PULL_REFS));
}

/* Nobody can foretell it without the token, so the first comment that starts with it is custody's own. */
static const char *marker_of(const Gitea *gitea, const PullRequest *pull) {
    Arena *arena = gitea->run->arena;
    Digest digest = digest_of(bytes_of(gitea->token));
    digest = digest_with(digest_with(digest, gitea->run->workspace->repo->git_dir), pull->ref);
    return str_format(arena, "<!-- custody %s -->\n", digest_hex(arena, digest));
}

static const char *comment_on(const Gitea *gitea, const PullRequest *pull) {
    JobRun *run = gitea->run;
    Workspace *workspace = run->workspace;
    Arena *scratch = arena_new(run->arena, "comment");
    const Verdict *verdict = judge_pull_request(scratch, workspace, pull->base, pull->head, &run->err);
    Buf text = buf_new(scratch);
    buf_add_str(&text, marker_of(gitea, pull));
    if (verdict)
        report_markdown(&text, verdict);
    const char *page = web_commit_url(scratch, workspace->config, workspace->repo->git_dir, pull->head);
    buf_printf(&text, page ? "\nFor [%.10s](%s).\n" : "\nFor %.10s.%s\n", pull->head, str_or(page, ""));
    const char *comment = verdict ? str_copy(run->arena, text.data) : NULL;
    arena_free(scratch);
    return comment;
}

static bool write_comment(const Gitea *gitea, const PullRequest *pull, const char *text) {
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

static bool update_comment(const Gitea *gitea, const json_t *listed) {
    JobRun *run = gitea->run;
    Arena *arena = run->arena;
    const Workspace *workspace = run->workspace;
    const char *branch = json_string_value(json_object_get(json_object_get(listed, "base"), "ref"));
    PullRequest pull = {.number = json_integer_value(json_object_get(listed, "number"))};
    pull.ref = str_format(arena, PULL_REFS "%lld/head", pull.number);
    pull.head = repo_ref(arena, workspace->repo, pull.ref);
    pull.base = repo_ref(arena, workspace->repo, str_format(arena, "refs/heads/%s", str_or(branch, "")));
    if (!pull.head || !pull.base || repo_includes(workspace->repo, pull.base, pull.head))
        return true;
    const char *state =
        digest_hex(arena, digest_with(digest_with(grants_digest(arena, workspace), pull.head), branch));
    if (str_eq(state, forge_post_last(arena, workspace->ledger, pull.ref)))
        return true;
    const char *text = comment_on(gitea, &pull);
    if (!text || !write_comment(gitea, &pull, text))
        return false;
    forge_post_add(workspace->ledger, pull.ref, state);
    log_event(&run->log, LEVEL_INFO, "posted comment", "ref", pull.ref, "commit", pull.head, NULL);
    workspace_forget(run->workspace);
    return true;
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

bool comments_post(const Gitea *gitea) {
    JobRun *run = gitea->run;
    const char *state = state_of_all(run->arena, run->workspace);
    if (!comments_are_owed(run->arena, run->workspace))
        return true;
    for (int page = 1; page <= MOST_PAGES; page++) {
        const char *path = str_format(run->arena, "pulls?state=open&limit=%d&page=%d", PAGE_SIZE, page);
        json_t *pulls = gitea_call(gitea, "GET", path, NULL, "write:repository"), *pull;
        size_t index;
        if (!pulls)
            return false;
        if (json_array_size(pulls) == 0)
            break;
        json_array_foreach(pulls, index, pull) {
            if (!update_comment(gitea, pull))
                return false;
        }
    }
    run->waiting = note_unlisted(run);
    if (!run->waiting)
        forge_post_add(run->workspace->ledger, PULL_REFS, state);
    return true;
}
