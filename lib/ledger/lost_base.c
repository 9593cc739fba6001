#include "ledger/lost_base.h"

typedef struct {
    Targets *targets;
    int64_t push;
    const Fleet *fleet;
    Map created; /* the changes that are still to be recorded, by key_of; NULL for one that is known */
} LostBase;

static const char *key_of(Arena *arena, const char *cluster, const char *owner, Identity id) {
    return str_format(arena, "%s\n%s\n%s", cluster, owner, identity_key(arena, id));
}

/* An owner that is not there may be the child of one that failed. */
static bool shows_all_of(const Fleet *fleet, const char *target, const char *name) {
    bool any_failed = false;
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners) {
            if (str_eq(owner->target, target) && str_eq(owner->name, name))
                return owner->inventory->state == INVENTORY_WHOLE;
            any_failed = any_failed || owner->inventory->state == INVENTORY_FAILED;
        }
    return !any_failed;
}

/* The mask turns a sequence into the change's id. */
static void compare_cluster(LostBase *lost, const char *cluster) {
    Arena *arena = lost->targets->arena;
    Ledger *ledger = lost->targets->ledger;
    const char *sql =
        "SELECT c.id, o.owner, o.api_group, o.kind, o.namespace, o.name, c.to_file FROM ownership o "
        "JOIN change c ON c.id = o.latest & ((1 << 52) - 1) "
        "WHERE o.present AND o.target = (SELECT same_as FROM target WHERE id = ?)";
    RowIds gone = {0};
    for (Rows *row = sql_query(ledger, sql, "i", target_of(lost->targets, cluster)); sql_next(row);) {
        const char *owner = sql_text(arena, row, 1);
        Identity id = {sql_text(arena, row, 2), sql_text(arena, row, 3), sql_text(arena, row, 4),
                       sql_text(arena, row, 5)};
        const char *key = key_of(arena, cluster, owner, id);
        const Change *change = map_get(&lost->created, key);
        if (change && str_eq(change->after->at.file, sql_text(arena, row, 6)))
            map_put(arena, &lost->created, key, NULL);
        else if (!change && shows_all_of(lost->fleet, cluster, owner))
            vec_push(arena, &gone, sql_int(row, 0));
    }
    vec_each (last_change, &gone)
        sql_run(
            ledger,
            "INSERT INTO change (push, change, cluster, target, object, api_group, kind, namespace, name, "
            "from_owner, from_kind, from_file) SELECT ?, 'removed', ?, target, object, api_group, kind, "
            "namespace, name, to_owner, to_kind, to_file FROM change WHERE id = ?",
            "isi", lost->push, cluster, last_change);
}

Changes lost_base_record_removals(Targets *targets, int64_t push, const Plan *plan) {
    Arena *arena = targets->arena;
    LostBase lost = {.targets = targets, .push = push, .fleet = plan->after};
    Strings clusters = {0};
    /* Other refs still give the plan a past, and what they hold is no change. */
    if (plan->before->clusters.len > 0)
        return plan->changes;
    vec_each_ref (change, &plan->changes) {
        strings_add(arena, &clusters, change->cluster);
        map_put(arena, &lost.created, key_of(arena, change->cluster, change->to->name, change->id), change);
    }
    vec_each (cluster, &clusters)
        compare_cluster(&lost, cluster);
    Changes left = {0};
    vec_each (entry, &lost.created)
        if (entry.value)
            vec_push(arena, &left, *(const Change *)entry.value);
    return left;
}
