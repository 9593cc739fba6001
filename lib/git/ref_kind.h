/* Telling branches and tags by their full names. */
#pragma once

#include "base/str.h"

static inline bool ref_is_branch(const char *ref) {
    return str_starts(ref, "refs/heads/");
}

static inline bool ref_is_tag(const char *ref) {
    return str_starts(ref, "refs/tags/");
}

static inline bool ref_is_branch_or_tag(const char *ref) {
    return ref_is_branch(ref) || ref_is_tag(ref);
}

/* Returns "main" or "v1"; any other ref keeps its full name. */
static inline const char *ref_short_name(const char *ref) {
    return str_or(str_after(ref, "refs/heads/"), str_or(str_after(ref, "refs/tags/"), ref));
}
