#include "ledger/deliveries.h"

#include "ledger/sql.h"

PushDelivery ledger_delivery(Arena *arena, Ledger *ledger, const char *mirror, const char *ref,
                             int64_t push) {
    const char *events =
        "SELECT * FROM (SELECT min(time) AS time, step, reason FROM mirror_step WHERE "
        "mirror = ?1 AND ref = ?2 AND push = ?3 "
        "AND step IN ('held', 'diverged', 'refused') GROUP BY step, reason UNION ALL "
        "SELECT r.time, iif(released_by IS NULL, 'settled', 'released'), released_by FROM "
        "push p CROSS JOIN mirror_release r "
        "WHERE p.id = ?3 AND r.ref = ?2 AND r.git_id = coalesce(p.new_id, printf('%040d', 0)) AND "
        "r.last_push >= ?3 AND coalesce(r.mirror, ?1) = ?1) "
        "ORDER BY time LIMIT 50";
    const char *arrival =
        "SELECT id, push, git_id, time FROM mirror_step WHERE mirror = ? AND ref = ? AND push >= ? "
        "AND step IN ('mirrored', 'found') ORDER BY push, id LIMIT 1";
    PushDelivery delivery = {0};
    for (Rows *row = sql_query(ledger, arrival, "ssi", mirror, ref, push); sql_next(row);)
        delivery = (PushDelivery){.step = sql_int(row, 0),
                                  .with_push = sql_int(row, 1),
                                  .with_commit = sql_text(arena, row, 2),
                                  .mirrored_at = sql_int(row, 3)};
    for (Rows *row = sql_query(ledger, events, "ssi", mirror, ref, push); sql_next(row);)
        if (!delivery.step || sql_int(row, 0) <= delivery.mirrored_at)
            vec_push(arena, &delivery.events,
                     (DeliveryEvent){sql_int(row, 0), sql_text(arena, row, 1), sql_text(arena, row, 2)});
    return delivery;
}
