/* Where a repository's hooks belong, which depends on what hosts it.
 *
 * Forgejo 16 leaves no sign in a repository. It keeps its hooks in a home directory of its own, and those
 * run a repository's hooks/HOOK.d, but never hooks/HOOK. Plain git does the opposite. So where the host is
 * a guess, the other of those two places gets a spare script. */
#pragma once

#include "git/repo.h"

/* The values of `install --host`. The first leaves it to detection. */
#define HOST_CHOICES "auto|git|gitea|forgejo|gitolite|gitlab"
/* In the state directory: the host that `install --host` named. */
#define HOST_FILE "host"

typedef struct {
    const char *host; /* "plain git", "Gitea or Forgejo" and so on */
    const char *dir;
    bool drop_in; /* the host runs every file in DIR/HOOK.d */
    bool shared;  /* core.hooksPath: other repositories may run the same hooks */
    bool guessed; /* the spare script is needed */
} HookDir;

/* "pre-receive" and "post-receive", NULL-terminated. */
extern const char *const hook_names[];

HookDir hook_dir_of(Arena *arena, const Repo *repo);
/* The repository's own hooks/, for scripts named HOOK or, if `drop_in`, HOOK.d/custody. */
HookDir hook_dir_within(Arena *arena, const Repo *repo, bool drop_in);
/* Returns the file that runs custody for one hook. */
const char *hook_script(Arena *arena, const HookDir *hooks, const char *hook);
