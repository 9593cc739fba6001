/* The ledger: the audit record in SQLite, and all of custody's SQL. The record's rows are added, not
 * rewritten.
 *
 * A function with no Error parameter leaves its failure in the ledger. The first one sticks and makes later
 * calls do nothing, so a run of calls needs one test, by ledger_commit or ledger_ok.
 *
 * Version N of the format is the files of schema/ledger/N/, run in name order. */
#pragma once

#include "base/error.h"

typedef struct Ledger Ledger;

typedef enum {
    LEDGER_READ,  /* it must exist; an older format is read through a private copy, and stays as it is */
    LEDGER_COPY,  /* it must exist; an older format is good only for ledger_backup */
    LEDGER_WRITE, /* creates it, and migrates an older one */
} LedgerAccess;

/* The arena closes it. A ledger from a newer release is refused untouched. */
Ledger *ledger_open(Arena *arena, const char *path, LedgerAccess access, Error *err);

/* From now on this process opens every ledger read-only, whatever rights it has. */
void ledger_forbid_writes(void);

/* The format that this release writes. */
int ledger_format_version(void);

/* The format of the file, which is older only for a reader. */
int ledger_stored_version(const Ledger *ledger);

bool ledger_writable(const Ledger *ledger);

/* Takes the write lock at once. Transactions nest; the outermost one commits. */
void ledger_begin(Ledger *ledger);
/* The same, but the commit does not wait for the disk, and a power cut may undo it. For what can be
 * worked out again, as landings can from the refs. */
void ledger_begin_unsynced(Ledger *ledger);
/* After a failure it rolls back instead, and reports and clears the failure. */
bool ledger_commit(Ledger *ledger, Error *err);
/* Reports and clears the failure, if any. */
bool ledger_ok(Ledger *ledger, Error *err);
/* Undoes all open transactions and queries: for work that is given up, or was abandoned. */
void ledger_rollback(Ledger *ledger);

/* Looks for damage, reading the whole file. */
bool ledger_verify(Ledger *ledger, Error *err);

/* Copies the ledger as of one instant into the new file `path`, while pushes go on. The copy is
 * one file, and appears complete or not at all. */
bool ledger_backup(Ledger *ledger, const char *path, Error *err);
