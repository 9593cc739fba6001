/* Lists of refs that stand in for the refs on disk, as when a push is judged before it lands. One list may
 * cover several repositories. */
#pragma once

#include "git/repo.h"

/* Returns the first ref of that name, or NULL. */
const Ref *refs_find(const Refs *refs, const char *name);
/* Returns a copy that shares nothing. */
Refs refs_copy(Arena *arena, const Refs *refs);

/* Returns the name by which a ref of another repository goes in a list: GIT_DIR:NAME, which no ref can
 * have. */
const char *ref_of_other(Arena *arena, const Repo *repo, const char *name);
/* Returns the refs of the list that are that repository's, by their own names. */
Refs refs_of_other(Arena *arena, const Refs *refs, const Repo *repo);

static inline bool ref_is_of_other(const char *name) {
    return *name == '/';
}
