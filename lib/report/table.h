/* Rows of untrusted text, printed for a terminal, as JSON or as CSV. */
#pragma once

#include "base/buf.h"
#include "base/columns.h"

typedef enum { TABLE_TEXT, TABLE_JSON, TABLE_CSV } TableFormat;

/* The choices of a --format option, in the order of TableFormat. */
#define TABLE_FORMATS "text|json|csv"

/* Copies the row, but not the texts. */
void table_add(Arena *arena, Table *table, TableRow cells);

/* Text is aligned under an upper-case header, and is nothing if there are no rows. JSON is an array
 * of objects. CSV has a header, and a quote before each cell that a spreadsheet would compute. */
void table_print(Buf *out, const Table *table, TableFormat format);

/* Returns the row's cell in the column that JSON calls `name`; NULL if there is none. */
const char *table_cell(const Table *table, TableRow row, const char *name);

/* The same output as table_print's, a row at a time. Text needs all rows measured first. */
typedef struct {
    const Table *table;
    TableFormat format;
    size_t *widths;
    size_t rows; /* printed so far */
} TablePrinter;

TablePrinter table_printer(Arena *arena, const Table *table, TableFormat format);
void table_measure(TablePrinter *printer, Arena *scratch, TableRow row);
void table_print_row(TablePrinter *printer, Buf *out, TableRow row);
void table_print_end(const TablePrinter *printer, Buf *out);
