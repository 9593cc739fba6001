/* Snapshots of commits and of the work tree. Nothing is checked out. */
#pragma once

#include "git/repo.h"
#include "snapshot/snapshot.h"

/* Returns the commit's tree, or the empty snapshot if `commit` is NULL. The repository must outlive the
 * store's use. */
const Snapshot *snapshot_of_commit(Store *store, const Repo *repo, const char *commit, Error *err);
/* Returns the files that `git add -A` would commit. */
const Snapshot *snapshot_of_work_tree(Store *store, const Repo *repo, Error *err);
