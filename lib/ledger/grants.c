#include "ledger/grants.h"

#include <inttypes.h>

#include "ledger/sql.h"

/* The grants that are open at the time ?1. */
#define OPEN_GRANTS                                                                                          \
    "FROM allowance_grant g JOIN grants v ON v.grant_id = g.id "                                             \
    "WHERE g.expires > ?1 AND v.used_by_push IS NULL AND v.revoked_by IS NULL "

int64_t ledger_grant(Ledger *ledger, const Grant *grant, Error *err) {
    ledger_begin(ledger);
    /* A name that no deployed cluster has is left for the cluster that a push will give it to. */
    int64_t id =
        sql_run(ledger,
                "INSERT INTO allowance_grant (time, expires, allowance, granted_by, pusher, reason, target) "
                "VALUES (?, ?, ?, ?, ?, ?, (SELECT cluster_id FROM cluster_names WHERE cluster = ? "
                "AND root NOT NULL))",
                "iisssss", grant->time, grant->expires, grant->allowance, grant->granted_by, grant->pusher,
                grant->reason, grant->cluster);
    return ledger_commit(ledger, err) ? id : 0;
}

bool ledger_revoke(Ledger *ledger, int64_t grant, const char *by, Millis now, Error *err) {
    ledger_begin(ledger);
    bool open = sql_value(ledger, "SELECT 1 " OPEN_GRANTS "AND g.id = ?2", "ii", now, grant);
    if (open)
        sql_run(ledger, "INSERT INTO revocation (grant_id, time, revoked_by) VALUES (?, ?, ?)", "iis", grant,
                now, by);
    return ledger_commit(ledger, err) &&
           (open || fail(err, "no open grant has the number %" PRId64 "; `custody allow` lists them", grant));
}

bool ledger_grants(Arena *arena, Ledger *ledger, const char *pusher, Millis now, Allowances *grants,
                   Error *err) {
    const char *sql = "SELECT g.id, g.allowance, g.granted_by, g.reason " OPEN_GRANTS
                      "AND (g.pusher IS NULL OR ?2 IN (g.pusher, '" ANY_PUSHER "')) ORDER BY g.id";
    *grants = (Allowances){0};
    for (Rows *row = sql_query(ledger, sql, "is", now, pusher); sql_next(row);) {
        Allowance allowance;
        /* One that names a rule which this release lacks can match nothing, and must stop no push. */
        Error ignored = error_in(arena);
        if (!allowance_parse(arena, sql_text(arena, row, 1), VIA_GRANT, &allowance, &ignored))
            continue;
        allowance.grant = sql_int(row, 0);
        vec_push(arena, &allowance.givers, sql_text(arena, row, 2));
        allowance.reason = sql_text(arena, row, 3);
        vec_push(arena, grants, allowance);
    }
    return ledger_ok(ledger, err);
}
