/* What waits to go to one mirror, for one branch or for all the tags that clusters follow. Those tags
 * share a queue because a source goes from one to the next as it does along a branch. */
#pragma once

#include "ledger/late_verdicts.h"
#include "mirror/state.h"
#include "timeline/timeline.h"

typedef struct {
    Landing landing; /* made up for a commit that the ledger has no push of */
    QueuedPush push;
    bool is_unjudged; /* it came within a larger push, so no verdict speaks for it alone */
    LatePush late;
} QueueEntry;

typedef struct {
    VEC(QueueEntry) entries; /* oldest first; none if the mirror has only lost what it had */
    const char *start;       /* for a branch, the commit that the mirror holds; may be NULL */
    bool follows_start;      /* whether the first entry was judged against what the mirror holds */
} MirrorQueue;

/* With `presume`, for a branch that the daemon has yet to look for on the mirror: as if that held the last
 * settled push. A failure sticks to the ledger. */
MirrorQueue queue_of_branch(Arena *arena, const Workspace *workspace, const char *mirror,
                            const MirroredRef *ref, bool presume);

/* `waiting` are the tags of `state` that may be sent. */
MirrorQueue queue_of_tags(Arena *arena, const Workspace *workspace, const MirrorState *state,
                          const MirroredRefs *waiting);

/* Returns the push at or before `position` that keeps it from being a stop: one that awaits its second
 * verdict, or has an error there that is neither fixed nor released by then. Else NULL. */
const QueueEntry *queue_late_obstacle(const MirrorQueue *queue, const Workspace *workspace, int position);
