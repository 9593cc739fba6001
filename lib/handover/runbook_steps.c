#include "handover/runbook_steps.h"

#include "base/json.h"

bool runbook_shares(const Runbook *runbook, const char *owner) {
    return ledger_runbook_shares(runbook->workspace->ledger, runbook->row, runbook->cluster, owner);
}

bool runbook_record_step(const Runbook *runbook, const char *step, const char *owner, Error *err) {
    ledger_add_runbook_step(runbook->workspace->ledger, runbook->row, step, owner);
    return ledger_ok(runbook->workspace->ledger, err);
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
