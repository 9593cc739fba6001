/* Allowances, RULE[:OBJECT][@CLUSTER]: going ahead in spite of an error. */
#pragma once

#include "base/map.h"
#include "model/finding.h"

typedef enum { VIA_PUSH_OPTION, VIA_TRAILER, VIA_GRANT } AllowanceVia;

/* Stands for whoever brought a trailer to the server, where that is not on record. */
#define UNKNOWN_PUSHER "an unknown pusher"

typedef struct {
    const char *text;
    Rule rule;
    const char *check;   /* as in Finding */
    const char *subject; /* an object's name, or the file of a finding that has no object; or NULL */
    const char *cluster; /* a name, "*" or NULL; the hook turns an earlier name into the one in use */
    AllowanceVia via;
    int64_t grant; /* its row in the ledger, if via VIA_GRANT */
    size_t uses;   /* findings that it let pass */

    /* Who gave it, and then whoever has copied it. Each of them has to be allowed to. */
    Strings givers;
    const char *reason; /* may be NULL */
    const char *commit; /* that has the trailer, or NULL */

    /* For one that served on a branch whose change this push takes over. */
    const char *branch;
    int64_t branch_push;
    Map excused; /* the keys, by excused_key, of the only findings that it matches */
} Allowance;

typedef VEC(Allowance) Allowances;

/* "push-option", "trailer" and "grant", by AllowanceVia. */
extern const char *const allowance_via_names[];

/* A name that is none of custody's rules is taken for a check's, which only the config can confirm. */
bool allowance_parse(Arena *arena, const char *text, AllowanceVia via, Allowance *allowance, Error *err);
/* The name of its rule, or of its check. */
const char *allowance_rule(const Allowance *allowance);
/* A finding in an audited cluster needs no allowance, and matches none. */
bool allowance_matches(const Allowance *allowance, const Finding *finding);

bool allowance_matches_an_error(const Allowance *allowance, const Findings *findings);

/* Tells a finding from others of its rule. `object` is as identity_format gives it. Each may be NULL. */
const char *excused_key(Arena *arena, const char *cluster, const char *object, const char *file);
/* "by ada", or "by ada: REASON". */
const char *allowance_credit(Arena *arena, const Allowance *allowance);

/* The clusters in which it matches an error. If several, it has to name one, or "*". */
Strings allowance_clusters(Arena *arena, const Allowance *allowance, const Findings *findings);

/* Allowances that cover exactly the blocking findings, as far as any can. */
Strings allowances_to_cover(Arena *arena, const Findings *findings);
