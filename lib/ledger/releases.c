#include "ledger/releases.h"

#include "ledger/sql.h"

/* As git writes a deletion: the column takes no NULL. */
static const char *id_or_zeros(const char *id) {
    return str_or(id, "0000000000000000000000000000000000000000");
}

void release_add(Ledger *ledger, const char *ref, const char *commit, const char *who, const char *mirror) {
    sql_run(ledger,
            "INSERT INTO mirror_release (time, ref, git_id, released_by, mirror, last_push, last_step) "
            "VALUES (?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM push), "
            "(SELECT coalesce(max(id), 0) FROM mirror_step))",
            "issss", clock_now(), ref, id_or_zeros(commit), who, mirror);
}

bool release_was_given(Ledger *ledger, const char *ref, const char *id, int64_t push) {
    return sql_value(ledger,
                     "SELECT 1 FROM mirror_release WHERE ref = ? AND git_id = ? AND last_push >= ? "
                     "AND released_by NOT NULL",
                     "ssi", ref, id_or_zeros(id), push) != 0;
}

#define UNSPENT_SINCE(row)                                                                                   \
    "NOT EXISTS (SELECT 1 FROM mirror_step s WHERE s.mirror = ?3 AND s.ref = ?1 AND s.id > " row             \
    " AND s.step = 'mirrored' AND s.push >= ?4)"

bool release_opens_barriers(Ledger *ledger, const char *mirror, const Landing *landing) {
    const char *released =
        "SELECT 1 FROM mirror_release r WHERE ref = ?1 AND git_id = ?2 AND last_push >= ?4 "
        "AND coalesce(mirror, ?3) = ?3 AND " UNSPENT_SINCE("r.last_step");
    const char *allowed = "SELECT 1 FROM finding WHERE push = ?4 AND rule = 'unsettled' "
                          "AND allowed_by NOT NULL AND " UNSPENT_SINCE("0");
    const char *id = id_or_zeros(landing->id);
    return sql_value(ledger, released, "sssi", landing->ref, id, mirror, landing->push) ||
           sql_value(ledger, allowed, "sssi", landing->ref, id, mirror, landing->push);
}

Strings releases_since(Arena *arena, Ledger *ledger, const char *ref, int64_t push) {
    Strings commits = {0};
    const char *sql =
        "SELECT git_id FROM mirror_release WHERE ref = ? AND last_push >= ? AND released_by NOT NULL";
    for (Rows *row = sql_query(ledger, sql, "si", ref, push); sql_next(row);)
        vec_push(arena, &commits, sql_text(arena, row, 0));
    return commits;
}

int64_t release_last(Ledger *ledger) {
    return sql_value(ledger, "SELECT max(id) FROM mirror_release WHERE released_by NOT NULL", "");
}
