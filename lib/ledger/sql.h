/* Running SQL on the ledger. Values are always bound, never pasted.
 *
 * `types` has one letter for each parameter: 's' for a string (NULL is SQL NULL) and 'i' for an
 * int64_t. The first failure sticks and makes later calls do nothing, so a run of statements
 * needs one test, by ledger_commit or ledger_ok. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"

typedef struct Rows Rows;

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

/* Reads three columns in a row: a time, its boot and its booted_at. */
static inline Moment sql_moment(Rows *row, int column) {
    return (Moment){sql_int(row, column), sql_int(row, column + 1), sql_int(row, column + 2)};
}
