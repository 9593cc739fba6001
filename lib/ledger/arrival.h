/* How an object last came to an owner, or left its cluster. */
#pragma once

#include "ledger/ledger.h"
#include "model/identity.h"

typedef struct {
    const char *cluster;
    Identity id;
    const char *from, *to; /* `from` is NULL for a creation, `to` for a removal */
    const char *time, *commit, *pusher;
} Arrival;

typedef VEC(Arrival) Arrivals;

/* The creations, moves and removals of the objects that go by this name, newest first. */
bool ledger_arrivals(Arena *arena, Ledger *ledger, const ObjectName *name, Arrivals *arrivals, Error *err);
