/* Lists of refs as they are to be taken, which may speak of several repositories. */
#pragma once

#include "git/repo.h"

/* The first of that name, or NULL. */
const Ref *refs_find(const Refs *refs, const char *name);
/* A copy that shares nothing. */
Refs refs_copy(Arena *arena, const Refs *refs);

/* The name by which a ref of another repository goes in a list: GIT_DIR:NAME, which no ref can have. */
const char *ref_of_other(Arena *arena, const Repo *repo, const char *name);
/* The refs of the list that are that repository's, by their own names. */
Refs refs_of_other(Arena *arena, const Refs *refs, const Repo *repo);

static inline bool ref_is_of_other(const char *name) {
    return *name == '/';
}
