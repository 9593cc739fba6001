/* Releases: barriers that were lifted for one push.
 *
 * A release is for one jump. It covers the pushes of that commit which the ledger had when it was made,
 * so a later rollback to the same commit meets every barrier again. On each mirror it is spent once that
 * mirror has got the push. A failure sticks to the ledger: test with ledger_ok before acting. */
#pragma once

#include "ledger/pushes.h"

/* `commit` is NULL for a deletion. `who` is NULL if the daemon saw the protection in the clusters of
 * `mirror`; a person's release has no mirror, and is for all. */
void release_add(Ledger *ledger, const char *ref, const char *commit, const char *who, const char *mirror);

/* Whether a person released the push that set `ref` to `id`, spent or not. */
bool release_was_given(Ledger *ledger, const char *ref, const char *id, int64_t push);

/* Whether no barrier of the mirror may hold the landing: it has a release that is not spent, or its
 * pusher was allowed to go ahead in spite of the rule `unsettled`. */
bool release_opens_barriers(Ledger *ledger, const char *mirror, const Landing *landing);

/* The commits that people have released for `ref` since the ledger has had the push. */
Strings releases_since(Arena *arena, Ledger *ledger, const char *ref, int64_t push);

/* The row of the last release by a person; 0 if there is none. */
int64_t release_last(Ledger *ledger);
