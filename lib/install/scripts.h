/* The hook scripts: putting them beside an admin's own, and taking them out again.
 *
 * A hook that is in the way moves to the directory HOOKS.before-custody, among links to its old
 * neighbours, so that its name and whatever it finds relative to itself stay as they were. It runs
 * first, and its refusal stands. */
#pragma once

#include "install/hook_dir.h"
#include "workspace/state_file.h"

/* `program` is the path of custody-hook. `kept` gets the names of the hooks that run beside it. */
bool scripts_add(Arena *arena, const Repo *repo, const HookDir *hooks, const char *program, Strings *kept,
                 Error *err);
bool scripts_remove(Arena *arena, const Repo *repo, const HookDir *hooks, Error *err);
/* Adds the spare scripts that a guessed host needs, and removes custody's others from the repository's
 * hooks/. With no `program` it only removes. `kept` is what scripts_add gave. */
bool scripts_set_spares(Arena *arena, const Repo *repo, const HookDir *hooks, const char *program,
                        const Strings *kept, Error *err);
/* Whether pre-receive has a script of custody's there that can run. */
bool scripts_are_in_place(Arena *arena, const HookDir *hooks);

/* Returns the program that custody's script at `path` runs; NULL if there is no such script. */
const char *script_program(Arena *arena, const char *path);
