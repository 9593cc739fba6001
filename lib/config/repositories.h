/* Finding the repositories of a server. */
#pragma once

#include "config/config.h"

/* Returns the git directories at or below `dir`, absolute and sorted. It does not look inside one. */
Strings repositories_under(Arena *arena, const char *dir);

/* The same for several paths or globs. */
Strings repositories_matching(Arena *arena, const Strings *patterns);

/* A forge keeps its wikis beside the repositories. */
bool repository_is_wiki(const char *git_dir);

/* Returns the guarded repositories that the config's `repositories` names by path, glob or a directory
 * above them: absolute and sorted. */
Strings config_repositories(Arena *arena, const Config *config);

/* Returns the name of a repository among `all`, which may lack it: its directory without ".git", with as many
 * parents as make it unique. */
const char *repository_name(Arena *arena, const char *git_dir, const Strings *all);
/* Whether `name` is the repository's directory, with or without ".git", and with any number of parents. */
bool repository_is_called(const char *git_dir, const char *name);
