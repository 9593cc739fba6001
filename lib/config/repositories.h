/* Finding the repositories of a server. */
#pragma once

#include "config/config.h"

/* Returns the git directories at or below `dir`, absolute and sorted. It does not look inside one. */
Strings repositories_under(Arena *arena, const char *dir);

/* Returns the guarded repositories that the config's `repositories` names by path, glob or a directory
 * above them: absolute and sorted. */
Strings config_repositories(Arena *arena, const Config *config);
