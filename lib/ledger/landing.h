/* What record.c and landing.c need from each other. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"

/* Makes a recorded push the last landing on its ref. Needs an open transaction. */
void landing_add(Ledger *ledger, int64_t push, Millis time);
/* Brings owners and clusters up to date with a push that has just landed. Needs an open transaction. */
void record_landed(Ledger *ledger, int64_t push);
