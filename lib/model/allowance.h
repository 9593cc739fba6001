/* Allowances, RULE[:OBJECT][@CLUSTER]: going ahead in spite of an error. */
#pragma once

#include "model/finding.h"

typedef enum { VIA_PUSH_OPTION, VIA_TRAILER, VIA_GRANT } AllowanceVia;

typedef struct {
    const char *text;
    Rule rule;
    const char *check;   /* as in Finding */
    const char *subject; /* an object's name, or the file of a finding that has no object; or NULL */
    const char *cluster; /* a name, "*" or NULL; the hook turns an earlier name into the one in use */
    AllowanceVia via;
    int64_t grant; /* its row in the ledger, if via VIA_GRANT */
    size_t uses;   /* findings that it let pass */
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

/* The clusters in which it matches an error. If several, it has to name one, or "*". */
Strings allowance_clusters(Arena *arena, const Allowance *allowance, const Findings *findings);

/* Allowances that cover exactly the blocking findings, as far as any can. */
Strings allowances_to_cover(Arena *arena, const Findings *findings);
