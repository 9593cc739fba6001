/* Running SQL on the ledger. Values are always bound, never pasted.
 *
 * `types` has one letter for each parameter: 's' for a string (NULL is SQL NULL) and 'i' for an
 * int64_t. The first failure sticks and makes later calls do nothing, so a run of statements
 * needs one test, by sql_commit or sql_ok. */
#pragma once

#include "ledger/ledger.h"

typedef struct Rows Rows;

/* Takes the write lock at once. Transactions nest; the outermost one commits. */
void sql_begin(Ledger *ledger);
/* The same, but the commit does not wait for the disk, and a power cut may undo it. For what can be
 * worked out again, as landings can from the refs. */
void sql_begin_unsynced(Ledger *ledger);
/* After a failure it rolls back instead, and reports and clears the failure. */
bool sql_commit(Ledger *ledger, Error *err);
/* Reports and clears the failure, if any. */
bool sql_ok(Ledger *ledger, Error *err);
/* Undoes all open transactions and queries: for work that is given up, or was abandoned. */
void sql_rollback(Ledger *ledger);

/* Returns the id of the row last inserted. */
int64_t sql_run(Ledger *ledger, const char *sql, const char *types, ...);
/* The first column of the first row; 0 if there is none. */
int64_t sql_value(Ledger *ledger, const char *sql, const char *types, ...);

/* for (Rows *row = sql_query(...); sql_next(row);) ... Leaving early needs sql_close. */
Rows *sql_query(Ledger *ledger, const char *sql, const char *types, ...);
/* The same for a query that is put together, with a string for each parameter. */
Rows *sql_query_with(Ledger *ledger, const char *sql, const Strings *values);
bool sql_next(Rows *rows);
void sql_close(Rows *rows);
/* NULL for SQL NULL. */
const char *sql_text(Arena *arena, Rows *row, int column);
int64_t sql_int(Rows *row, int column);
