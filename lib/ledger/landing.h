/* What recording a push needs from landing.c. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"

/* Makes a recorded push the last landing on its ref. Needs an open transaction. */
void landing_add(Ledger *ledger, int64_t push, Millis time);
