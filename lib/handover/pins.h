/* Pins in the ledger. Failures stick, as in ledger/sql.h. */
#pragma once

#include "handover/handover.h"
#include "ledger/sql.h"

typedef enum { PIN_PINNING, PIN_PINNED, PIN_WAITING, PIN_UNPINNING, PIN_UNPINNED, PIN_GONE } PinStep;

/* Sets pin->row. */
void pin_record(Ledger *ledger, Pin *pin);
/* `detail` may be NULL. */
void pin_record_step(Ledger *ledger, const Pin *pin, PinStep step, const char *commit, const char *detail);
void pin_record_parties(Ledger *ledger, const Pin *pin, const Strings *parties);

Strings pin_parties(Arena *arena, Ledger *ledger, const Pin *pin);
/* The commits that it was placed for. */
Strings pin_commits(Arena *arena, Ledger *ledger, const Pin *pin);
/* When it began to wait with the mirror at `commit`; 0 if it has not. */
Millis pin_waiting_since(Ledger *ledger, const Pin *pin, const char *commit);
