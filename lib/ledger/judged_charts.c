#include "ledger/judged_charts.h"

#include "ledger/sql.h"

void ledger_record_charts(Ledger *ledger, int64_t push, const JudgedCharts *charts) {
    vec_each_ref (chart, charts)
        sql_run(ledger,
                "INSERT INTO judged_chart (push, reference, state, version, digest, late) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                "issssi", push, chart->reference, chart->state, chart->version, chart->digest,
                (int64_t)chart->is_late);
}

bool ledger_last_judged_chart(Arena *arena, Ledger *ledger, const char *reference, JudgedChart *chart) {
    const char *sql = "SELECT c.version, c.digest FROM judged_chart c JOIN push p ON p.id = c.push "
                      "WHERE c.reference = ? AND c.digest NOT NULL AND p.accepted "
                      "AND p.standing IN ('enforced', 'audited') ORDER BY c.id DESC LIMIT 1";
    bool found = false;
    for (Rows *row = sql_query(ledger, sql, "s", reference); sql_next(row); found = true) {
        chart->version = sql_text(arena, row, 0);
        chart->digest = sql_text(arena, row, 1);
    }
    return found;
}
