/* Calling Gitea's API, which is also Forgejo's, for the job's repository. */
#pragma once

#include "base/json.h"
#include "jobs/job.h"

typedef struct {
    JobRun *run;
    const GiteaConfig *config;
    const char *token;
} Gitea;

/* Each of these fills run->failure if it fails. */
bool gitea_open(JobRun *run, Gitea *gitea);
/* `path` starts below the repository. It releases `body`, which may be NULL. `scope` is what the token needs,
 * for the advice. The answer lasts as long as the job; JSON null if it is no JSON. */
json_t *gitea_call(const Gitea *gitea, const char *method, const char *path, json_t *body, const char *scope);
