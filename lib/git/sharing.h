/* core.sharedRepository, which git obeys for each file that it writes and libgit2 never reads. */
#pragma once

#include <sys/types.h>

#include "git/repo.h"

/* Whether the repository's group may write to it. */
bool repo_is_shared(const Repo *repo);

/* Sets the umask under which libgit2 makes files as git would, and returns the one before. */
mode_t repo_set_umask(const Repo *repo);
