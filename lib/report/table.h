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
