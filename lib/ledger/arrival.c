#include "ledger/arrival.h"

#include "ledger/sql.h"

bool ledger_arrivals(Arena *arena, Ledger *ledger, const ObjectName *name, Arrivals *arrivals, Error *err) {
    const char *sql =
        "SELECT cluster, api_group, kind, namespace, name, from_owner, to_owner, time, commit_id, "
        "pusher FROM changes WHERE name = ? AND change <> 'updated' ORDER BY sequence DESC";
    *arrivals = (Arrivals){0};
    for (Rows *row = sql_query(ledger, sql, "s", name->name); sql_next(row);) {
        Arrival arrival = {
            .cluster = sql_text(arena, row, 0),
            .id = {sql_text(arena, row, 1), sql_text(arena, row, 2), sql_text(arena, row, 3),
                   sql_text(arena, row, 4)},
            .from = sql_text(arena, row, 5),
            .to = sql_text(arena, row, 6),
            .time = sql_text(arena, row, 7),
            .commit = sql_text(arena, row, 8),
            .pusher = sql_text(arena, row, 9),
        };
        if (object_name_matches(name, arrival.id))
            vec_push(arena, arrivals, arrival);
    }
    return sql_ok(ledger, err);
}
