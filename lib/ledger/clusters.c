/* Recognising the clusters of a push.
 *
 * A fleet shows only names and roots, and either may have changed since the last push: the server's config
 * changes them with no push at all. So the clusters that exist before a push are matched to the ledger's by
 * ever weaker evidence, each of the ledger's at most once:
 *
 *   1. the same name and root;
 *   2. the same root, on the same branch: it was renamed, perhaps by a swap with another;
 *   3. the same name: the config repointed it, or it comes from format 1 and has no root yet;
 *   4. a root that it has left: a push that raced with the repointing still shows that.
 *
 * A cluster that the push itself creates is new, unless it restores one with the same name and root. Say a
 * push repoints clusters/home to clusters/prod, and a later one bootstraps clusters/home again. The first
 * cluster is matched as clusters/prod, so the second gets an id of its own, and the name.
 *
 * Recording a push only notes what it would change. The notes are applied when it lands. */
#include "ledger/clusters.h"

#include <inttypes.h>

#include "git/ref_kind.h"
#include "ledger/connection.h"
#include "ledger/targets.h"

static const char *branch_of(const char *ref) {
    return ref && ref_is_branch(ref) ? ref : "";
}

static ClusterSide side_of(Arena *arena, const Cluster *cluster, const char *ref) {
    if (!cluster)
        return (ClusterSide){0};
    const char *root = cluster->fleet ? str_concat(arena, WORDS(cluster->fleet, ":", cluster->root))
                                      : str_copy(arena, cluster->root);
    return (ClusterSide){str_copy(arena, cluster->name), root,
                         str_copy(arena, branch_of(str_or(cluster->source_ref, ref)))};
}

static const Cluster *successor_of(const Plan *plan, const Cluster *cluster) {
    const Cluster *same_name = fleet_cluster(plan->after, cluster->name);
    for (size_t i = 0; !same_name && i < plan->clusters.len; i++)
        if (plan->clusters.items[i].before == cluster)
            return plan->clusters.items[i].after;
    return same_name;
}

static void add_step(Arena *arena, ClusterSteps *steps, Map *next_names, ClusterPair pair, const char *ref) {
    ClusterStep step = {side_of(arena, pair.before, ref), side_of(arena, pair.after, ref), NULL};
    if (pair.after) {
        step.next_name = str_copy(arena, str_or(pair.after->next_name, pair.after->name));
        if (!map_add(arena, next_names, step.next_name, NULL))
            step.next_name = step.after.root;
    }
    vec_push(arena, steps, step);
}

ClusterSteps cluster_steps_of_plan(Arena *arena, const Plan *plan, const char *ref) {
    ClusterSteps steps = {0};
    Map continued = {0}, next_names = {0};
    if (!plan || !plan->after)
        return steps;
    vec_each (cluster, &plan->before->clusters) {
        const Cluster *successor = successor_of(plan, cluster);
        if (successor)
            map_put(arena, &continued, successor->name, NULL);
        add_step(arena, &steps, &next_names, (ClusterPair){cluster, successor}, ref);
    }
    vec_each (cluster, &plan->after->clusters)
        if (!map_has(&continued, cluster->name))
            add_step(arena, &steps, &next_names, (ClusterPair){NULL, cluster}, ref);
    return steps;
}

ClusterSteps cluster_steps_of_fleet(Arena *arena, const Fleet *fleet, const char *ref) {
    return cluster_steps_of_plan(arena, &(Plan){.before = fleet, .after = fleet}, ref);
}

typedef struct {
    const char *root, *branch;
    bool current;
} KnownRoot;

typedef struct {
    int64_t id;
    const char *name;
    VEC(KnownRoot) roots;
    bool active;  /* it has a current root */
    bool holds;   /* some owner has an object in it */
    bool matched; /* by a step of this push */
} KnownCluster;

typedef VEC(KnownCluster) KnownClusters;

