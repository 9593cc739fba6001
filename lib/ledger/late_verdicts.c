#include "ledger/late_verdicts.h"

#include "ledger/judged_charts.h"
#include "ledger/sql.h"

#define RECENT (HOURS(24) * 7)

#define LATE_PUSHES                                                                                          \
    "SELECT p.id, p.ref, p.base, p.new_id, p.pusher, v.time, v.missing, v.error, v.fixed_by, v.stamp, "      \
    "EXISTS (SELECT 1 FROM mirror_step) "                                                                    \
    "AND NOT EXISTS (SELECT 1 FROM mirror_step s WHERE s.ref = p.ref AND s.push >= p.id "                    \
    "                AND s.step = 'mirrored') "                                                              \
    "AND NOT EXISTS (SELECT 1 FROM mirror_release r WHERE r.ref = p.ref AND r.last_push >= p.id "            \
    "                AND r.released_by NOT NULL) AS waits "                                                  \
    "FROM push p JOIN landing l ON l.push = p.id "                                                           \
    "LEFT JOIN late_verdict v ON v.id = (SELECT max(id) FROM late_verdict WHERE push = p.id) "               \
    "WHERE p.id IN (SELECT push FROM judged_chart WHERE late) AND p.origin <> 'import' "                     \
    "AND p.standing IN ('enforced', 'audited') "

static LatePush read_late_push(Arena *arena, Rows *row) {
    return (LatePush){.push = sql_int(row, 0),
                      .ref = sql_text(arena, row, 1),
                      .base = sql_text(arena, row, 2),
                      .id = sql_text(arena, row, 3),
                      .pusher = sql_text(arena, row, 4),
                      .judged_at = sql_int(row, 5),
                      .missing = sql_text(arena, row, 6),
                      .error = sql_text(arena, row, 7),
                      .fixed_by = sql_int(row, 8),
                      .stamp = sql_text(arena, row, 9),
                      .is_waiting = sql_int(row, 10) != 0};
}

LatePush late_push_find(Arena *arena, Ledger *ledger, int64_t push) {
    LatePush late = {0};
    if (sql_value(ledger, "SELECT 1 FROM judged_chart WHERE push = ? AND late", "i", push))
        for (Rows *row = sql_query(ledger, LATE_PUSHES "AND p.id = ?", "i", push); sql_next(row);)
            late = read_late_push(arena, row);
    return late;
}

LatePushes late_pushes(Arena *arena, Ledger *ledger) {
    LatePushes all = {0};
    const char *sql =
        LATE_PUSHES "AND (l.time > ? OR ((v.id IS NULL OR (v.error NOT NULL AND NOT v.fixed_by)) "
                    "AND waits)) ORDER BY p.id";
    for (Rows *row = sql_query(ledger, sql, "i", clock_now() - RECENT); sql_next(row);)
        vec_push(arena, &all, read_late_push(arena, row));
    return all;
}

const char *late_stamp(Arena *arena, Ledger *ledger) {
    return str_format(arena, "%lld %lld %lld",
                      (long long)sql_value(ledger, "SELECT max(id) FROM landing", ""),
                      (long long)sql_value(ledger, "SELECT max(id) FROM allowance_grant", ""),
                      (long long)sql_value(ledger, "SELECT max(id) FROM mirror_retry", ""));
}

int64_t late_verdict_last(Ledger *ledger) {
    return sql_value(ledger, "SELECT max(id) FROM late_verdict", "");
}

void late_verdict_add(Ledger *ledger, const LatePush *late, const Verdict *verdict) {
    sql_run(
        ledger,
        "INSERT INTO late_verdict (push, time, missing, error, fixed_by, stamp) VALUES (?, ?, ?, ?, ?, ?)",
        "iissis", late->push, clock_now(), late->missing, late->error, late->fixed_by, late->stamp);
    if (!verdict)
        return;
    vec_each_ref (chart, &verdict->charts)
        if (chart->digest &&
            !sql_value(ledger, "SELECT 1 FROM judged_chart WHERE push = ? AND reference = ? AND digest = ?",
                       "iss", late->push, chart->reference, chart->digest))
            ledger_record_charts(ledger, late->push, &(JudgedCharts){chart, 1, 1});
    /* As on a refused push, a grant that does not suffice is not spent. */
    vec_each_ref (allowance, &verdict->allowances)
        if (!late->error && allowance->grant && allowance->uses)
            sql_run(ledger,
                    "INSERT INTO allowance (push, text, via, grant_id, uses) SELECT ?1, ?2, 'grant', ?3, ?4 "
                    "WHERE NOT EXISTS (SELECT 1 FROM allowance WHERE push = ?1 AND grant_id = ?3)",
                    "isii", late->push, allowance->text, allowance->grant, (int64_t)allowance->uses);
}
