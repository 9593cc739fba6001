/* The ledger: the audit record in SQLite. Rows are added, not rewritten.
 *
 * Version N of the format is the files of schema/ledger/N/, run in name order. */
#pragma once

#include "base/error.h"

typedef struct Ledger Ledger;

typedef enum {
    LEDGER_READ,  /* it must exist */
    LEDGER_WRITE, /* creates it, and migrates an older one */
} LedgerAccess;

/* The arena closes it. A ledger from a newer release is refused untouched. */
Ledger *ledger_open(Arena *arena, const char *path, LedgerAccess access, Error *err);
