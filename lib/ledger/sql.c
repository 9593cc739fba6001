#include "ledger/sql.h"

#include <stdio.h>

#include "ledger/connection.h"

/* A prepared statement. It is kept for as long as the ledger is open. */
struct Rows {
    Ledger *ledger;
    sqlite3_stmt *statement;
    bool in_use;
    Rows *spare; /* the same SQL again, for a query within its own loop */
};

static bool failed(const Ledger *ledger) {
    return ledger->failure[0] != '\0';
}

static const char *remedy(sqlite3 *db) {
    if (sqlite3_extended_errcode(db) == SQLITE_READONLY_DIRECTORY)
        return " (without its -wal file, which the next push leaves, even reading needs a writable "
               "directory)";
    switch (sqlite3_errcode(db)) {
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
        return " (`custody doctor` checks its owner and modes)";
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return " (restore it from a backup)";
    default:
        return "";
    }
}

bool sql_check(Ledger *ledger, int code) {
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !failed(ledger))
        snprintf(ledger->failure, sizeof ledger->failure, "%s%s", sqlite3_errmsg(ledger->db),
                 remedy(ledger->db));
    return !failed(ledger);
}

bool ledger_ok(Ledger *ledger, Error *err) {
    if (!failed(ledger))
        return true;
    error_set(err, ERROR_SYSTEM, NOWHERE, "the ledger %s: %s", ledger->path, ledger->failure);
    /* Within a transaction it sticks, so that half of the work is never committed. */
    if (ledger->depth == 0)
        ledger->failure[0] = '\0';
    return false;
}

void sql_script(Ledger *ledger, const char *sql) {
    if (!failed(ledger))
        sql_check(ledger, sqlite3_exec(ledger->db, sql, NULL, NULL, NULL));
}

void ledger_begin(Ledger *ledger) {
    if (ledger->depth++ == 0)
        sql_script(ledger, "BEGIN IMMEDIATE");
}

void ledger_begin_unsynced(Ledger *ledger) {
    if (ledger->depth == 0) {
        ledger->unsynced = true;
        sql_script(ledger, "PRAGMA synchronous = NORMAL");
    }
    ledger_begin(ledger);
}

/* Undoes whatever was not committed. */
static void end_transaction(Ledger *ledger) {
    if (!sqlite3_get_autocommit(ledger->db))
        sqlite3_exec(ledger->db, "ROLLBACK", NULL, NULL, NULL);
    if (ledger->unsynced)
        sqlite3_exec(ledger->db, "PRAGMA synchronous = FULL", NULL, NULL, NULL);
    ledger->unsynced = false;
}

bool ledger_commit(Ledger *ledger, Error *err) {
    if (--ledger->depth == 0) {
        sql_script(ledger, "COMMIT");
        end_transaction(ledger);
    }
    return ledger_ok(ledger, err);
}

void ledger_rollback(Ledger *ledger) {
    vec_each (entry, &ledger->statements)
        for (Rows *rows = entry.value; rows; rows = rows->spare)
            sql_close(rows);
    end_transaction(ledger);
    ledger->depth = 0;
    ledger->failure[0] = '\0';
}

/* A statement that is not in use; NULL after a failure. */
static Rows *take_statement(Ledger *ledger, const char *sql) {
    if (failed(ledger))
        return NULL;
    Rows *first = map_get(&ledger->statements, sql);
    Rows *rows = first;
    while (rows && rows->in_use)
        rows = rows->spare;
    if (!rows) {
        rows = NEW(ledger->arena, Rows);
        *rows = (Rows){.ledger = ledger, .spare = first};
        if (!sql_check(ledger, sqlite3_prepare_v2(ledger->db, sql, -1, &rows->statement, NULL)))
            return NULL;
        map_put(ledger->arena, &ledger->statements, str_copy(ledger->arena, sql), rows);
    }
    rows->in_use = true;
    return rows;
}

static void bind_text(Rows *rows, int position, const char *text) {
    sql_check(rows->ledger, sqlite3_bind_text(rows->statement, position, text, -1, SQLITE_TRANSIENT));
}

static Rows *start(Ledger *ledger, const char *sql, const char *types, va_list values) {
    Rows *rows = take_statement(ledger, sql);
    for (int i = 0; rows && types[i]; i++) {
        if (types[i] == 's')
            bind_text(rows, i + 1, va_arg(values, const char *));
        else
            sql_check(ledger, sqlite3_bind_int64(rows->statement, i + 1, va_arg(values, int64_t)));
    }
    return rows;
}

Rows *sql_query(Ledger *ledger, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    Rows *rows = start(ledger, sql, types, values);
    va_end(values);
    return rows;
}

Rows *sql_query_with(Ledger *ledger, const char *sql, const Strings *values) {
    Rows *rows = take_statement(ledger, sql);
    for (size_t i = 0; rows && i < values->len; i++)
        bind_text(rows, (int)i + 1, values->items[i]);
    return rows;
}

int64_t sql_run(Ledger *ledger, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    Rows *rows = start(ledger, sql, types, values);
    va_end(values);
    while (sql_next(rows))
        continue;
    return failed(ledger) ? 0 : sqlite3_last_insert_rowid(ledger->db);
}

int64_t sql_value(Ledger *ledger, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    Rows *rows = start(ledger, sql, types, values);
    va_end(values);
    int64_t value = sql_next(rows) ? sql_int(rows, 0) : 0;
    sql_close(rows);
    return value;
}

bool sql_next(Rows *rows) {
    if (!rows || !rows->in_use)
        return false;
    if (!failed(rows->ledger)) {
        int code = sqlite3_step(rows->statement);
        if (code == SQLITE_ROW)
            return true;
        sql_check(rows->ledger, code);
    }
    sql_close(rows);
    return false;
}

void sql_close(Rows *rows) {
    if (!rows)
        return;
    sqlite3_reset(rows->statement);
    rows->in_use = false;
}

const char *sql_text(Arena *arena, Rows *row, int column) {
    return str_copy(arena, (const char *)sqlite3_column_text(row->statement, column));
}

int64_t sql_int(Rows *row, int column) {
    return sqlite3_column_int64(row->statement, column);
}

void sql_copy_text(Rows *row, int column, char *text, size_t size) {
    snprintf(text, size, "%s", str_or((const char *)sqlite3_column_text(row->statement, column), ""));
}
