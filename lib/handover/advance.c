/* The daemon's round of the clusters that read a mirror: unpin, and note what has been applied. */
#include "config/mirrors.h"
#include "handover/rollout.h"
#include "handover/unpin.h"

typedef struct {
    Arena *arena;
    Workspace *workspace;
    const MirrorConfig *mirror;
    const char *ref, *commit;
    Pins pins;
    Rollouts rollouts;
    const Fleet *fleet; /* rendered when first needed */
    bool waiting;
} Round;

/* A source that selects tags moves from one ref to the next, and leaves its pins to the later one. */
static bool is_due(const Round *round, const Pin *pin) {
    if (str_eq(pin->ref, round->ref))
        return true;
    if (!str_starts(pin->ref, "refs/tags/") || !str_starts(round->ref, "refs/tags/"))
        return false;
    Error deleted = error_in(round->arena);
    const char *tagged = repo_resolve(round->arena, round->workspace->repo, pin->ref, &deleted);
    return !tagged || repo_is_ancestor(round->workspace->repo, tagged, round->commit);
}

static Pins pins_in(const Round *round, const char *cluster) {
    Pins pins = {0};
    vec_each (pin, &round->pins) {
        if (str_eq(pin.cluster, cluster) && is_due(round, &pin))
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
    return survey && (!survey->cluster || live_confirm_cluster(&survey->live, survey->cluster, err)) ? survey
                                                                                                     : NULL;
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
    if (!round->fleet && !(round->fleet = survey_fleet(round->workspace, round->ref, round->commit, err)))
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
    Ledger *ledger = round->workspace->ledger;
    const char *mirror = round->mirror->name;
    if (!handover_open_pins(round->arena, ledger, mirror, &round->pins, err) ||
        !handover_rollouts(round->arena, ledger, mirror, round->ref, NULL, &round->rollouts, err))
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

bool handover_advance(Workspace *workspace, const MirrorConfig *mirror, const char *ref, const char *commit,
                      bool *waiting, Error *err) {
    if (!survey_possible(workspace->config))
        return true;
    Arena *arena = arena_new(workspace->arena, "hand-over");
    Round round = {.arena = arena, .workspace = workspace, .mirror = mirror, .ref = ref};
    round.commit = repo_resolve(arena, workspace->repo, commit, err);
    bool advanced = round.commit && visit_all(&round, err);
    if (round.waiting || !advanced)
        *waiting = true;
    arena_free(arena);
    return advanced;
}
