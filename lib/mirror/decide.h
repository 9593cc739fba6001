/* Deciding, for each ref that a mirror is behind on, what is sent and what is held.
 *
 * The daemon acts on this decision, and `status` and the pusher are told the same one ahead of it. A ref
 * is held if
 *   - no branch or tag of the server has its commit any more,
 *   - it drops a commit that was made on the mirror,
 *   - it deploys, and a barrier stands or its moves cannot be pinned, or
 *   - it does not, and would carry out a commit that was rejected for a deploy ref or is held on one.
 * Nothing here writes, or uses the network. */
#pragma once

#include "mirror/barrier.h"

typedef struct {
    Workspace *workspace;
    const MirrorState *state;
    const Map *remote_ids; /* what the mirror holds, by ref; NULL to go by the ledger */
    Map stuck;             /* the set of refs to leave alone, as they have diverged or were refused */

    /* What only the clusters can tell. Both may be NULL. `clear` is the last word on a barrier that sends
     * something: it returns the reason to hold all of it back, or NULL. */
    ProtectionProbe probe;
    const char *(*clear)(void *context, const MirroredRefs *refs, const Barrier *barrier);
    void *context;
} DecisionInput;

typedef struct {
    MirrorSteps sends; /* STEP_SENDING */
    MirrorSteps holds; /* STEP_HELD; a ref that is sent part of the way is among both */
    bool has_more;     /* whether something was put off until the sends have arrived */
} MirrorDecision;

bool mirror_decide(Arena *arena, const DecisionInput *input, MirrorDecision *decision, Error *err);

/* Brings the conditions in `state` to what the daemon will decide, as far as the ledger tells. */
bool mirror_forecast(Arena *arena, Workspace *workspace, MirrorState *state, Error *err);

/* The reason to hold `tip` if sending it takes from the mirror a commit that was made there, and nobody has
 * released that; else NULL. The daemon took the commit in by itself, so the pusher may never have seen it. */
const char *mirror_commit_dropped(Arena *arena, const Workspace *workspace, const char *mirror,
                                  const Landing *tip, const char *remote_id);

/* Whether the ref's last step is a hold for want of a pin, which only the daemon can try again. */
bool mirror_waits_for_pin(const MirroredRef *ref);

#define PIN_FAILURE "what it moves cannot be pinned in the cluster"
