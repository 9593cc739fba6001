#include "ledger/listing.h"

#include "ledger/connection.h"
#include "ledger/list_query.h"

/* One ledger's part of the list. */
typedef struct {
    Ledger *ledger;
    const char *repository;
    ListQuery query;
    Rows *rows;    /* on its next row; NULL after the last */
    char time[32]; /* of that row */
} ListPart;

struct LedgerListing {
    Arena *arena;
    ListKind kind;
    size_t limit;
    VEC(ListPart) parts;
    bool names_repositories;
    bool started;
    int64_t key;
};

LedgerListing *listing_new(Arena *arena, ListKind kind) {
    LedgerListing *listing = NEW(arena, LedgerListing);
    *listing = (LedgerListing){.arena = arena, .kind = kind};
    return listing;
}

static void advance(ListPart *part) {
    if (sql_next(part->rows))
        sql_copy_text(part->rows, 0, part->time, sizeof part->time);
    else
        part->rows = NULL;
}

static void start_part(ListPart *part) {
    sql_close(part->rows);
    part->rows = sql_query_with(part->ledger, part->query.sql, &part->query.values);
    advance(part);
}

bool listing_add(LedgerListing *listing, Ledger *ledger, const ListFilter *filter, const char *repository,
                 Error *err) {
    listing->limit = filter->limit;
    listing->names_repositories = repository != NULL;
    /* A list reads most pages once, and a large cache for each of many ledgers would add up. */
    sql_script(ledger, "PRAGMA cache_size = -1024");
    ListPart part = {ledger, repository, .query = list_query(listing->arena, ledger, listing->kind, filter)};
    start_part(&part);
    if (part.rows)
        vec_push(listing->arena, &listing->parts, part);
    return ledger_ok(ledger, err);
}

/* Whether a field has a column. That of the repository is left out unless the rows name one. */
static bool is_listed(const LedgerListing *listing, const ListField *field) {
    return field->sql || listing->names_repositories;
}

Table listing_columns(const LedgerListing *listing) {
    const ListShape *shape = &list_shapes[listing->kind];
    Column *columns = NEW_ARRAY(listing->arena, Column, shape->field_count);
    Table table = {.columns = columns};
    for (size_t i = 0; i < shape->field_count; i++)
        if (is_listed(listing, &shape->fields[i]))
            columns[table.column_count++] = shape->fields[i].column;
    return table;
}

static ListPart *oldest_part(LedgerListing *listing) {
    ListPart *oldest = NULL;
    vec_each_ref (part, &listing->parts)
        if (part->rows && (!oldest || strcmp(part->time, oldest->time) < 0))
            oldest = part;
    return oldest;
}

/* Each ledger gives as many rows as the limit allows, so several give too many. */
static void skip_surplus(LedgerListing *listing) {
    size_t count = 0;
    vec_each_ref (part, &listing->parts) {
        for (; part->rows; advance(part))
            count++;
        start_part(part);
    }
    for (ListPart *part; count > listing->limit && (part = oldest_part(listing)); count--)
        advance(part);
}

TableRow listing_next(LedgerListing *listing, Arena *arena) {
    const ListShape *shape = &list_shapes[listing->kind];
    if (!listing->started && listing->limit && listing->parts.len > 1)
        skip_surplus(listing);
    listing->started = true;
    ListPart *part = oldest_part(listing);
    if (!part)
        return NULL;
    const char **cells = NEW_ARRAY(arena, const char *, shape->field_count);
    for (size_t i = 0, column = 0; i < shape->field_count; i++)
        if (is_listed(listing, &shape->fields[i]))
            cells[column++] = shape->fields[i].sql ? sql_text(arena, part->rows, (int)i) : part->repository;
    listing->key = sql_int(part->rows, (int)shape->field_count);
    advance(part);
    return cells;
}

int64_t listing_key(const LedgerListing *listing) {
    return listing->key;
}

void listing_rewind(LedgerListing *listing) {
    listing->started = false;
    vec_each_ref (part, &listing->parts)
        start_part(part);
}

bool listing_ok(LedgerListing *listing, Error *err) {
    vec_each_ref (part, &listing->parts)
        if (!ledger_ok(part->ledger, err))
            return false;
    return true;
}

bool ledger_list(Arena *arena, Ledger *ledger, ListKind kind, const ListFilter *filter, Table *table,
                 Error *err) {
    LedgerListing *listing = listing_new(arena, kind);
    bool added = listing_add(listing, ledger, filter, NULL, err);
    *table = listing_columns(listing);
    for (TableRow row; (row = listing_next(listing, arena));)
        vec_push(arena, &table->rows, row);
    return added && listing_ok(listing, err);
}
