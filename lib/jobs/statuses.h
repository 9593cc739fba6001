/* Posting each branch's verdict to Gitea as a commit status, so that a pull request shows it before anyone
 * merges. A status follows the ledger: a grant, its end or a hold changes it without a push. */
#pragma once

#include "workspace/workspace.h"

/* Whether a status or a comment is yet to be posted. Never unless daemon.gitea is configured. */
bool forge_is_owed(Arena *arena, const Workspace *workspace, bool *owed, Error *err);
