/* Calling Gitea's API, which is also Forgejo's, for the job's repository. */
#pragma once

#include "base/json.h"
#include "jobs/job.h"

typedef struct {
    JobRun *run;
    const GiteaConfig *config;
    const char *token;
    bool is_down;    /* the last call failed in a way that any other would too */
    Failure skipped; /* the first failure that gitea_skip has passed over */
} Gitea;

/* Each of these fills run->failure if it fails. */
bool gitea_open(JobRun *run, Gitea *gitea);
/* `path` starts below the repository. It releases `body`, which may be NULL. `scope` is what the token needs,
 * for the advice. The answer lasts as long as the job; JSON null if it is no JSON. */
json_t *gitea_call(Gitea *gitea, const char *method, const char *path, json_t *body, const char *scope);
/* After the work for `subject` has failed: sets that aside, so that other branches and pull requests have
 * their turn. False if Gitea is down, and the job is to end. */
bool gitea_skip(Gitea *gitea, const char *subject);
/* At the end of the job: fails with what was set aside, if anything. */
bool gitea_finish(Gitea *gitea);
