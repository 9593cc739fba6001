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

/* The format that this release writes. */
int ledger_format_version(void);

bool ledger_writable(const Ledger *ledger);

/* Looks for damage, reading the whole file. */
bool ledger_verify(Ledger *ledger, Error *err);

/* Copies the ledger as of one instant into the new file `path`, while pushes go on. The copy is
 * one file, and appears complete or not at all. */
bool ledger_backup(Ledger *ledger, const char *path, Error *err);
