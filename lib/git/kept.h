/* Commits that custody keeps readable after git has let go of them.
 *
 * A force push may drop a commit that a cluster still runs, and `git gc` may then collect it. Its files
 * are copied to a pack in $GIT_DIR/custody/kept, which git knows nothing of: no clone gets them, and
 * `git gc --prune=now` removes them from the repository as usual. Only the commit and its tree are
 * kept, not its parents. */
#pragma once

#include "git/repo.h"

/* Copies the commits into one pack. Each is named with the ref that had it. */
bool kept_add(const Repo *repo, const Refs *commits, Error *err);

/* Deletes each pack in which no commit is needed any more. */
void kept_prune(const Repo *repo, bool (*is_needed)(void *context, Ref commit), void *context);

/* Lets `repo` read the packs. repo_open calls it. A pack that cannot be opened is left out. */
void kept_attach(const Repo *repo);
