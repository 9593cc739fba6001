#include "ledger/owners.h"

#include "ledger/sql.h"

/* Adds the rows `o` that `source` gives. The later change wins, so the past may be imported at any time. */
#define MERGE_ROWS(source)                                                                                   \
    "INSERT INTO ownership (name, namespace, kind, api_group, target, owner, present, latest, arrival) "     \
    "SELECT o.name, o.namespace, o.kind, o.api_group, t.same_as, o.owner, o.present, o.latest, o.arrival "   \
    "FROM " source                                                                                           \
    " ON CONFLICT DO UPDATE SET present = iif(excluded.latest > latest, excluded.present, present), "        \
    "latest = max(latest, excluded.latest), "                                                                \
    "arrival = coalesce(max(arrival, excluded.arrival), arrival, excluded.arrival)"

void owners_land(Ledger *ledger, int64_t push) {
    sql_run(ledger, MERGE_ROWS("ownership_news o CROSS JOIN target t ON t.id = o.target WHERE o.push = ?"),
            "i", push);
}

void owners_merge_targets(Ledger *ledger, int64_t cluster) {
    sql_run(
        ledger,
        MERGE_ROWS(
            "ownership o CROSS JOIN target t ON t.id = o.target WHERE t.cluster = ? AND t.id <> t.same_as"),
        "i", cluster);
    sql_run(
        ledger,
        "DELETE FROM ownership WHERE target IN (SELECT id FROM target WHERE cluster = ? AND id <> same_as)",
        "i", cluster);
}

bool ledger_owner_changes(Arena *arena, Ledger *ledger, const ObjectName *name, OwnerChanges *changes,
                          Error *err) {
    const char *sql =
        "SELECT k.name || t.suffix, o.api_group, o.kind, o.namespace, o.name, o.from_owner, o.to_owner, "
        "o.time, o.commit_id, o.pusher, o.gained FROM ownership_since o "
        "JOIN target t ON t.id = o.target JOIN cluster k ON k.id = t.cluster "
        "WHERE o.name = ? AND o.arrival NOT NULL ORDER BY o.arrival DESC";
    *changes = (OwnerChanges){0};
    for (Rows *row = sql_query(ledger, sql, "s", name->name); sql_next(row);) {
        OwnerChange change = {
            .cluster = sql_text(arena, row, 0),
            .id = {sql_text(arena, row, 1), sql_text(arena, row, 2), sql_text(arena, row, 3),
                   sql_text(arena, row, 4)},
            .from = sql_text(arena, row, 5),
            .to = sql_text(arena, row, 6),
            .time = sql_text(arena, row, 7),
            .commit = sql_text(arena, row, 8),
            .pusher = sql_text(arena, row, 9),
            .stands = sql_int(row, 10) != 0,
        };
        if (object_name_matches(name, change.id))
            vec_push(arena, changes, change);
    }
    return ledger_ok(ledger, err);
}