static KnownClusters read_clusters(Arena *arena, Ledger *ledger, bool past) {
    const char *sql =
        "SELECT k.id, k.name, r.root, r.branch, r.current, CASE WHEN r.id IS NULL THEN EXISTS (SELECT 1 FROM "
        "target t "
        "CROSS JOIN ownership o ON o.target = t.id WHERE t.cluster = k.id AND o.present) END "
        "FROM cluster k LEFT JOIN cluster_root r ON r.cluster = k.id WHERE k.past = ? ORDER BY k.id";
    KnownClusters all = {0};
    for (Rows *row = sql_query(ledger, sql, "i", (int64_t)past); sql_next(row);) {
        if (!all.len || all.items[all.len - 1].id != sql_int(row, 0))
            vec_push(arena, &all,
                     (KnownCluster){sql_int(row, 0), sql_text(arena, row, 1), .holds = sql_int(row, 5) != 0});
        KnownCluster *known = &all.items[all.len - 1];
        KnownRoot root = {sql_text(arena, row, 2), sql_text(arena, row, 3), sql_int(row, 4) != 0};
        if (root.root)
            vec_push(arena, &known->roots, root);
        known->active |= root.current;
    }
    return all;
}

/* A NULL `root` or `branch` stands for any. */
static bool has_root(const KnownCluster *known, const char *root, const char *branch, bool current) {
    vec_each_ref (own, &known->roots)
        if ((!root || str_eq(own->root, root)) && (!branch || str_eq(own->branch, branch)) &&
            (own->current || !current))
            return true;
    return false;
}

typedef enum { BY_NAME_AND_ROOT, BY_ROOT, BY_NAME, BY_FORMER_ROOT, BY_RETURN, MATCH_RULES } MatchRule;

static bool matches(const KnownCluster *known, const ClusterStep *step, MatchRule rule) {
    const ClusterSide *side = step->before.name ? &step->before : &step->after;
    if (!step->before.name) {
        /* Another branch may bring a cluster that is known already. */
        return rule == BY_RETURN && str_eq(known->name, step->next_name) &&
               (has_root(known, side->root, NULL, false) || (!known->roots.len && !known->holds) ||
                (known->active && !has_root(known, NULL, side->branch, true)));
    }
    switch (rule) {
    case BY_NAME_AND_ROOT:
        return str_eq(known->name, side->name) && has_root(known, side->root, NULL, true);
    case BY_ROOT:
        return has_root(known, side->root, side->branch, true);
    case BY_NAME:
        return str_eq(known->name, side->name) &&
               (known->active || !known->roots.len || has_root(known, side->root, NULL, false));
    case BY_FORMER_ROOT:
        return known->active && has_root(known, side->root, side->branch, false);
    default:
        return false;
    }
}

/* Returns the known cluster of each step, or NULL. */
static KnownCluster **match_steps(Arena *arena, const KnownClusters *all, const ClusterSteps *steps) {
    KnownCluster **found = NEW_ARRAY(arena, KnownCluster *, steps->len);
    for (MatchRule rule = 0; rule < MATCH_RULES; rule++)
        for (size_t i = 0; i < steps->len; i++)
            for (size_t k = 0; !found[i] && k < all->len; k++)
                if (!all->items[k].matched && matches(&all->items[k], &steps->items[i], rule)) {
                    found[i] = &all->items[k];
                    found[i]->matched = true;
                }
    return found;
}

/* A row of cluster_update. */
typedef struct {
    int64_t cluster;
    const char *name, *old_root, *new_root, *branch;
} ClusterUpdate;

typedef VEC(ClusterUpdate) ClusterUpdates;

/* First what has changed with no push, and then what the push changes. */
static void add_updates(Arena *arena, ClusterUpdates *updates, const KnownCluster *known,
                        const ClusterStep *step) {
    const ClusterSide *before = &step->before, *after = &step->after;
    if (before->name &&
        !(str_eq(known->name, before->name) && has_root(known, before->root, before->branch, true))) {
        vec_each_ref (left, &known->roots)
            if (left->current && str_eq(left->branch, before->branch) && !str_eq(left->root, before->root))
                vec_push(arena, updates, (ClusterUpdate){known->id, .old_root = left->root});
        vec_push(arena, updates,
                 (ClusterUpdate){known->id, before->name, NULL, before->root, before->branch});
    }
    if (!str_eq(before->name, step->next_name) || !str_eq(before->root, after->root) ||
        !str_eq(before->branch, after->branch))
        vec_push(arena, updates,
                 (ClusterUpdate){known->id, step->next_name, before->root, after->root, after->branch});
}

/* The config has dropped a cluster that follows `branch` if that branch's fleet lacks it. */
static void add_departures(Arena *arena, ClusterUpdates *updates, const KnownClusters *all,
                           const char *branch) {
    vec_each_ref (known, all)
        vec_each_ref (left, &known->roots)
            if (!known->matched && left->current && *branch && str_eq(left->branch, branch))
                vec_push(arena, updates, (ClusterUpdate){known->id, .old_root = left->root});
}

