/* What record.c and landing.c need from each other. */
#pragma once

#include "ledger/pushes.h"

/* Keeps the effect of the accepted push whose row is `id`. An imported or bypassed one has landed
 * already; any other becomes pending. Needs an open transaction. */
void landing_expect(Ledger *ledger, int64_t id, const Push *push);
/* Brings owners and clusters up to date with a push that has just landed. Needs an open transaction. */
void record_landed(Ledger *ledger, int64_t push);
