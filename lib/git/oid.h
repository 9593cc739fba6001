/* Between hex ids and libgit2's, for the modules that call libgit2 themselves. */
#pragma once

#include <git2.h>

#include "base/digest.h"

/* False unless `hex` is 40 hex digits. */
static inline bool oid_parse(const char *hex, git_oid *oid) {
    return hex && strlen(hex) == (size_t)DIGEST_SIZE * 2 && git_oid_fromstr(oid, hex) == 0;
}

static inline const char *oid_hex(Arena *arena, const git_oid *oid) {
    return hex_encode(arena, oid->id, DIGEST_SIZE);
}
