#include "handover/runbook_steps.h"

#include "base/json.h"

#define IN_PROGRESS                                                                                          \
    " NOT EXISTS (SELECT 1 FROM runbook_step e WHERE e.runbook = r.id AND e.step IN ('done', 'aborted'))"

static void read_steps(Arena *arena, Ledger *ledger, Runbook *runbook) {
    for (Rows *row = sql_query(ledger, "SELECT step, owner FROM runbook_step WHERE runbook = ? ORDER BY id",
                               "i", runbook->row);
         sql_next(row);) {
        const char *step = sql_text(arena, row, 0);
        if (str_eq(step, "suspend"))
            strings_add(arena, &runbook->held, sql_text(arena, row, 1));
        runbook->releasing |= str_eq(step, "resume");
        runbook->aborting |= str_eq(step, "restore");
    }
}

Runbooks runbooks_in_progress(Arena *arena, Ledger *ledger) {
    Runbooks runbooks = {0};
    for (Rows *row =
             sql_query(ledger,
                       "SELECT id, cluster, api_group, kind, namespace, name, uid, from_owner, to_owner"
                       " FROM runbook r WHERE" IN_PROGRESS,
                       "");
         sql_next(row);) {
        Runbook runbook = {
            .row = sql_int(row, 0),
            .cluster = sql_text(arena, row, 1),
            .id = {sql_text(arena, row, 2), sql_text(arena, row, 3), sql_text(arena, row, 4),
                   sql_text(arena, row, 5)},
            .uid = sql_text(arena, row, 6),
            .from = sql_text(arena, row, 7),
            .to = sql_text(arena, row, 8),
        };
        vec_push(arena, &runbooks, runbook);
    }
    vec_each_ref (runbook, &runbooks)
        read_steps(arena, ledger, runbook);
    return runbooks;
}

bool runbook_shares(const Runbook *runbook, const char *owner) {
    return sql_value(runbook->workspace->ledger,
                     "SELECT 1 FROM runbook r JOIN runbook_step s ON s.runbook = r.id"
                     " WHERE r.id <> ? AND r.cluster = ? AND s.owner = ? AND" IN_PROGRESS
                     " GROUP BY r.id HAVING max(s.step = 'suspend') AND NOT max(s.step = 'resume')",
                     "iss", runbook->row, runbook->cluster, owner) != 0;
}

void runbook_record(Runbook *runbook, const char *user) {
    Identity id = runbook->id;
    runbook->row = sql_run(runbook->workspace->ledger,
                           "INSERT INTO runbook (cluster, api_group, kind, namespace, name, uid,"
                           " from_owner, to_owner, user, time) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           "sssssssssi", runbook->cluster, id.group, id.kind, id.namespace, id.name,
                           runbook->uid, runbook->from, runbook->to, user, clock_now());
}

bool runbook_record_step(const Runbook *runbook, const char *step, const char *owner, Error *err) {
    Ledger *ledger = runbook->workspace->ledger;
    sql_run(ledger,
            "INSERT INTO runbook_step (runbook, step, owner, time) SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS"
            " (SELECT 1 FROM runbook_step WHERE runbook = ?1 AND step = ?2 AND owner IS ?3)",
            "issi", runbook->row, step, owner, clock_now());
    return sql_ok(ledger, err);
}

static Identity owner_identity(Arena *arena, const char *owner) {
    size_t slash = strcspn(owner, "/");
    return (Identity){GROUP_FLUX_KUSTOMIZE, "Kustomization", str_copy_n(arena, owner, slash),
                      owner[slash] ? owner + slash + 1 : ""};
}

bool runbook_set_suspended(const Runbook *runbook, const char *owner, bool suspended, bool dry_run,
                           Error *err) {
    KubeWrite write = {.method = KUBE_MERGE,
                       .id = owner_identity(runbook->arena, owner),
                       .fields =
                           suspended ? "{\"spec\": {\"suspend\": true}}" : "{\"spec\": {\"suspend\": null}}",
                       .dry_run = dry_run};
    const Node *live;
    bool gone, done = kube_get(runbook->kube, write.id, &live, err);
    if (done && live) {
        write.uid = node_str(live, "metadata.uid");
        done = kube_write(runbook->kube, write, &gone, err);
    }
    if (!done)
        error_prefix(err, "cannot %s %s", suspended ? "suspend" : "resume", owner);
    return done;
}

bool runbook_set_labels(const Runbook *runbook, const char *owner, bool dry_run, Error *err) {
    Identity named = owner_identity(runbook->arena, owner);
    Buf fields = buf_new(runbook->arena);
    json_print(&fields, json_pack("{s{s{soso}}}", "metadata", "labels", FLUX_NAME_KEY, json_text(named.name),
                                  FLUX_NAMESPACE_KEY, json_text(named.namespace)));
    bool gone;
    if (kube_write(runbook->kube, (KubeWrite){KUBE_MERGE, runbook->id, runbook->uid, fields.data, dry_run},
                   &gone, err))
        return true;
    error_prefix(err, "cannot relabel %s", identity_format(runbook->arena, runbook->id));
    return false;
}
