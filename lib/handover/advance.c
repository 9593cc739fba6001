/* The daemon's poll of the clusters that read a mirror: unpin, and note what has been applied. */
#include "config/mirrors.h"
#include "git/ref_kind.h"
#include "handover/rollout.h"
#include "handover/unpin.h"

/* The poll of the clusters that follow one ref. */
typedef struct {
    Arena *arena;
    Workspace *workspace;
    const MirrorConfig *mirror;
    const char *ref, *commit;
    Pins pins; /* those that end when the clusters have applied this ref */
    Rollouts rollouts;
    const Fleet *fleet; /* rendered when first needed */
    bool waiting;
} RefPoll;

static Pins pins_in(const RefPoll *poll, const char *cluster) {
    Pins pins = {0};
    vec_each (pin, &poll->pins) {
        if (str_eq(pin.cluster, cluster))
            vec_push(poll->arena, &pins, pin);
    }
    return pins;
}

static bool reads_ref(const RefPoll *poll, const Cluster *cluster) {
    return cluster && config_mirror_of(poll->workspace->config, cluster) == poll->mirror &&
           (!cluster->source_ref || str_eq(cluster->source_ref, poll->ref));
}

/* In the wrong cluster every pinned object would seem gone. */
static const LiveCluster *read_cluster(const RefPoll *poll, const char *name, Error *err) {
    const LiveCluster *seen =
        live_cluster_read(poll->arena, poll->workspace, name, poll->fleet, poll->ref, poll->commit, err);
    if (seen && seen->cluster && !live_confirm_cluster(&seen->live, seen->cluster, err))
        return NULL;
    return seen;
}

static bool note_rollout(RefPoll *poll, const char *name, const LiveCluster *seen, const char *failure,
                         Error *err) {
    Rollout rollout = {
        .cluster = name, .commit = poll->commit, .state = ROLLOUT_UNREACHABLE, .message = failure};
    if (seen && !rollout_assess(seen, &rollout))
        return true;
    poll->waiting |= rollout.state != ROLLOUT_APPLIED;
    return rollout_record(poll->workspace->ledger, poll->mirror->name, poll->ref, &rollout,
                          rollout_find(&poll->rollouts, name), err);
}

static bool visit(RefPoll *poll, const char *name, Error *err) {
    Pins pins = pins_in(poll, name);
    const Rollout *last = rollout_find(&poll->rollouts, name);
    bool applied = last && last->state == ROLLOUT_APPLIED && str_eq(last->commit, poll->commit);
    if (applied && !pins.len)
        return true;
    if (!poll->fleet &&
        !(poll->fleet = handover_fleet(poll->arena, poll->workspace, poll->ref, poll->commit, err)))
        return false;
    bool watched = !applied && reads_ref(poll, fleet_cluster(poll->fleet, name));
    if (!watched && !pins.len)
        return true;

    const LiveCluster *seen = read_cluster(poll, name, err);
    if (watched && !note_rollout(poll, name, seen, seen ? NULL : error_format(err), err))
        return false;
    return seen && unpin_finished(poll->workspace, seen, &pins, &poll->waiting, err);
}

/* One cluster's trouble does not keep the others waiting. */
static bool visit_all(RefPoll *poll, Error *err) {
    if (!handover_rollouts(poll->arena, poll->workspace->ledger, poll->mirror->name, poll->ref, NULL,
                           &poll->rollouts, err))
        return false;
    bool all_went_well = true;
    vec_each_ref (cluster, &poll->workspace->config->layout.clusters) {
        if (cluster->kubeconfig && !visit(poll, cluster->name, err)) {
            error_prefix(err, "cluster %s", cluster->name);
            all_went_well = false;
        }
    }
    return all_went_well;
}

static bool is_later_tag(Arena *arena, const Repo *repo, Ref ref, const char *earlier) {
    Error deleted = error_in(arena);
    if (!ref_is_tag(ref.name))
        return false;
    const char *from = repo_resolve(arena, repo, earlier, &deleted);
    const char *to = repo_resolve(arena, repo, ref.id, &deleted);
    return !from || (to && repo_is_ancestor(repo, from, to));
}

/* Returns the ref that decides when a pin ends: the pin's own; else a later tag, since a source that selects
 * tags moves on; else any ref, since the pin's own is no longer followed. */
static const Ref *ref_in_charge(Arena *arena, const Repo *repo, const Refs *shown, const Pin *pin) {
    vec_each_ref (ref, shown)
        if (str_eq(ref->name, pin->ref))
            return ref;
    vec_each_ref (ref, shown)
        if (is_later_tag(arena, repo, *ref, pin->ref))
            return ref;
    return &shown->items[shown->len - 1];
}

bool handover_advance(Workspace *workspace, const MirrorConfig *mirror, const Refs *shown, bool *waiting,
                      Error *err) {
    Pins open;
    if (!handover_open_pins(workspace->arena, workspace->ledger, mirror->name, &open, err))
        return false;
    bool all_went_well = true;
    vec_each_ref (ref, shown) {
        Arena *arena = arena_new(workspace->arena, "hand-over");
        RefPoll poll = {.arena = arena, .workspace = workspace, .mirror = mirror, .ref = ref->name};
        vec_each_ref (pin, &open)
            if (ref_in_charge(arena, workspace->repo, shown, pin) == ref)
                vec_push(arena, &poll.pins, *pin);
        poll.commit = repo_resolve(arena, workspace->repo, ref->id, err);
        all_went_well &= poll.commit && visit_all(&poll, err);
        *waiting |= poll.waiting;
        arena_free(arena);
    }
    return all_went_well;
}
