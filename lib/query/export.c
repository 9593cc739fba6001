#include "query/export.h"

#include "base/attempt.h"

enum { ROWS_IN_A_PIECE = 64 };

static Arena *next_piece(ListExport *export) {
    arena_free(export->piece);
    return export->piece = arena_new(export->arena, "rows");
}

static void measure(ListExport *export) {
    for (TableRow row; (row = listing_next(export->listing, next_piece(export)));)
        table_measure(&export->printer, export->piece, row);
    listing_rewind(export->listing);
}

ListExport *export_new(Arena *arena, LedgerListing *listing, TableFormat format) {
    ListExport *export = NEW(arena, ListExport);
    *export = (ListExport){.arena = arena, .listing = listing, .columns = listing_columns(listing)};
    export->printer = table_printer(arena, &export->columns, format);
    if (format == TABLE_TEXT)
        measure(export);
    return export;
}

Bytes export_next(ListExport *export) {
    if (export->ended)
        return (Bytes){0};
    Buf out = buf_new(next_piece(export));
    for (size_t count = 0; count < ROWS_IN_A_PIECE && !export->ended; count++) {
        TableRow row = listing_next(export->listing, export->piece);
        export->ended = !row;
        if (row)
            table_print_row(&export->printer, &out, row);
    }
    Error err = error_in(export->arena);
    if (export->ended && !listing_ok(export->listing, &err))
        abandon(ERROR_SYSTEM, "%s", err.message);
    if (export->ended)
        table_print_end(&export->printer, &out);
    return buf_bytes(&out);
}
