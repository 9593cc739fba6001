/* The inside of a Ledger, for the files of this module that speak to SQLite itself. */
#pragma once

#include <sqlite3.h>

#include "base/map.h"
#include "ledger/sql.h"

/* How long to wait for another writer. Recording a very large first push takes seconds. */
enum { LEDGER_BUSY_MILLIS = 60000 };

struct Ledger {
    Arena *arena;
    const char *path;
    sqlite3 *db;
    int stored_version;
    Map statements; /* of Rows, by their SQL */
    int depth;      /* of ledger_begin */
    bool unsynced;
    char failure[256];
};

/* Makes SQLite's last error stick, unless `code` is a success or an earlier error has. */
bool sql_check(Ledger *ledger, int code);
/* Runs any number of statements that have no parameters. */
void sql_script(Ledger *ledger, const char *sql);
/* Copies a column's text into `text`, cut to `size`, for loops that must not fill an arena. */
void sql_copy_text(Rows *row, int column, char *text, size_t size);
