/* The one line that Gitea shows beside a commit, for a branch and for a pull request from a fork alike. */
#pragma once

#include "jobs/gitea.h"
#include "model/verdict.h"

typedef struct {
    const char *commit, *state, *description;
    const char *url; /* may be NULL */
} CommitStatus;

/* Has no url. `credits` say who gave the allowances that served. */
CommitStatus commit_status_of(Arena *arena, const char *commit, const Verdict *verdict,
                              const Strings *credits);
/* `ref` is for the log. */
bool commit_status_post(Gitea *gitea, const CommitStatus *status, const char *ref);
