#include "handover/rollout.h"

#include "reconcilers/flux/flux.h"

/* An error left from an earlier commit is not this one's. But Flux finds a path missing before it
 * notes which revision it looked in. */
static bool fails_on_commit(const LiveCluster *seen, const LiveOwner *live) {
    return live->failure && (live_cluster_revision(seen, live) == REVISION_CURRENT || !*live->revision ||
                             str_starts(live->failure, "kustomization path not found"));
}

static bool takes_part(const LiveCluster *seen, const Owner *owner, const LiveOwner *live) {
    if (!owner_is_flux(owner) || owner->inventory->state == INVENTORY_FOREIGN || owner->suspended)
        return false;
    return !live || (!live->suspended && live_cluster_revision(seen, live) != REVISION_OPAQUE);
}

bool rollout_assess(const LiveCluster *seen, Rollout *rollout) {
    bool followed = false;
    rollout->state = ROLLOUT_APPLIED;
    vec_each (owner, &seen->cluster->owners) {
        const LiveOwner *live = live_cluster_owner(seen, owner->name);
        if (!takes_part(seen, owner, live))
            continue;
        followed |= live != NULL;
        if (live && fails_on_commit(seen, live)) {
            rollout->state = ROLLOUT_FAILED;
            rollout->message = str_format(seen->arena, "%s: %s", live->name, live->failure);
            break;
        }
        if (!live || !live->ready || live_cluster_lag(seen, owner->name))
            rollout->state = ROLLOUT_PENDING;
    }
    return followed;
}

const Rollout *rollout_find(const Rollouts *rollouts, const char *cluster) {
    vec_each_ref (rollout, rollouts) {
        if (str_eq(rollout->cluster, cluster))
            return rollout;
    }
    return NULL;
}

/* A failing owner alternates between its error and a new attempt, and the error often holds a
 * duration. Neither is news. */
static bool is_news(const Rollout *rollout, const Rollout *last) {
    if (!last || !str_eq(last->commit, rollout->commit))
        return true;
    if (last->state == ROLLOUT_FAILED && rollout->state == ROLLOUT_PENDING)
        return false;
    if (last->state != rollout->state)
        return true;
    return rollout->message &&
           strncmp(last->message, rollout->message, strcspn(rollout->message, "0123456789")) != 0;
}

bool rollout_record(Ledger *ledger, const char *mirror, const char *ref, const Rollout *rollout,
                    const Rollout *last, Error *err) {
    if (is_news(rollout, last))
        ledger_add_rollout(ledger, mirror, ref, rollout);
    return ledger_ok(ledger, err);
}
