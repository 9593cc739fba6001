/* Posting each branch's findings to Gitea as a commit status, so that a pull request shows them
 * before anyone merges. */
#pragma once

#include "ledger/pushes.h"
#include "workspace/workspace.h"

/* The branch tips whose status is yet to be posted. None unless daemon.gitea is configured. */
bool statuses_owed(Arena *arena, const Workspace *workspace, Landings *owed, Error *err);
