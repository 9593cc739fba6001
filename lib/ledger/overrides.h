/* Whose authority a trailer has, and what was allowed on branches. A failure sticks to the ledger: test
 * with ledger_ok before acting. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"
#include "model/verdict.h"

/* What the column allowed_by holds for an error in an audited cluster. */
#define ALLOWED_BY_AUDIT "audit mode"

/* Those who brought that trailer of that commit to the server; none if that is not on record. */
Strings ledger_trailer_givers(Arena *arena, Ledger *ledger, const char *commit, const char *text);
/* Stores a verdict's allowances, and the givers of its new trailers. */
void ledger_record_allowances(Arena *arena, Ledger *ledger, int64_t push, const Verdict *verdict);

/* The allowances that served the present tips of branches which no cluster follows, each narrowed to what
 * it excused and with that tip as its `commit`. Left out are grants that are not open at `now`, and those
 * that a push to `ref`, which may be NULL, has taken over already. */
Allowances ledger_branch_allowances(Arena *arena, Ledger *ledger, const char *ref, Millis now);
/* The allowances that came with a push, but for the trailers of its own commits. */
Allowances ledger_push_allowances(Arena *arena, Ledger *ledger, int64_t push);

/* The findings of a push, as far as they are stored. On a branch that no cluster follows, an error that a
 * grant let pass counts as not allowed once the grant is revoked, expired or spent on another change.
 * `credits` gets what allowance_credit says of the allowances that served. */
Findings ledger_findings(Arena *arena, Ledger *ledger, int64_t push, Millis now, Strings *credits);
/* The errors that no allowance let pass, of the newest `most` pushes that had any. */
Findings ledger_recent_errors(Arena *arena, Ledger *ledger, int64_t most);
