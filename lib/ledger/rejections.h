/* The pushes that were refused. A failure sticks to the ledger: test with ledger_ok before acting. */
#pragma once

#include "ledger/pushes.h"

/* The newest push after `after`, of that origin, that was refused to set `ref` to `id`; 0 if there is none.
 */
int64_t rejection_find(Ledger *ledger, PushOrigin origin, const char *ref, const char *id, int64_t after);
/* Whether a push of that origin was ever refused. */
bool rejection_exists(Ledger *ledger, PushOrigin origin);

/* Each commit that was refused for a deploy ref, with such a ref. */
Refs rejected_commits(Arena *arena, Ledger *ledger);

/* "error[RULE] MESSAGE" for the first error that stopped a push, with a count of the others. */
const char *rejection_summary(Arena *arena, Ledger *ledger, int64_t push);
