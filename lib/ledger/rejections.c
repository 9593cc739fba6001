#include "ledger/rejections.h"

#include "ledger/sql.h"

int64_t rejection_find(Ledger *ledger, PushOrigin origin, const char *ref, const char *id, int64_t after) {
    return sql_value(ledger,
                     "SELECT max(id) FROM push WHERE id > ? AND ref = ? AND new_id IS ? AND origin = ? "
                     "AND NOT accepted",
                     "isss", after, ref, id, origin_names[origin]);
}

bool rejection_exists(Ledger *ledger, PushOrigin origin) {
    return sql_value(ledger, "SELECT 1 FROM push WHERE NOT accepted AND origin = ?", "s",
                     origin_names[origin]) != 0;
}

Refs rejected_commits(Arena *arena, Ledger *ledger) {
    const char *sql = "SELECT min(ref), new_id FROM push WHERE NOT accepted AND standing = 'enforced' "
                      "AND new_id NOT NULL GROUP BY +new_id";
    Refs commits = {0};
    for (Rows *row = sql_query(ledger, sql, ""); sql_next(row);)
        vec_push(arena, &commits, (Ref){sql_text(arena, row, 0), sql_text(arena, row, 1)});
    return commits;
}

const char *rejection_summary(Arena *arena, Ledger *ledger, int64_t push) {
    const char *first = NULL;
    size_t count = 0;
    const char *sql = "SELECT 'error[' || rule || '] ' || message FROM finding "
                      "WHERE push = ? AND severity = 'error' AND allowed_by IS NULL ORDER BY id";
    for (Rows *row = sql_query(ledger, sql, "i", push); sql_next(row);)
        if (count++ == 0)
            first = sql_text(arena, row, 0);
    if (count > 1)
        return str_format(arena, "%s (and %zu more)", first, count - 1);
    return str_or(first, "refused with the rest of its push");
}
