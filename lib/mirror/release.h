/* Lifting a hold by hand: `custody release` and the push option custody.release. */
#pragma once

#include "judge/workspace.h"

/* Records that `commit` may go to every mirror as `ref` now, with all that landed before it.
 * Fails with ERROR_INVALID if policy does not let `who` allow the rule `unsettled`. It sends
 * nothing that has not landed, and does not wake the daemon. */
bool mirror_release(Workspace *workspace, const char *ref, const char *commit, const char *who, Error *err);
