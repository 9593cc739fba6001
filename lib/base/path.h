/* Slash-separated paths, as text. Inside a snapshot a path is clean and relative, and the root
 * is "". */
#pragma once

#include "base/str.h"

/* Drops ".", empty parts and resolvable "..". A leading "/" or "../" stays; "." becomes "". */
char *path_clean(Arena *arena, const char *path);
/* Returns `dir`/`name`, cleaned. `name` counts as relative even if it starts with a slash. */
char *path_join(Arena *arena, const char *dir, const char *name);
/* Returns `dir`, a slash and `name`, as they are. */
char *path_append(Arena *arena, const char *dir, const char *name);
/* Returns the clean relative path that `path` names under a root that ".." cannot leave. */
char *path_confine(Arena *arena, const char *path);
/* Whether a clean path is absolute or starts with "..". */
bool path_escapes(const char *path);

char *path_dir(Arena *arena, const char *path);
const char *path_base(const char *path);
/* Returns `path` relative to `dir` ("" if equal), or NULL if it lies elsewhere. Both are clean. */
const char *path_within(const char *dir, const char *path);
/* Returns the way from directory `from` to `to`, with ".." as needed. Both are clean and relative. */
char *path_relative(Arena *arena, const char *from, const char *to);
/* Returns "." for the root, for people to read. */
const char *path_display(const char *path);