static void apply_updates(Ledger *ledger, const ClusterUpdates *updates, Millis time) {
    vec_each_ref (update, updates) {
        if (update->name)
            cluster_rename(ledger, update->cluster, update->name, time);
        sql_run(ledger, "UPDATE cluster_root SET current = 0 WHERE cluster = ? AND root = ?", "is",
                update->cluster, update->old_root);
        if (update->new_root)
            sql_run(ledger,
                    "INSERT INTO cluster_root (cluster, root, branch, current) VALUES (?, ?, ?, 1) "
                    "ON CONFLICT DO UPDATE SET current = 1",
                    "iss", update->cluster, update->new_root, update->branch);
    }
    if (!updates->len)
        return;
    vec_each_ref (update, updates)
        if (update->name)
            cluster_claim_name(ledger, update->cluster);
    sql_run(ledger, "DELETE FROM cluster_config", "");
}

static const char *name_in_push(const ClusterStep *step) {
    return str_or(step->after.name, step->before.name);
}

/* Fills `targets`, and returns what the steps change. Unknown clusters are added if `targets` may add. */
static ClusterUpdates recognise(Targets *targets, const char *ref, const ClusterSteps *steps) {
    Arena *arena = targets->arena;
    ClusterUpdates updates = {0};
    if (!steps->len)
        return updates;
    KnownClusters all = read_clusters(arena, targets->ledger, targets->past);
    KnownCluster **found = match_steps(arena, &all, steps);
    for (size_t i = 0; i < steps->len; i++) {
        const ClusterStep *step = &steps->items[i];
        KnownCluster *known = found[i] ? found[i] : NEW(arena, KnownCluster);
        if (!known->id && targets->may_add)
            known->id =
                cluster_add(targets->ledger, str_or(step->before.name, step->next_name), targets->past);
        map_put(arena, &targets->clusters, name_in_push(step), &known->id);
        if (step->before.name)
            map_add(arena, &targets->clusters, step->before.name, &known->id);
        add_updates(arena, &updates, known, step);
    }
    add_departures(arena, &updates, &all, branch_of(ref));
    return updates;
}

void clusters_record(Targets *targets, int64_t push, const char *ref, const ClusterSteps *steps) {
    ClusterUpdates updates = recognise(targets, ref, steps);
    if (targets->may_add)
        vec_each_ref (update, &updates)
            sql_run(targets->ledger,
                    "INSERT INTO cluster_update (push, cluster, name, old_root, new_root, branch) "
                    "VALUES (?, ?, ?, ?, ?, ?)",
                    "iissss", push, update->cluster, update->name, update->old_root, update->new_root,
                    update->branch);
}

void clusters_land(Ledger *ledger, int64_t push) {
    const char *sql =
        "SELECT u.cluster, u.name, u.old_root, u.new_root, u.branch, p.time FROM cluster_update u "
        "JOIN push p ON p.id = u.push WHERE u.push = ? ORDER BY u.id";
    Arena *arena = arena_new(ledger->arena, "clusters");
    ClusterUpdates updates = {0};
    Millis time = 0;
    for (Rows *row = sql_query(ledger, sql, "i", push); sql_next(row);) {
        vec_push(arena, &updates,
                 (ClusterUpdate){sql_int(row, 0), sql_text(arena, row, 1), sql_text(arena, row, 2),
                                 sql_text(arena, row, 3), sql_text(arena, row, 4)});
        time = sql_int(row, 5);
    }
    apply_updates(ledger, &updates, time);
    arena_free(arena);
}

void ledger_adopt_clusters(Ledger *ledger, const char *ref, const ClusterSteps *steps) {
    Targets targets = {.arena = arena_new(ledger->arena, "clusters"), .ledger = ledger, .may_add = true};
    ClusterUpdates updates = recognise(&targets, ref, steps);
    apply_updates(ledger, &updates, clock_now());
    arena_free(targets.arena);
}

bool ledger_knows_config(Ledger *ledger, const char *digest) {
    return sql_value(ledger, "SELECT 1 FROM cluster_config WHERE digest = ?", "s", digest) != 0;
}

void ledger_note_config(Ledger *ledger, const char *digest) {
    sql_run(ledger, "DELETE FROM cluster_config", "");
    sql_run(ledger, "INSERT INTO cluster_config (digest) VALUES (?)", "s", digest);
}

