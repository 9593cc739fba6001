/* Globs as Go's libraries read them. */
#pragma once

#include "base/str.h"

/* Whether `pattern` holds any of *?[]. */
bool glob_is_pattern(const char *pattern);
/* Whether all of `text` matches, with `*`, `?`, `[..]` and backslash. A slash is like any other character. */
bool glob_matches(const char *pattern, const char *text);
/* Whether the parts of a path match those of a pattern, of which `**` stands for any number of parts. */
bool glob_matches_parts(const Strings *pattern, const Strings *path,
                        bool (*part_matches)(const char *pattern, const char *part));
/* Whether a slash-separated path matches, with `**` for any number of parts and {a,b} for either. */
bool glob_matches_path(Arena *arena, const char *pattern, const char *path);
/* The same as glob_matches, with {a,b} for either, and with "!" to negate a class. */
bool glob_matches_choices(Arena *arena, const char *pattern, const char *text);
/* Whether each bracket and brace is closed, no class is empty, and no backslash comes last. */
bool glob_is_well_formed(const char *pattern);
