/* How other processes reach the daemon: two files in the state directory. It watches `wake` and
 * holds a lock on `mirrord.lock`. A lost wake-up costs only time, as the daemon also polls. */
#pragma once

#include "workspace/workspace.h"

#define WAKE_FILE "wake"
#define LOCK_FILE "mirrord.lock"

/* Call it once the ledger holds what the daemon should act on: a landing, a refusal, a release. */
void mirror_wake(const Workspace *workspace);

/* Not for the daemon's own main process, which would lose its lock by asking. */
bool mirror_daemon_running(const Workspace *workspace);

/* Makes this process the repository's one daemon, for as long as the arena lives. Returns the lock's
 * descriptor, or -1. */
int mirror_lock(Arena *arena, const char *state_dir, Error *err);