const char *ledger_current_name(Arena *arena, Ledger *ledger, const char *name) {
    const char *sql =
        "SELECT k.name || t.suffix FROM target t JOIN cluster k ON k.id = t.cluster WHERE t.id = ?";
    for (Rows *row = sql_query(ledger, sql, "i", target_named(ledger, name)); sql_next(row);)
        name = sql_text(arena, row, 0);
    return name;
}

/* Returns the name that `steps` use, by the id of each cluster among them that the ledger knows. */
static Map names_by_id(Arena *arena, Ledger *ledger, const ClusterSteps *steps) {
    KnownClusters all = read_clusters(arena, ledger, false);
    KnownCluster **found = match_steps(arena, &all, steps);
    Map names = {0};
    for (size_t i = 0; i < steps->len; i++)
        if (found[i])
            map_put(arena, &names, str_format(arena, "%" PRId64, found[i]->id),
                    name_in_push(&steps->items[i]));
    return names;
}

Map ledger_names_in(Arena *arena, Ledger *ledger, const ClusterSteps *steps) {
    const char *sql = "SELECT n.name, n.cluster FROM cluster_name n JOIN cluster k ON k.id = n.cluster "
                      "WHERE NOT k.past ORDER BY n.name = k.name DESC, n.time DESC";
    Map by_id = names_by_id(arena, ledger, steps), names = {0};
    for (Rows *row = sql_query(ledger, sql, ""); sql_next(row);)
        map_add(arena, &names, sql_text(arena, row, 0), map_get(&by_id, sql_text(arena, row, 1)));
    return names;
}

const char *cluster_name_translate(Arena *arena, const Map *names, const char *name) {
    const char *suffix, *known = cluster_name_find(arena, names, name, &suffix);
    return known ? str_concat(arena, WORDS(known, suffix)) : NULL;
}

/* Returns the name in this push of the cluster that a grant was given for, "" if the push lacks that
 * cluster, and NULL if the grant is tied to none. */
static const char *granted_cluster(Arena *arena, Ledger *ledger, const Map *by_id, int64_t grant) {
    const char *sql =
        "SELECT t.cluster, t.suffix FROM allowance_grant g JOIN target t ON t.id = g.target WHERE g.id = ?";
    const char *name = NULL;
    for (Rows *row = sql_query(ledger, sql, "i", grant); sql_next(row);) {
        name = map_get(by_id, sql_text(arena, row, 0));
        name = name ? str_concat(arena, WORDS(name, sql_text(arena, row, 1))) : "";
    }
    return name;
}

static bool names_a_cluster(const Allowance *allowance) {
    return allowance->cluster && !str_eq(allowance->cluster, "*");
}

bool ledger_translate_allowances(Arena *arena, Ledger *ledger, Verdict *verdict, Error *err) {
    Allowances *allowances = &verdict->allowances;
    bool needed = false;
    vec_each_ref (allowance, allowances)
        needed |= names_a_cluster(allowance);
    if (!needed)
        return true;
    ClusterSteps steps = cluster_steps_of_plan(arena, verdict->plan, verdict->ref);
    Map by_id = names_by_id(arena, ledger, &steps), names = ledger_names_in(arena, ledger, &steps),
        of_earlier_commits = {0};
    /* The names that the fleets use outrank those that the push gives, which outrank the ledger's. */
    vec_each_ref (step, &steps)
        if (step->next_name)
            map_put(arena, &names, step->next_name, name_in_push(step));
    vec_each_ref (step, &steps) {
        map_put(arena, &names, name_in_push(step), name_in_push(step));
        if (step->before.name)
            map_put(arena, &names, step->before.name, step->before.name);
    }
    /* A finding about an earlier commit has the name that the cluster had there. */
    vec_each_ref (finding, &verdict->findings)
        if (finding->rule == RULE_UNSETTLED && finding->cluster)
            map_put(arena, &of_earlier_commits, finding->cluster, NULL);
    vec_each_ref (allowance, allowances) {
        if (!names_a_cluster(allowance) ||
            (allowance->rule == RULE_UNSETTLED && map_has(&of_earlier_commits, allowance->cluster)))
            continue;
        const char *granted = granted_cluster(arena, ledger, &by_id, allowance->grant);
        allowance->cluster =
            granted ? granted
                    : str_or(cluster_name_translate(arena, &names, allowance->cluster), allowance->cluster);
    }
    return ledger_ok(ledger, err);
}
