/* Lists from the ledger's documented views, filtered, as tables. */
#pragma once

#include "base/clock.h"
#include "base/columns.h"
#include "ledger/ledger.h"
#include "model/identity.h"

typedef enum { LIST_CHANGES, LIST_PUSHES, LIST_FINDINGS, LIST_GRANTS, LIST_UPSTREAMS } ListKind;

/* A zeroed filter lets everything through. Set only what applies to the kind of list. */
typedef struct {
    const char *since, *until; /* as time_format writes them; both ends count */
    const char *pusher;        /* of an imported "Name <address>", either part will do */
    const char *ref;           /* a full name, or a branch's or tag's short one */
    const char *push;          /* its number */

    const ObjectName *object;
    Strings changes;     /* any of these */
    const char *cluster; /* a current or an earlier name */
    const char *owner;   /* on either side of the change; a bare name will do */

    const char *package; /* a kpt package's directory */

    Strings verdicts; /* any of these */
    const char *rule; /* pushes that have a finding of it */
    bool hide_imports;

    const char *open_at; /* grants that are neither spent, revoked nor expired at this time */

    size_t limit; /* only so many of the newest rows */
} ListFilter;

/* A list in the making, which may gather rows from several ledgers. */
typedef struct LedgerListing LedgerListing;

LedgerListing *listing_new(Arena *arena, ListKind kind, const ListFilter *filter);
/* With a `repository`, which all calls or none must give, the table gets a column that names it. */
bool listing_add(LedgerListing *listing, Ledger *ledger, const char *repository, Error *err);
/* Oldest first. */
Table listing_table(LedgerListing *listing);

/* Returns every name of a cluster, owner or pusher that the ledger has, sorted: what a filter could have
 * been. */
typedef enum { NAMES_OF_CLUSTERS, NAMES_OF_OWNERS, NAMES_OF_PUSHERS } NameKind;
bool ledger_names(Arena *arena, Ledger *ledger, NameKind kind, Strings *names, Error *err);
