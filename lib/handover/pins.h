/* What pinning and unpinning share: mostly the ledger, where failures stick as in ledger/sql.h. */
#pragma once

#include "handover/handover.h"
#include "ledger/sql.h"

typedef enum { PIN_PINNING, PIN_PINNED, PIN_UNPINNING, PIN_UNPINNED, PIN_GONE } PinStep;

/* Waits for the repository's one turn at pins, which lasts as long as `arena`. Without it, an
 * unpinning that was already decided could take away the pin for the next commit. */
bool pins_lock(Arena *arena, const Workspace *workspace, Error *err);

/* Sets pin->row. */
void pin_record(Ledger *ledger, Pin *pin);
/* `detail` may be NULL. */
void pin_record_step(Ledger *ledger, const Pin *pin, PinStep step, const char *commit, const char *detail);
/* Once for each reason and commit, as an owner that keeps failing alternates between two. */
void pin_record_waiting(Ledger *ledger, const Pin *pin, const char *commit, const char *reason);
void pin_record_parties(Ledger *ledger, const Pin *pin, const Strings *parties);

Strings pin_parties(Arena *arena, Ledger *ledger, const Pin *pin);
/* The commits that it was placed for. */
Strings pin_commits(Arena *arena, Ledger *ledger, const Pin *pin);
/* When it began to wait with the mirror at `commit`; 0 if it has not. */
Millis pin_waiting_since(Ledger *ledger, const Pin *pin, const char *commit);
