#include "jobs/gitea.h"

#include "base/path.h"
#include "base/url.h"
#include "remote/secret.h"

bool gitea_open(JobRun *run, Gitea *gitea) {
    *gitea = (Gitea){.run = run, .config = run->workspace->config->daemon->gitea};
    gitea->token = secret_read(run->arena, "token_file", gitea->config->token_file, &run->failure);
    return gitea->token != NULL;
}

/* Gitea keeps a repository at OWNER/NAME.git. */
static const char *url_of(const Gitea *gitea, const char *path) {
    Arena *arena = gitea->run->arena;
    const char *git_dir = gitea->run->workspace->repo->git_dir, *name = path_base(git_dir);
    int name_len = (int)(strlen(name) - (str_ends(name, ".git") ? strlen(".git") : 0));
    const char *from_path = str_format(arena, "%s/%.*s", path_base(path_dir(arena, git_dir)), name_len, name);
    return url_join(
        arena, gitea->config->url,
        str_format(arena, "api/v1/repos/%s/%s", str_or(gitea->config->repository, from_path), path));
}

json_t *gitea_call(Gitea *gitea, const char *method, const char *path, json_t *body, const char *scope) {
    JobRun *run = gitea->run;
    Arena *arena = run->arena;
    Buf text = buf_new(arena);
    if (body)
        json_print(&text, body);
    HttpRequest request = {.method = method,
                           .url = url_of(gitea, path),
                           .body = buf_bytes(&text),
                           .ca_file = gitea->config->ca_file};
    vec_push(arena, &request.headers, "Content-Type: application/json");
    vec_push(arena, &request.headers, str_format(arena, "Authorization: token %s", gitea->token));
    HttpResponse response;
    gitea->is_down = !http_ask(arena, &request, &response, &run->failure);
    if (gitea->is_down)
        return NULL;
    if (response.status / 100 == 2) {
        json_t *answer = json_loadb(response.body.data, response.body.len, JSON_ALLOW_NUL, NULL);
        return answer ? json_owned(arena, answer) : json_null();
    }
    failure_of_status(arena, &run->failure, "Gitea", &response, NULL);
    /* A wrong token, a plea to slow down, or a proxy that cannot reach it. */
    gitea->is_down = response.status == 401 || response.status == 429 || response.status >= 502;
    if (run->failure.permanent)
        run->failure.advice =
            str_format(arena,
                       "check daemon.gitea's url and repository, and that the token has the "
                       "scope %s and its user may write there",
                       scope);
    return NULL;
}

bool gitea_skip(Gitea *gitea, const char *subject) {
    JobRun *run = gitea->run;
    if (gitea->is_down)
        return false;
    Failure failure = run->failure;
    failure.message = str_format(run->arena, "%s: %s", subject,
                                 failure.message ? failure.message : error_format(&run->err));
    if (!gitea->skipped.message)
        gitea->skipped = failure;
    else
        log_event(&run->log, LEVEL_WARNING, "failed", "job", job_names[JOB_STATUS], "error", failure.message,
                  NULL);
    run->failure = (Failure){0};
    run->err = error_in(run->arena);
    return true;
}

bool gitea_finish(Gitea *gitea) {
    gitea->run->failure = gitea->skipped;
    return !gitea->skipped.message;
}
