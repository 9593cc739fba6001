/* Who owns an object. The rendered files say who and where; the ledger adds since when. */
#pragma once

#include "ledger/arrival.h"
#include "model/fleet.h"
#include "report/table.h"

typedef struct {
    const char *repository; /* NULL unless several were asked */
    const char *cluster, *owner;
    Identity id;
    Location at;
    Arrival arrival; /* zeroed if the ledger does not show how it got there */
} Ownership;

typedef struct {
    Arena *arena; /* holds copies of all that is found */
    ObjectName name;
    const char *cluster; /* NULL for any */
    VEC(Ownership) found;
    Strings hints; /* why it may not have been found */
} OwnerSearch;

/* `arrivals` (ledger_arrivals) must live as long as the search, and are none without a ledger. */
void ownership_search(OwnerSearch *search, const Fleet *fleet, const Arrivals *arrivals,
                      const char *repository);

void ownership_print(Buf *out, const OwnerSearch *search, TableFormat format);
