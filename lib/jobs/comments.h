/* One comment on each open pull request, with the verdict on it, edited in place. */
#pragma once

#include "jobs/gitea.h"

/* Whether a pull request, or a grant, has changed since comments were last posted. A failure sticks to the
 * ledger. */
bool comments_are_owed(Arena *arena, const Workspace *workspace);
bool comments_post(const Gitea *gitea);
