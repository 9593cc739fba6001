#include "jobs/gitea.h"

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "base/url.h"
#include "jobs/job.h"
#include "ledger/announcements.h"
#include "ledger/rejections.h"
#include "remote/secret.h"

enum { DESCRIPTION_BYTES = 250 };

bool statuses_owed(Arena *arena, const Workspace *workspace, Landings *owed, Error *err) {
    Landings tips = {0};
    *owed = (Landings){0};
    if (workspace->config->daemon->gitea && !ledger_tips(arena, workspace->ledger, &tips, err))
        return false;
    vec_each (tip, &tips)
        if (tip.id && ref_is_branch(tip.ref) && tip.origin != ORIGIN_IMPORT &&
            !announcement_was_made(workspace->ledger, CHANNEL_STATUS, tip.ref, tip.push))
            vec_push(arena, owed, tip);
    return ledger_ok(workspace->ledger, err);
}

/* Gitea keeps a repository at OWNER/NAME.git. */
static const char *statuses_url(Arena *arena, const GiteaConfig *gitea, const char *git_dir,
                                const char *commit) {
    const char *name = path_base(git_dir);
    int name_len = (int)(strlen(name) - (str_ends(name, ".git") ? strlen(".git") : 0));
    const char *from_path = str_format(arena, "%s/%.*s", path_base(path_dir(arena, git_dir)), name_len, name);
    return url_join(
        arena, gitea->url,
        str_format(arena, "api/v1/repos/%s/statuses/%s", str_or(gitea->repository, from_path), commit));
}

static const char *shortened(Arena *arena, const char *text) {
    size_t len = DESCRIPTION_BYTES;
    if (strlen(text) <= len)
        return text;
    while ((text[len] & 0xc0) == 0x80)
        len--;
    return str_format(arena, "%.*s...", (int)len, text);
}

/* Warnings pass, as they would in the hook: Gitea's own `warning` state blocks a merge. */
static Bytes status_body(Arena *arena, Ledger *ledger, int64_t push) {
    FindingCounts counts = finding_counts(arena, ledger, push);
    size_t errors = counts.errors, warnings = counts.warnings;
    const char *description = "no findings";
    if (counts.first)
        description = str_format(arena, "%zu error%s, %zu warning%s: %s", errors, plural(errors), warnings,
                                 plural(warnings), text_line(arena, counts.first));
    Buf body = buf_new(arena);
    json_print(&body, json_pack("{ss ss so}", "context", "custody", "state", errors ? "failure" : "success",
                                "description", json_text(shortened(arena, description))));
    return buf_bytes(&body);
}

static bool post_status(JobRun *run, const GiteaConfig *gitea, const char *token, const Landing *tip) {
    Arena *arena = run->arena;
    HttpRequest request = {.method = "POST",
                           .url = statuses_url(arena, gitea, run->workspace->repo->git_dir, tip->id),
                           .body = status_body(arena, run->workspace->ledger, tip->push),
                           .ca_file = gitea->ca_file};
    vec_push(arena, &request.headers, "Content-Type: application/json");
    vec_push(arena, &request.headers, str_format(arena, "Authorization: token %s", token));
    HttpResponse response;
    if (!ledger_ok(run->workspace->ledger, &run->err) || !http_ask(arena, &request, &response, &run->failure))
        return false;
    if (response.status / 100 == 2)
        return true;
    failure_of_status(arena, &run->failure, "Gitea", &response, NULL);
    if (run->failure.permanent)
        run->failure.advice = "check daemon.gitea's url and repository, and that the token has the scope "
                              "write:repository and its user may write there";
    return false;
}

bool job_status(JobRun *run) {
    const GiteaConfig *gitea = run->workspace->config->daemon->gitea;
    Landings owed;
    if (!statuses_owed(run->arena, run->workspace, &owed, &run->err))
        return false;
    if (owed.len == 0)
        return true;
    const char *token = secret_read(run->arena, "token_file", gitea->token_file, &run->failure);
    if (!token)
        return false;
    vec_each_ref (tip, &owed) {
        if (!post_status(run, gitea, token, tip))
            return false;
        announcement_add(run->workspace->ledger, CHANNEL_STATUS, tip->ref, tip->push);
        log_event(&run->log, LEVEL_INFO, "posted status", "ref", tip->ref, "commit", tip->id, NULL);
    }
    return ledger_ok(run->workspace->ledger, &run->err);
}
