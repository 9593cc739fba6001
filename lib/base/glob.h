/* Globs as Go's libraries read them. */
#pragma once

#include "base/str.h"

/* Whether `pattern` holds any of *?[]. */
bool glob_is_pattern(const char *pattern);
/* The whole of `text` against `*`, `?`, `[..]` and backslash. A slash is like any other character. */
bool glob_matches(const char *pattern, const char *text);
/* A path, part by part, where a part `**` stands for any number of parts and {a,b} for either. */
bool glob_matches_path(Arena *arena, const char *pattern, const char *path);
