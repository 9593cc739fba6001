#include "handover/rollout.h"

#include "reconcilers/flux/flux.h"

/* An error left from an earlier commit is not this one's. But Flux finds a path missing before it
 * notes which revision it looked in. */
static bool fails_on_commit(const LiveCluster *seen, const LiveOwner *live) {
    return live->failure && (live_cluster_revision(seen, live) == REVISION_CURRENT || !*live->revision ||
                             str_starts(live->failure, "kustomization path not found"));
}

/* An ExternalArtifact's revision is a digest of its content, unless its generator says otherwise. */
static bool has_digest_revision(const LiveCluster *seen, const LiveOwner *live) {
    return str_eq(live->source.kind, "ExternalArtifact") && *live->revision &&
           !revision_commit(live->revision) &&
           (!*live->origin || live_cluster_match(seen, live->origin) != REVISION_OPAQUE);
}

static bool takes_part(const LiveCluster *seen, const Owner *owner, const LiveOwner *live) {
    if (!owner_is_flux(owner) || owner->inventory->state == INVENTORY_FOREIGN || owner->suspended)
        return false;
    return !live || (!live->suspended && (live_cluster_revision(seen, live) != REVISION_OPAQUE ||
                                          has_digest_revision(seen, live)));
}

/* Each source is read once, into `sources`. NULL if it cannot be. */
static const LiveSource *source_of(const LiveCluster *seen, Map *sources, const LiveOwner *live) {
    const char *key = identity_key(seen->arena, live->source);
    if (!map_has(sources, key))
        map_put(seen->arena, sources, key, live_source_read(seen->arena, seen->kube, live->source));
    return map_get(sources, key);
}

/* A commit that leaves the artifact's content alone starts no run of the owner, whose origin is then older
 * than the artifact's. So the artifact is asked first. */
static bool awaits_artifact(const LiveCluster *seen, const LiveOwner *live, const LiveSource *source) {
    return (source && !str_eq(source->revision, live->revision)) ||
           live_cluster_match(seen, source ? source->origin : live->origin) == REVISION_OTHER;
}

/* Sets `*failure` if the owner or its source has failed on the commit. */
static bool has_applied(const LiveCluster *seen, Map *sources, const Owner *owner, const LiveOwner *live,
                        const char **failure) {
    bool by_digest = has_digest_revision(seen, live);
    bool lacks_commit = by_digest ? awaits_artifact(seen, live, source_of(seen, sources, live))
                                  : live_cluster_revision(seen, live) != REVISION_CURRENT;
    const LiveSource *source = by_digest || lacks_commit ? source_of(seen, sources, live) : NULL;
    if (source && source->failure)
        *failure = source->failure;
    else if (by_digest ? live->failure && !lacks_commit : fails_on_commit(seen, live))
        *failure = str_format(seen->arena, "%s: %s", live->name, live->failure);
    return !lacks_commit && live->ready && !live_cluster_lag(seen, owner->name);
}

bool rollout_assess(const LiveCluster *seen, Rollout *rollout) {
    bool followed = false;
    Map sources = {0};
    rollout->state = ROLLOUT_APPLIED;
    vec_each (owner, &seen->cluster->owners) {
        const LiveOwner *live = live_cluster_owner(seen, owner->name);
        if (!takes_part(seen, owner, live))
            continue;
        followed |= live != NULL;
        const char *failure = NULL;
        if (!live || !has_applied(seen, &sources, owner, live, &failure))
            rollout->state = ROLLOUT_PENDING;
        if (failure) {
            rollout->state = ROLLOUT_FAILED;
            rollout->message = failure;
            break;
        }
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
