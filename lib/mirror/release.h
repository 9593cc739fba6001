/* Lifting a hold by hand: `custody release` and the push option custody.release. */
#pragma once

#include "ledger/pushes.h"
#include "workspace/workspace.h"

/* Records that `commit` (NULL: the deletion) may go to every mirror as `ref` now, with all that
 * landed before it. Fails with ERROR_INVALID if policy does not let `who` allow the rule `unsettled`.
 * It sends nothing that has not landed, and does not wake the daemon. */
bool mirror_release(Workspace *workspace, const char *ref, const char *commit, const char *who, Error *err);

/* Records that the daemon saw, in the clusters, the protection that `commit` relies on. */
void release_as_settled(Ledger *ledger, const char *mirror, const char *ref, const char *commit);

/* Whether someone released the landing, which lifts every hold but that of a rejected commit. */
bool landing_released(Ledger *ledger, const Landing *landing);
/* What people have released for `ref` since then. */
Strings commits_released(Arena *arena, Ledger *ledger, const char *ref, Millis since);

/* Whether no barrier may hold the landing: it was released, its protection was seen live, or its
 * pusher was allowed to go ahead in spite of the rule `unsettled`. It may still need pins. */
bool landing_passes_barriers(Ledger *ledger, const char *mirror, const Landing *landing);

#define RELEASE_ADVICE                                                                                       \
    "to send it now, run `custody release` on the server or push any commit with -o custody.release"
