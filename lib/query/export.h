/* Printing a list piece by piece, so that its length costs no memory. */
#pragma once

#include "ledger/listing.h"
#include "report/table.h"

typedef struct {
    Arena *arena;
    LedgerListing *listing;
    Table columns;
    TablePrinter printer;
    Arena *piece;
    bool ended;
} ListExport;

ListExport *export_new(Arena *arena, LedgerListing *listing, TableFormat format);
/* Returns the next piece, which lasts until the next call; one with no data after the last. A list that
 * cannot be read to its end abandons the work, so that its start is not taken for all of it. */
Bytes export_next(ListExport *export);
