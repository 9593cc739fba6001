#include "ledger/targets.h"

#include "ledger/connection.h"
#include "ledger/owners.h"

void *cluster_name_find(Arena *arena, const Map *by_name, const char *name, const char **suffix) {
    for (size_t end = strlen(name); end > 0; end--) {
        *suffix = name + end;
        const char *start = !name[end] || name[end] == '+' ? str_copy_n(arena, name, end) : NULL;
        if (start && map_has(by_name, start))
            return map_get(by_name, start);
    }
    return NULL;
}

static int64_t add_target(Ledger *ledger, int64_t cluster, const char *suffix) {
    int64_t id = sql_run(ledger, "INSERT INTO target (cluster, suffix) VALUES (?, ?)", "is", cluster, suffix);
    sql_run(ledger, "UPDATE target SET same_as = id WHERE id = ?", "i", id);
    return id;
}

int64_t cluster_add(Ledger *ledger, const char *name, bool past) {
    int64_t id = sql_run(ledger, "INSERT INTO cluster (name, past) VALUES (?, ?)", "si", name, (int64_t)past);
    add_target(ledger, id, "");
    return id;
}

static int64_t find_target(const Targets *targets, const char *name) {
    Ledger *ledger = targets->ledger;
    const char *suffix = "";
    const int64_t *listed = cluster_name_find(targets->arena, &targets->clusters, name, &suffix);
    int64_t cluster = listed ? *listed : target_named(ledger, name);
    if (!listed && (cluster || !targets->may_add))
        return cluster;
    if (!listed) {
        cluster = cluster_add(ledger, name, targets->past);
        cluster_rename(ledger, cluster, name, 0);
        suffix = "";
    }
    int64_t id = sql_value(ledger, "SELECT same_as FROM target WHERE cluster = ? AND suffix = ?", "is",
                           cluster, suffix);
    return id || !cluster ? id : add_target(ledger, cluster, suffix);
}

int64_t target_of(Targets *targets, const char *name) {
    if (!name)
        return 0;
    int64_t *id = MAP_ENSURE(targets->arena, &targets->found, name, int64_t);
    if (!*id)
        *id = find_target(targets, name);
    return *id;
}

int64_t target_named(Ledger *ledger, const char *name) {
    return sql_value(ledger,
                     "SELECT cluster_id FROM cluster_names WHERE name = ? "
                     "ORDER BY name = cluster DESC, since DESC, cluster_id DESC",
                     "s", name);
}

void cluster_rename(Ledger *ledger, int64_t cluster, const char *name, Millis time) {
    sql_run(ledger,
            "INSERT INTO cluster_name (cluster, name, time) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE "
            "SET time = ?3 WHERE (SELECT k.name FROM cluster k WHERE k.id = ?1) <> ?2",
            "isi", cluster, name, time);
    sql_run(ledger, "UPDATE cluster SET name = ?2 WHERE id = ?1", "is", cluster, name);
}

/* A cluster that loses its name is called by its last root, or NAME~ID if that is taken too. */
static void give_up_name(Ledger *ledger, int64_t cluster) {
    const char *sql =
        "SELECT coalesce((SELECT root FROM cluster_root WHERE cluster = ?1 AND root NOT IN "
        "(SELECT name FROM cluster) ORDER BY current DESC, id DESC), "
        "name || '~' || (SELECT min(id) FROM target WHERE cluster = ?1)) FROM cluster WHERE id = ?1";
    const char *name = NULL;
    for (Rows *row = sql_query(ledger, sql, "i", cluster); sql_next(row);)
        name = sql_text(ledger->arena, row, 0);
    cluster_rename(ledger, cluster, name, 0);
}

/* Returns another cluster with the same name, or 0. One whose push has not landed has no claim to lose. */
static int64_t namesake_of(Ledger *ledger, int64_t cluster) {
    return sql_value(ledger,
                     "SELECT other.id FROM cluster k JOIN cluster other USING (name, past) WHERE k.id = ?1 "
                     "AND other.id <> ?1 AND EXISTS (SELECT 1 FROM cluster_name WHERE cluster = other.id)",
                     "i", cluster);
}

void cluster_claim_name(Ledger *ledger, int64_t cluster) {
    for (int64_t other; (other = namesake_of(ledger, cluster));)
        give_up_name(ledger, other);
}

void cluster_join(Ledger *ledger, int64_t from, int64_t into, const char *suffix) {
    static const char *const steps[] = {
        "UPDATE target SET cluster = ?2, suffix = ?3 || suffix WHERE cluster = ?1",
        ("UPDATE target SET same_as = (SELECT min(id) FROM target t WHERE t.cluster = ?2 AND t.suffix = "
         "target.suffix) "
         "WHERE cluster = ?2 AND ?3 NOT NULL"),
        "UPDATE OR IGNORE cluster_name SET cluster = ?2 WHERE cluster = ?1 AND ?3 = ''",
        "UPDATE OR IGNORE cluster_root SET cluster = ?2, current = 0 WHERE cluster = ?1 AND ?3 = ''",
        "UPDATE cluster_update SET cluster = ?2 WHERE cluster = ?1 AND ?3 = ''",
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        sql_run(ledger, steps[i], "iis", from, into, suffix);
    sql_run(ledger, "DELETE FROM cluster_name WHERE cluster = ?", "i", from);
    sql_run(ledger, "DELETE FROM cluster_root WHERE cluster = ?", "i", from);
    sql_run(ledger, "DELETE FROM cluster WHERE id = ?", "i", from);
    owners_merge_targets(ledger, into);
}

RowIds read_ids(Arena *arena, Rows *row) {
    RowIds ids = {0};
    while (sql_next(row))
        vec_push(arena, &ids, sql_int(row, 0));
    return ids;
}

/* Returns today's cluster that an imported one became, or 0: the first that had the root where the import
 * ends, else the one with its name, unless one of the two had left git and their roots differ. */
static int64_t present_form(Ledger *ledger, int64_t past) {
    int64_t by_root = sql_value(ledger,
                                "SELECT k.id FROM cluster_root own JOIN cluster_root r USING (root, branch) "
                                "JOIN cluster k ON k.id = r.cluster "
                                "WHERE own.cluster = ? AND own.current AND NOT k.past ORDER BY r.id",
                                "i", past);
    if (by_root)
        return by_root;
    return sql_value(
        ledger,
        "SELECT k.id FROM cluster own JOIN cluster k USING (name) WHERE own.id = ?1 AND NOT k.past AND ("
        "NOT EXISTS (SELECT 1 FROM cluster_root WHERE cluster = k.id) OR EXISTS (SELECT 1 FROM "
        "cluster_root a, cluster_root b WHERE a.cluster = ?1 AND b.cluster = k.id AND "
        "(a.root = b.root OR (a.current AND b.current))))",
        "i", past);
}

void ledger_join_past(Ledger *ledger) {
    Arena *arena = arena_new(ledger->arena, "clusters");
    RowIds past = read_ids(arena, sql_query(ledger, "SELECT id FROM cluster WHERE past ORDER BY id", ""));
    vec_each (cluster, &past) {
        int64_t present = present_form(ledger, cluster);
        if (present)
            cluster_join(ledger, cluster, present, "");
    }
    sql_run(ledger, "UPDATE cluster SET past = 0 WHERE past", "");
    vec_each (cluster, &past)
        if (namesake_of(ledger, cluster))
            give_up_name(ledger, cluster);
    sql_run(ledger, "DELETE FROM cluster_config", "");
    arena_free(arena);
}
