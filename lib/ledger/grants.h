/* Allowances granted ahead of a push. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"
#include "model/allowance.h"

typedef struct {
    const char *allowance;
    const char *granted_by;
    const char *pusher; /* NULL for anyone */
    const char *reason; /* may be NULL */
    Millis time, expires;
    const char *cluster; /* the @CLUSTER of `allowance`, or NULL */
} Grant;

/* Returns its id, or 0 on failure. */
int64_t ledger_grant(Ledger *ledger, const Grant *grant, Error *err);
/* Fails unless the grant is open. */
bool ledger_revoke(Ledger *ledger, int64_t grant, const char *by, Millis now, Error *err);
/* No pusher has this name: it stands for one who may use every grant. */
#define ANY_PUSHER "\n"
/* The unexpired, unused ones that apply to `pusher`. */
bool ledger_grants(Arena *arena, Ledger *ledger, const char *pusher, Millis now, Allowances *grants,
                   Error *err);
