/* The daemon's round of the clusters that read a mirror: unpin, and note what has been applied. */
#include "config/mirrors.h"
#include "git/ref_kind.h"
#include "handover/rollout.h"
#include "handover/unpin.h"

/* The round of one ref. */
typedef struct {
    Arena *arena;
    Workspace *workspace;
    const MirrorConfig *mirror;
    const char *ref, *commit;
    Pins pins; /* those that are this ref's to settle */
    Rollouts rollouts;
    const Fleet *fleet; /* rendered when first needed */
    bool waiting;
} Round;

static Pins pins_in(const Round *round, const char *cluster) {
    Pins pins = {0};
    vec_each (pin, &round->pins) {
        if (str_eq(pin.cluster, cluster))
            vec_push(round->arena, &pins, pin);
    }
    return pins;
}

static bool reads_ref(const Round *round, const Cluster *cluster) {
    return cluster && config_mirror_of(round->workspace->config, cluster) == round->mirror &&
           (!cluster->source_ref || str_eq(cluster->source_ref, round->ref));
}

/* In the wrong cluster every pinned object would seem gone. */
static const Survey *survey_cluster(const Round *round, const char *name, Error *err) {
    const Survey *survey =
        survey_take(round->arena, round->workspace, name, round->fleet, round->ref, round->commit, err);
    if (survey && survey->cluster && !live_confirm_cluster(&survey->live, survey->cluster, err))
        return NULL;
    return survey;
}

static bool note_rollout(Round *round, const char *name, const Survey *survey, const char *failure,
                         Error *err) {
    Rollout rollout = {
        .cluster = name, .commit = round->commit, .state = ROLLOUT_UNREACHABLE, .message = failure};
    if (survey && !rollout_assess(survey, &rollout))
        return true;
    round->waiting |= rollout.state != ROLLOUT_APPLIED;
    return rollout_record(round->workspace->ledger, round->mirror->name, round->ref, &rollout,
                          rollout_find(&round->rollouts, name), err);
}

static bool visit(Round *round, const char *name, Error *err) {
    Pins pins = pins_in(round, name);
    const Rollout *last = rollout_find(&round->rollouts, name);
    bool applied = last && last->state == ROLLOUT_APPLIED && str_eq(last->commit, round->commit);
    if (applied && !pins.len)
        return true;
    if (!round->fleet &&
        !(round->fleet = survey_fleet(round->arena, round->workspace, round->ref, round->commit, err)))
        return false;
    bool watched = !applied && reads_ref(round, fleet_cluster(round->fleet, name));
    if (!watched && !pins.len)
        return true;

    const Survey *survey = survey_cluster(round, name, err);
    if (watched && !note_rollout(round, name, survey, survey ? NULL : error_format(err), err))
        return false;
    return survey && unpin_finished(round->workspace, survey, &pins, &round->waiting, err);
}

/* One cluster's trouble does not keep the others waiting. */
static bool visit_all(Round *round, Error *err) {
    if (!handover_rollouts(round->arena, round->workspace->ledger, round->mirror->name, round->ref, NULL,
                           &round->rollouts, err))
        return false;
    bool all_went_well = true;
    vec_each_ref (cluster, &round->workspace->config->layout.clusters) {
        if (cluster->kubeconfig && !visit(round, cluster->name, err)) {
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

/* Each pin belongs to one round. A source that selects tags moves on to another, and leaves its pins
 * to that; any ref will do for one whose own is no longer followed at all. */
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
        Round round = {.arena = arena, .workspace = workspace, .mirror = mirror, .ref = ref->name};
        vec_each_ref (pin, &open)
            if (ref_in_charge(arena, workspace->repo, shown, pin) == ref)
                vec_push(arena, &round.pins, *pin);
        round.commit = repo_resolve(arena, workspace->repo, ref->id, err);
        all_went_well &= round.commit && visit_all(&round, err);
        *waiting |= round.waiting;
        arena_free(arena);
    }
    return all_went_well;
}
