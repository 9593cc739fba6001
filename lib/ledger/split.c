#include "ledger/split.h"

#include "ledger/connection.h"
#include "ledger/targets.h"

#define UNTRACED                                                                                             \
    "FROM cluster k WHERE NOT past AND last_root IS NULL "                                                   \
    "AND EXISTS (SELECT 1 FROM cluster_name WHERE cluster = k.id) "                                          \
    "AND NOT EXISTS (SELECT 1 FROM cluster_root WHERE cluster = k.id)"

#define TARGETS_OF(cluster) "(SELECT id FROM target WHERE cluster = " cluster " AND suffix = '')"

bool ledger_has_untraced(Ledger *ledger) {
    return sql_value(ledger, "SELECT 1 " UNTRACED, "") != 0;
}

SplitHistories ledger_untraced(Arena *arena, Ledger *ledger) {
    const char *sql =
        "SELECT c.cluster, p.ref, p.base, p.new_id, c.api_group, c.kind, c.namespace, c.name "
        "FROM change c JOIN push p ON p.id = c.push WHERE c.id = (SELECT change_id FROM landed_change "
        "WHERE target IN " TARGETS_OF("?") " ORDER BY sequence DESC)";
    SplitHistories all = {0};
    RowIds clusters = read_ids(arena, sql_query(ledger, "SELECT id " UNTRACED, ""));
    vec_each (cluster, &clusters) {
        SplitHistory history = {.cluster = cluster};
        for (Rows *row = sql_query(ledger, sql, "i", cluster); sql_next(row);)
            history = (SplitHistory){cluster,
                                     sql_text(arena, row, 0),
                                     sql_text(arena, row, 1),
                                     sql_text(arena, row, 2),
                                     sql_text(arena, row, 3),
                                     {sql_text(arena, row, 4), sql_text(arena, row, 5),
                                      sql_text(arena, row, 6), sql_text(arena, row, 7)}};
        vec_push(arena, &all, history);
    }
    return all;
}

/* Returns the history's cluster among `steps`, or NULL: the one with its name as the root; else, as the
 * config may have changed the name, the only one that has its last change; else, of several, the one with its
 * name. */
static const ClusterStep *step_of(const SplitHistory *history, const Plan *plan, const ClusterSteps *steps) {
    const ClusterStep *changed = NULL, *named = NULL;
    size_t count = 0;
    vec_each_ref (step, steps) {
        const ClusterSide *side = step->before.name ? &step->before : &step->after;
        if (str_eq(side->root, history->name))
            return step;
        if (!plan_find(plan, side->name, history->id))
            continue;
        changed = step;
        named = str_eq(side->name, history->name) ? step : named;
        count++;
    }
    return count == 1 ? changed : named;
}

bool split_history_in(Arena *arena, const SplitHistory *history, const Plan *plan) {
    ClusterSteps steps = cluster_steps_of_plan(arena, plan, history->ref);
    return step_of(history, plan, &steps) != NULL;
}

static void add_former_root(Ledger *ledger, int64_t cluster, ClusterSide side) {
    if (side.root)
        sql_run(ledger,
                "INSERT OR IGNORE INTO cluster_root (cluster, root, branch, current) VALUES (?, ?, ?, 0)",
                "iss", cluster, side.root, side.branch);
}

static bool is_remote(const char *name) {
    const char *plus = name ? strrchr(name, '+') : NULL;
    return plus && strchr(plus, '/');
}

void ledger_trace(Ledger *ledger, const SplitHistory *history, const Plan *plan) {
    Arena *arena = arena_new(ledger->arena, "clusters");
    ClusterSteps steps = cluster_steps_of_plan(arena, is_remote(history->name) ? NULL : plan, history->ref);
    const ClusterStep *step = step_of(history, plan, &steps);
    /* Another process may have joined it meanwhile. */
    if (sql_value(ledger, "SELECT 1 " UNTRACED " AND id = ?", "i", history->cluster)) {
        sql_run(ledger, "UPDATE cluster SET last_root = ? WHERE id = ?", "si",
                step ? str_or(step->after.root, "") : "", history->cluster);
        if (step) {
            add_former_root(ledger, history->cluster, step->before);
            add_former_root(ledger, history->cluster, step->after);
        }
    }
    arena_free(arena);
}

/* Returns the clusters that have had the root which `split` ended with, on the same branch, or were named
 * after it. The one whose history goes on soonest comes first. One that had ended before does not count. */
static RowIds later_at_last_root(Arena *arena, Ledger *ledger, int64_t split) {
    const char *sql =
        "WITH ended AS MATERIALIZED (SELECT max(sequence) AS at FROM landed_change WHERE target "
        "IN " TARGETS_OF(
            "?1") ") "
                  "SELECT k.id, (SELECT min(sequence) FROM landed_change WHERE target IN " TARGETS_OF(
                      "k.id") " AND sequence > (SELECT at FROM ended)) AS resumed "
                              "FROM cluster own JOIN cluster_root last ON last.cluster = own.id AND "
                              "last.root = own.last_root, cluster k "
                              "WHERE own.id = ?1 AND k.id <> ?1 AND NOT k.past AND (EXISTS (SELECT 1 FROM "
                              "cluster_root "
                              "WHERE cluster = k.id AND root = last.root AND branch = last.branch) OR EXISTS "
                              "(SELECT 1 FROM cluster_name "
                              "WHERE cluster = k.id AND name = last.root)) GROUP BY k.id HAVING resumed NOT "
                              "NULL "
                              "OR EXISTS (SELECT 1 FROM cluster_root WHERE cluster = k.id AND current) ORDER "
                              "BY resumed NULLS LAST";
    return read_ids(arena, sql_query(ledger, sql, "i", split));
}

