#include "ledger/search.h"

#include "ledger/sql.h"

bool ledger_names(Arena *arena, Ledger *ledger, NameKind kind, Strings *names, Error *err) {
    static const char *const queries[] = {
        [NAMES_OF_CLUSTERS] = "SELECT DISTINCT name FROM cluster_names ORDER BY 1",
        [CURRENT_NAMES_OF_CLUSTERS] = "SELECT DISTINCT cluster FROM cluster_names ORDER BY 1",
        [NAMES_OF_OWNERS] = "SELECT DISTINCT coalesce(to_owner, from_owner) FROM change ORDER BY 1",
        [NAMES_OF_PUSHERS] = "SELECT DISTINCT pusher FROM push WHERE pusher NOT NULL ORDER BY 1",
    };
    *names = (Strings){0};
    for (Rows *row = sql_query(ledger, queries[kind], ""); sql_next(row);)
        vec_push(arena, names, sql_text(arena, row, 0));
    return ledger_ok(ledger, err);
}

static Identity identity_at(Arena *arena, Rows *row, int first) {
    return (Identity){sql_text(arena, row, first), sql_text(arena, row, first + 1),
                      sql_text(arena, row, first + 2), sql_text(arena, row, first + 3)};
}

#define OBJECTS_WHERE(condition)                                                                             \
    "SELECT api_group, kind, namespace, name, group_concat(DISTINCT iif(present, owner, NULL)) FROM "        \
    "ownership WHERE " condition " AND (?2 IS NULL OR kind = ?2 COLLATE NOCASE OR (?3 IS NULL AND "          \
    "namespace = ?2)) AND (?3 IS NULL OR namespace = ?3) "                                                   \
    "GROUP BY name, namespace, kind, api_group LIMIT ?4"

bool ledger_find_objects(Arena *arena, Ledger *ledger, const ObjectName *part, size_t most,
                         KnownObjects *found, Error *err) {
    static const char *const queries[] = {
        OBJECTS_WHERE("name >= ?1 AND name < ?1 || char(1114111)"),
        OBJECTS_WHERE("instr(lower(name), lower(?1)) AND instr(name, ?1) <> 1"),
    };
    *found = (KnownObjects){0};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        for (Rows *row = sql_query(ledger, queries[i], "sssi", part->name, part->kind, part->namespace,
                                   (int64_t)(most - found->len));
             sql_next(row);)
            vec_push(arena, found, (KnownObject){identity_at(arena, row, 0), sql_text(arena, row, 4)});
    return ledger_ok(ledger, err);
}

bool ledger_deployed_commit(Ledger *ledger, const char *commit) {
    return sql_value(ledger,
                     "SELECT 1 FROM pushes WHERE commit_id = ? AND state = 'landed' AND standing IN "
                     "('enforced', 'audited')",
                     "s", commit);
}

PastTip ledger_tip_at(Arena *arena, Ledger *ledger, const char *ref, Millis time) {
    static const char *const queries[] = {
        "SELECT p.new_id, p.id FROM landing l CROSS JOIN push p ON p.id = l.push WHERE l.ref = ?1 AND p.time "
        "<= ?2 "
        "ORDER BY l.id DESC LIMIT 1",
        "SELECT new_id, id FROM push WHERE past AND ref = ?1 AND time <= ?2 ORDER BY id DESC LIMIT 1",
        /* A ref that a later push created. */
        "SELECT NULL, 0 FROM push WHERE id = (SELECT push FROM landing WHERE ref = ?1 ORDER BY id LIMIT 1) "
        "AND time > ?2 AND old_id IS NULL AND origin <> 'import'",
    };
    PastTip tip = {0};
    for (size_t i = 0; !tip.is_known && i < COUNT_OF(queries); i++)
        for (Rows *row = sql_query(ledger, queries[i], "si", ref, time); sql_next(row);)
            tip = (PastTip){true, sql_text(arena, row, 0), sql_int(row, 1)};
    return tip;
}

bool ledger_owners_at(Arena *arena, Ledger *ledger, Millis time, PastOwnerships *owned, Error *err) {
    const char *sql =
        "SELECT cluster, to_owner, to_owner_kind, to_file, api_group, kind, namespace, name, max(sequence) "
        "FROM landed_change WHERE time <= ? GROUP BY cluster, api_group, kind, namespace, name "
        "HAVING to_owner NOT NULL";
    *owned = (PastOwnerships){0};
    for (Rows *row = sql_query(ledger, sql, "s", time_format(arena, time)); sql_next(row);)
        vec_push(arena, owned,
                 (PastOwnership){sql_text(arena, row, 0), sql_text(arena, row, 1), sql_text(arena, row, 2),
                                 sql_text(arena, row, 3), identity_at(arena, row, 4)});
    return ledger_ok(ledger, err);
}
