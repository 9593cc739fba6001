/* Pushing an exact commit.
 *
 * libgit2 pushes only refs, and a branch may move on meanwhile to a commit that nobody has judged.
 * So a push gets a second view of the objects, in which refs/by-id/ID means ID and no other ref
 * exists. Nothing is written, and building a pack does not read every tag. */
#pragma once

#include "git/repo.h"

#define BY_ID "refs/by-id/"

/* The arena closes it. On NULL, libgit2's last error says why. */
struct git_repository *repo_view_by_id(Arena *arena, const Repo *repo);
