/* Keeping the commits that a cluster may still be running readable, when a push drops them from their ref.
 *
 * They go to git/kept.h, and stay there until what replaced them has settled, on the server and on every
 * mirror. The workspace's ledger must be open. */
#pragma once

#include "workspace/role.h"

/* For an accepted push to a ref that deploys, before the ref moves. */
bool keep_dropped_commits(Workspace *workspace, const RefUpdate *update, Error *err);

/* Deletes what no cluster can be running any more. */
void keep_only_unsettled(Workspace *workspace);