/* For a history of which git showed nothing: returns the clusters whose root is its name, or holds the file
 * of an object that it still has. */
static RowIds holding_its_files(Arena *arena, Ledger *ledger, int64_t split) {
    const char *sql =
        "SELECT DISTINCT r.cluster FROM ownership o CROSS JOIN change c ON c.id = o.latest & ((1 << 52) - 1) "
        "CROSS JOIN push p ON p.id = c.push CROSS JOIN cluster_root r ON r.current AND r.branch IN (p.ref, "
        "'') "
        "WHERE o.present AND o.target IN " TARGETS_OF(
            "?1") " AND NOT EXISTS (SELECT 1 FROM cluster_root WHERE cluster = ?1) "
                  "AND (r.root = c.cluster OR instr(c.to_file, replace(r.root, '//', '/') || '/') = 1) "
                  "AND r.cluster IN (SELECT id FROM cluster WHERE NOT past)";
    return read_ids(arena, sql_query(ledger, sql, "i", split));
}

/* Whether both existed at once: one push changed both, or an object was created in both and removed from
 * neither. */
static bool coexisted(Ledger *ledger, int64_t a, int64_t b) {
    return sql_value(ledger,
                     "WITH both AS (SELECT *, target IN " TARGETS_OF(
                         "?1") " AS side FROM change "
                               "WHERE target IN " TARGETS_OF("?1") " OR target IN " TARGETS_OF(
                                   "?2") ") "
                                         "SELECT EXISTS (SELECT 1 FROM both GROUP BY push HAVING min(side) < "
                                         "max(side))",
                     "ii", a, b) ||
           sql_value(ledger,
                     "SELECT 1 FROM changes WHERE change IN ('created', 'removed') AND (cluster_id "
                     "IN " TARGETS_OF("?1") " OR cluster_id IN " TARGETS_OF(
                         "?2") ") GROUP BY name, namespace, kind, api_group "
                               "HAVING min(cluster_id) < max(cluster_id) AND NOT max(change = 'removed')",
                     "ii", a, b);
}

/* Returns the cluster that `split` became; 0 if nothing shows which. */
static int64_t successor_of_split(Arena *arena, Ledger *ledger, int64_t split) {
    RowIds later = later_at_last_root(arena, ledger, split);
    vec_each (candidate, &later)
        if (!coexisted(ledger, split, candidate))
            return candidate;
    RowIds holding = holding_its_files(arena, ledger, split);
    return holding.len == 1 && !coexisted(ledger, split, holding.items[0]) ? holding.items[0] : 0;
}

/* Joins a cluster named "HUB+NAMESPACE/SECRET" to the cluster that has or had the name HUB. */
static void join_to_hub(Arena *arena, Ledger *ledger, int64_t remote) {
    const char *sql =
        "SELECT n.cluster, substr(k.name, length(n.name) + 1) FROM cluster k, cluster_name n "
        "WHERE k.id = ? AND instr(k.name, n.name || '+') = 1 AND EXISTS (SELECT 1 FROM cluster_root "
        "WHERE cluster = n.cluster) ORDER BY length(n.name) DESC, n.time LIMIT 1";
    int64_t hub = 0;
    const char *suffix = NULL;
    for (Rows *row = sql_query(ledger, sql, "i", remote); sql_next(row);) {
        hub = sql_int(row, 0);
        suffix = sql_text(arena, row, 1);
    }
    if (hub)
        cluster_join(ledger, remote, hub, suffix);
}

void ledger_join_split(Ledger *ledger) {
    /* The newest first, since each part is recognised by the one after it. */
    const char *sql =
        "SELECT id FROM cluster k WHERE last_root NOT NULL AND (name GLOB '*+*/*') = ? "
        "AND NOT EXISTS (SELECT 1 FROM cluster_root WHERE cluster = k.id AND current) ORDER BY id DESC";
    Arena *arena = arena_new(ledger->arena, "clusters");
    for (bool joined = true; joined;) {
        joined = false;
        RowIds split = read_ids(arena, sql_query(ledger, sql, "i", (int64_t)0));
        vec_each (cluster, &split) {
            int64_t successor = successor_of_split(arena, ledger, cluster);
            if (successor)
                cluster_join(ledger, cluster, successor, "");
            joined |= successor != 0;
        }
    }
    RowIds remote = read_ids(arena, sql_query(ledger, sql, "i", (int64_t)1));
    vec_each (cluster, &remote)
        join_to_hub(arena, ledger, cluster);
    arena_free(arena);
}
