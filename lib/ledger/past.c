#include "ledger/past.h"

#include "ledger/sql.h"

bool ledger_past_range(Arena *arena, Ledger *ledger, const char *ref, PastRange *range, Error *err) {
    const char *sql = "SELECT (SELECT new_id FROM push WHERE past AND ref = ?1 ORDER BY id DESC LIMIT 1), "
                      "(SELECT CASE p.origin WHEN 'import' THEN p.new_id ELSE p.old_id END FROM landing l "
                      "JOIN push p ON p.id = l.push WHERE l.ref = ?1 ORDER BY l.id LIMIT 1)";
    *range = (PastRange){0};
    for (Rows *row = sql_query(ledger, sql, "s", ref); sql_next(row);)
        *range = (PastRange){sql_text(arena, row, 0), sql_text(arena, row, 1)};
    return sql_ok(ledger, err);
}

bool ledger_knows_ref(Ledger *ledger, const char *ref, const char *id) {
    return sql_value(ledger,
                     "SELECT EXISTS (SELECT 1 FROM landing WHERE ref = ?1) "
                     "OR EXISTS (SELECT 1 FROM push WHERE NOT accepted AND ref = ?1 AND new_id = ?2)",
                     "ss", ref, id);
}
