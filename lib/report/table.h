/* Rows of untrusted text, printed for a terminal, as JSON or as CSV. */
#pragma once

#include "base/buf.h"

typedef enum { TABLE_TEXT, TABLE_JSON, TABLE_CSV } TableFormat;

/* The choices of a --format option, in the order of TableFormat. */
#define TABLE_FORMATS "text|json|csv"

typedef enum {
    COLUMN_TEXT,
    COLUMN_NUMBER, /* a whole number in decimal, which JSON shows without quotes */
    COLUMN_FLAG,   /* "0" or "1", which JSON shows as false or true */
    COLUMN_COMMIT, /* shortened for a terminal */
} ColumnType;

typedef struct {
    /* In JSON, "object.kind" is the member "kind" of "object". CSV says "object_kind". */
    const char *name;
    ColumnType type;
    enum { SHOWN_ALWAYS, SHOWN_IN_TEXT, SHOWN_IN_DATA } shown;
} Column;

/* One cell for each column. NULL is no value: "-" in text, null in JSON and nothing in CSV. */
typedef const char *const *TableRow;

typedef struct {
    const Column *columns;
    size_t column_count;
    VEC(TableRow) rows;
} Table;

#define TABLE_OF(column_array) ((Table){.columns = (column_array), .column_count = COUNT_OF(column_array)})

/* Copies the row, but not the texts. */
void table_add(Arena *arena, Table *table, TableRow cells);

/* Text is aligned under an upper-case header, and is nothing if there are no rows. JSON is an array
 * of objects. CSV has a header, and a quote before each cell that a spreadsheet would compute. */
void table_print(Buf *out, const Table *table, TableFormat format);
