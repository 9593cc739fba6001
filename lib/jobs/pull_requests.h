/* What open pull requests get: one comment each, edited in place, and a status for those from forks. */
#pragma once

#include "jobs/gitea.h"

/* Of their heads and the open grants. */
Digest pull_requests_digest(Arena *arena, const Workspace *workspace);
/* Whether something may have changed since all were last brought up to date. Asks no forge. */
bool pull_requests_are_owed(Arena *arena, const Workspace *workspace);
/* One that fails is left to gitea_finish. */
bool pull_requests_post(Gitea *gitea);
