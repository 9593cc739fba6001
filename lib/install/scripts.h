/* The hook scripts: putting them beside an admin's own, and taking them out again.
 *
 * A hook that is in the way moves to the directory HOOKS.before-custody, among links to its old
 * neighbours, so that its name and whatever it finds relative to itself stay as they were. It runs
 * first, and its refusal stands. */
#pragma once

#include "install/hook_dir.h"

/* In the state directory. A shared hooks directory runs custody only where it exists. */
#define INSTALLED_MARK "installed"

/* `program` is the path of custody-hook. `kept` gets the names of the hooks that run beside it. */
bool scripts_add(Arena *arena, const Repo *repo, const HookDir *hooks, const char *program, Strings *kept,
                 Error *err);
bool scripts_remove(Arena *arena, const Repo *repo, const HookDir *hooks, Error *err);

/* Returns the program that custody's script at `path` runs; NULL if there is no such script. */
const char *script_program(Arena *arena, const char *path);
