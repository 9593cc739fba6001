/* Posting each branch's verdict to Gitea as a commit status, so that a pull request shows it before anyone
 * merges. A status follows the ledger: a grant, its end or a hold changes it without a push. */
#pragma once

#include "workspace/workspace.h"

typedef struct {
    bool is_owed; /* a status or a comment may be yet to be posted */
    bool is_new;  /* not all of that was there when the job last began */
} ForgeWork;

/* Nothing is owed unless daemon.gitea is configured. */
bool forge_work(Arena *arena, const Workspace *workspace, ForgeWork *work, Error *err);
