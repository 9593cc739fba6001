/* Joining the histories that format 1 split. It knew a cluster only by its name, so a rename or a repointing
 * began a new history, and left the old one with its objects still owned.
 *
 * Say a push repointed clusters/home to clusters/prod, which the config later named prod. No cluster is
 * called clusters/home today. But its last push, planned again, shows it ending with the root clusters/prod,
 * and that is prod's root. */
#pragma once

#include "ledger/clusters.h"

/* A name from format 1 that no cluster of today has been recognised by, with its last change. */
typedef struct {
    int64_t cluster;
    const char *name; /* as that change has it */
    const char *ref, *base, *commit;
    Identity id;
} SplitHistory;

typedef VEC(SplitHistory) SplitHistories;

/* Whether some name from format 1 is neither recognised nor traced. It reads none of the record. */
bool ledger_has_untraced(Ledger *ledger);
/* Returns those names. One with no landed change has no `ref`. */
SplitHistories ledger_untraced(Arena *arena, Ledger *ledger);
/* Whether `plan`, which may be NULL, has the history's cluster. */
bool split_history_in(Arena *arena, const SplitHistory *history, const Plan *plan);
/* Notes what `plan`, that of the history's last push, shows of its roots. `plan` is NULL if it cannot be
 * made. */
void ledger_trace(Ledger *ledger, const SplitHistory *history, const Plan *plan);
/* Joins each traced history to the one cluster that it can have become. Needs an open transaction. */
void ledger_join_split(Ledger *ledger);
