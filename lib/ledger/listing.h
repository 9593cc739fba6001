/* Lists from the ledger's documented views, filtered. Rows are read one at a time, so a list of any length
 * takes little memory. */
#pragma once

#include "base/clock.h"
#include "base/columns.h"
#include "ledger/ledger.h"
#include "model/identity.h"

typedef enum {
    LIST_CHANGES,
    LIST_PUSHES,
    LIST_FINDINGS,
    LIST_ALLOWANCES,
    LIST_UNSEEN,
    LIST_GRANTS,
    LIST_UPSTREAMS
} ListKind;

/* A zeroed filter lets everything through. A list ignores what does not apply to its kind. */
typedef struct {
    const char *since, *until; /* as time_format writes them; both ends count */
    const char *pusher;        /* of an imported "Name <address>", either part will do */
    const char *ref;           /* a full name, or a branch's or tag's short one */
    const char *push;          /* its number */
    Strings commits;           /* a push that brought one of these as its tip; the first digits will do */

    ObjectName object;            /* a NULL part matches any */
    const char *namespace, *kind; /* as in `object`, which has to match too */
    bool is_literal;              /* none of those is a glob */
    Strings changes;              /* any of these */
    const char *cluster;          /* its current name */
    const char *owner;            /* on either side of the change; a bare name will do */

    const char *package; /* a kpt package's directory */

    Strings verdicts; /* any of these */
    const char *rule; /* its findings, or the pushes that have one */
    bool hide_imports;

    const char *open_at; /* grants that are neither spent, revoked nor expired at this time */

    size_t limit;      /* only so many of the newest rows */
    bool newest_first; /* needs a limit, and one ledger */
    int64_t before;    /* only rows that are older than the one with this key */
} ListFilter;

/* One list, from one ledger or from several. */
typedef struct LedgerListing LedgerListing;

LedgerListing *listing_new(Arena *arena, ListKind kind);
/* The ledger has to stay open as long as the listing. With a `repository`, which all calls or none must give,
 * the list gets a column that names it. All filters must have the same limit. */
bool listing_add(LedgerListing *listing, Ledger *ledger, const ListFilter *filter, const char *repository,
                 Error *err);

/* Returns a table with the list's columns and no rows. */
Table listing_columns(const LedgerListing *listing);
/* Returns the next row, oldest first, with its texts in `arena`; NULL after the last one, or a failure. */
TableRow listing_next(LedgerListing *listing, Arena *arena);
/* The key of the row that was returned last, for ListFilter.before. */
int64_t listing_key(const LedgerListing *listing);
void listing_rewind(LedgerListing *listing);
/* Whether all rows so far could be read. */
bool listing_ok(LedgerListing *listing, Error *err);

/* Reads a whole list of one ledger, which had better be short. */
bool ledger_list(Arena *arena, Ledger *ledger, ListKind kind, const ListFilter *filter, Table *table,
                 Error *err);
