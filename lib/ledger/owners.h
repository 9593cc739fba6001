/* Who has owned each object, and since when. */
#pragma once

#include "ledger/ledger.h"
#include "model/identity.h"

/* The change by which one owner last gained or lost an object. */
typedef struct {
    const char *cluster;
    Identity id;
    const char *from, *to; /* `from` is NULL for a creation, `to` for a removal */
    const char *time, *commit, *pusher;
    bool stands; /* `to` has had the object ever since */
} OwnerChange;

typedef VEC(OwnerChange) OwnerChanges;

/* Returns one for each owner of each object that goes by this name, newest first. */
bool ledger_owner_changes(Arena *arena, Ledger *ledger, const ObjectName *name, OwnerChanges *changes,
                          Error *err);

/* The rest is for this module, and needs an open transaction. */

/* Takes in the changes of a push that has landed, or was imported. */
void owners_land(Ledger *ledger, int64_t push);
/* Merges the rows of a cluster whose history was joined with another. */
void owners_merge_targets(Ledger *ledger, int64_t cluster);
