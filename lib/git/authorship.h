/* Who wrote what a commit brings. A forge's merge button makes whoever pressed it the author of the merge. */
#pragma once

#include "git/repo.h"

/* Returns the commit's author; for a merge, that of the newest commit which it brings to a ref that held
 * `old_id`, which may be NULL. */
const char *commit_written_by(Arena *arena, const Repo *repo, const Commit *commit, const char *old_id);
