/* Rows of untrusted text under named columns. report/table.h prints them. */
#pragma once

#include "base/vec.h"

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
