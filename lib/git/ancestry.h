/* Which commits contain which. Every id here may be an annotated tag's, NULL, or absent from the
 * repository; the last two contain nothing and are contained in nothing. */
#pragma once

#include "base/map.h"
#include "git/repo.h"

/* Whether the id leads to a commit that can be read. */
bool repo_has_commit(const Repo *repo, const char *id);

/* Whether `descendant` is `ancestor`, or has it in its history. */
bool repo_includes(const Repo *repo, const char *descendant, const char *ancestor);

/* The set of those `tips` that include `commit`. It walks their history once, however many they are. */
Map repo_tips_including(Arena *arena, const Repo *repo, const Strings *tips, const char *commit);

/* The repository's branches, and then its tags. */
Refs repo_branches_and_tags(Arena *arena, const Repo *repo);

/* Whether some branch or tag includes `id`. It looks at `likely_ref` first. */
bool repo_reaches(const Repo *repo, const char *likely_ref, const char *id);

/* The commits that some ref of any kind reaches, and none of `hidden` does. */
Strings repo_commits_beside(Arena *arena, const Repo *repo, const Strings *hidden);

/* Whether the repository itself has the commit, and not only the push in progress. */
bool repo_had_commit(const Repo *repo, const char *id);
