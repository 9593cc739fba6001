/* Signs that a repository is not guarded as its admin believes, whatever its hook scripts look like.
 * `doctor`, `status`, alerts and the daemon's log all say them the same way. */
#pragma once

#include "workspace/workspace.h"

typedef struct {
    const char *message; /* NULL if there is no such fault */
    const char *fix;
    int64_t key; /* stays the same for as long as this fault lasts */
} GuardFault;

/* A branch has moved without the hook, and the hook has not run since. The ledger must be open. */
GuardFault guard_hook_is_silent(Arena *arena, const Workspace *workspace);
/* The ledger vanished and was made anew, and no admin has taken note of that. */
GuardFault guard_ledger_was_lost(Arena *arena, const Workspace *workspace);

typedef VEC(GuardFault) GuardFaults;

/* Those of the two that are present. */
GuardFaults guard_faults(Arena *arena, const Workspace *workspace);
