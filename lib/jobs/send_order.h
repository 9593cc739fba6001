/* The order in which refs go to a mirror, and which of them share a push.
 *
 * A forge refuses a push as a whole, so what clusters follow never shares one with another ref. */
#pragma once

#include "ledger/mirror_steps.h"
#include "remote/remote.h"

/* The pushes are, in order:
 *   - the branch `head` (which may be NULL), since an empty mirror makes its first branch the default;
 *   - each other deploy branch;
 *   - the deploy tags, newest first, so that if they are split a source never selects one from midway;
 *   - the other refs, deletions first.
 * A deletion that frees the name of a deploy ref goes before all of them. */
RefSends sends_in_order(Arena *arena, const MirrorSteps *steps, const char *head);
