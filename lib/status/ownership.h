/* Who owns an object. The rendered files say who and where; the ledger adds since when. */
#pragma once

#include "ledger/owners.h"
#include "model/fleet.h"
#include "report/table.h"

typedef struct {
    const char *repository; /* NULL unless several were asked */
    const char *cluster, *owner;
    Identity id;
    Location at;
    OwnerChange since; /* zeroed if the ledger does not show how the owner got the object */
} Ownership;

typedef struct {
    Arena *arena; /* holds copies of all that is found */
    ObjectName name;
    const char *cluster; /* NULL for any */
    VEC(Ownership) found;
    Strings hints; /* sentences that may explain why nothing was found */
} OwnerSearch;

/* Adds what `fleet` has. `changes` (ledger_owner_changes) must live as long as the search, and are none
 * without a ledger. */
void ownership_search(OwnerSearch *search, const Fleet *fleet, const OwnerChanges *changes,
                      const char *repository);

void ownership_print(Buf *out, const OwnerSearch *search, TableFormat format);
