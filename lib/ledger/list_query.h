/* What each kind of list selects, and the SQL for one filtered list. Private to lib/ledger. */
#pragma once

#include "ledger/listing.h"

typedef struct {
    const char *sql; /* over the view, which is called `v`; NULL for the repository's name */
    Column column;
} ListField;

typedef struct {
    const char *view;
    const char *key; /* orders the rows of one push, or of one second if they have no push */
    const ListField *fields;
    size_t field_count;
} ListShape;

/* Indexed by ListKind. */
extern const ListShape list_shapes[];

/* Its columns are the fields, and then the key. */
typedef struct {
    const char *sql;
    Strings values;
} ListQuery;

/* It may ask the ledger which way to the rows is the shorter one. */
ListQuery list_query(Arena *arena, Ledger *ledger, ListKind kind, const ListFilter *filter);
