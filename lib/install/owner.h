/* Letting root act as the user who owns a repository, so as to make files that git can write and to see
 * what git sees. For any other user these functions do nothing. */
#pragma once

#include "base/str.h"

/* Takes on the owner of `path`, or of the nearest directory above it. NULL ends that. */
void act_as_owner_of(Arena *arena, const char *path);

/* Acts as the repository's owner, in that user's home, unless that would put the repository out of
 * reach. Returns the name, or NULL if nothing changed. */
const char *stand_in_for_owner(Arena *arena, const char *dir);

/* Returns the home directory in which git finds its config for this repository. May be NULL. */
const char *home_for_repository(Arena *arena, const char *dir);
/* Has the repositories that are opened from now on read their global git config from there. */
void use_git_config_for(Arena *arena, const char *dir);
