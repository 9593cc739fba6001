/* What clusters can fetch now, and what they could fetch lately: the values of all deploy refs on one
 * mirror, and those of the repository's fleets and tenants on the mirrors that are read with it. */
#pragma once

#include "mirror/state.h"

/* One ref's step from one value to the next. */
typedef struct {
    Ref replaced;   /* named by ref_of_other if it is another repository's */
    const char *id; /* its new value */
    int64_t push;   /* that brought `id`; 0 if unknown */
    Millis time;
    bool only_edits;
    Refs with; /* the earlier values of the tags for no cluster that went out just before it */
} ShownChange;

typedef struct {
    Refs now;                 /* of the refs that may differ from the server's */
    Strings behind;           /* the deploy refs for which a push waits */
    VEC(ShownChange) changes; /* after `since`, newest first */
} ShownRefs;

/* A branch that was found at a commit which custody did not send may have had that commit's first parents
 * just before, so they count too. `fleet` is asked for only if a fleet has several mirrors: it returns
 * this repository's clusters, or NULL. */
bool shown_read(Arena *arena, Workspace *workspace, const MirrorState *state, Millis since,
                const Fleet *(*fleet)(void *context), void *context, ShownRefs *shown, Error *err);
