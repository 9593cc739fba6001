/* Where a repository's hooks belong, which depends on what hosts it. */
#pragma once

#include "git/repo.h"

typedef struct {
    const char *host; /* "plain git", "Gitea or Forgejo" and so on */
    const char *dir;
    bool drop_in; /* the host runs every file in DIR/HOOK.d */
    bool shared;  /* core.hooksPath: other repositories may run the same hooks */
} HookDir;

/* "pre-receive" and "post-receive", NULL-terminated. */
extern const char *const hook_names[];

HookDir hook_dir_of(Arena *arena, const Repo *repo);
/* Returns the file that runs custody for one hook. */
const char *hook_script(Arena *arena, const HookDir *hooks, const char *hook);
