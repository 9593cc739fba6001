#include "mirror/barrier.h"

#include "mirror/release.h"
#include "plan/plan.h"
#include "push/judge.h"

enum { RISKS_NAMED = 3 };

typedef struct {
    Arena *arena;
    const BarrierInput *input;
    const Timeline *timeline;
    Map released;     /* the ids that pass all barriers */
    size_t *reshaped; /* for each landing, how many before it did more than add and edit */
    Map losses;       /* by "BEFORE..AFTER": a Map from cluster and identity to a phrase */
    Error *err;
    bool failed;
} Search;

/* What stands in the way of one commit. */
typedef struct {
    Map at_risk; /* as in Search.losses */
    const char *from;
    Millis until;     /* when the last of the replaced commits that it is unsafe from has passed */
    bool from_newest; /* it is unsafe even from what the mirror shows now */
} Hazard;

/* Adds what dies by the change: its object, and those that go down with it. */
static void add_losses(Arena *arena, const Change *change, Map *losses) {
    VEC(Identity) dying = {0};
    if (outcome_loses(change->outcome) || change->reinstall)
        vec_push(arena, &dying, change->id);
    vec_each (casualty, &change->also_deleted)
        vec_push(arena, &dying, casualty.object->id);
    vec_each (id, &dying)
        map_add(arena, losses, str_format(arena, "%s\n%s", change->cluster, identity_key(arena, id)),
                str_format(arena, "%s in %s %s be deleted", identity_format(arena, id), change->cluster,
                           change->outcome == OUTCOME_RACE ? "might" : "would"));
}

static bool loses_any_of(Arena *arena, const Change *change, const Map *at_risk) {
    Map own = {0};
    add_losses(arena, change, &own);
    vec_each (entry, &own)
        if (map_has(at_risk, entry.key))
            return true;
    return false;
}

/* A cluster that reads another of our mirrors is that one's to guard, and hand-over saves what it
 * can pin. A cluster that reads none may know this one by a name that the config lacks. */
static bool is_ours_to_guard(Arena *arena, const BarrierInput *input, const Change *change) {
    const Config *config = input->workspace->config;
    if (!change->from || !config_mirror_of(config, change->from->cluster))
        return true;
    return mirror_is_known_by(arena, input->mirror, change->from->cluster->source_url) &&
           !(change->pins.len > 0 && config_kubeconfig(config, change->cluster));
}

static Changes lost_between(Search *search, Arena *arena, const char *before, const char *after) {
    Changes lost = {0};
    const Plan *plan =
        judge_plan(arena, search->input->workspace, search->timeline->ref, before, after, search->err);
    if (!plan) {
        search->failed = true;
        return lost;
    }
    Changes all = plan_regressions(arena, &(Plan){0}, plan);
    vec_each_ref (change, &all)
        if (is_ours_to_guard(arena, search->input, change))
            vec_push(arena, &lost, *change);
    return lost;
}

/* Only text is kept, so that a long backlog need not hold all its fleets in memory. */
static const Map *losses(Search *search, const char *before, const char *after) {
    Arena *arena = search->arena;
    const char *range = str_format(arena, "%s..%s", before, after);
    Map *known = map_get(&search->losses, range);
    if (known)
        return known;
    known = NEW(arena, Map);
    map_put(arena, &search->losses, range, known);
    if (search->failed)
        return known;
    if ((int64_t)arena_bytes_in_use() > limits.memory / 2)
        workspace_forget(search->input->workspace);
    Arena *scratch = arena_new(arena, "barrier plan");
    Changes lost = lost_between(search, scratch, before, after);
    vec_each_ref (change, &lost)
        add_losses(arena, change, known);
    arena_free(scratch);
    return known;
}

static Map without(Arena *arena, const Map *all, const Map *accepted) {
    Map rest = {0};
    vec_each (entry, all)
        if (!map_has(accepted, entry.key))
            map_put(arena, &rest, entry.key, entry.value);
    return rest;
}

/* Whether the landings from `first` to `last` only added and edited objects that have no say in
 * what Flux applies. Then no jump across them loses anything, and nothing need be rendered. */
static bool only_edits(const Search *search, size_t first, size_t last) {
    return search->reshaped[last + 1] == search->reshaped[first];
}

/* The condition is that of the index, which says why. */
static bool reshapes(Ledger *ledger, const Landing *landing) {
    const char *sql =
        "SELECT EXISTS (SELECT 1 FROM change INDEXED BY change_reshaping WHERE push = ?1 "
        "AND (outcome NOT NULL OR kind IN ('ConfigMap', 'Secret') "
        "OR (api_group GLOB '*fluxcd*' AND kind <> 'HelmRelease'))) "
        "OR EXISTS (SELECT 1 FROM finding WHERE push = ?1 AND rule IN ('yaml', 'build', 'limit'))";
    bool changes_recorded = landing->enforcement == REF_ENFORCED && landing->origin != ORIGIN_IMPORT;
    return !changes_recorded || sql_value(ledger, sql, "i", landing->push);
}

static void read_marks(Search *search) {
    Ledger *ledger = search->input->workspace->ledger;
    const Landings *line = &search->timeline->landings;
    size_t first = search->timeline->tip;
    vec_each_ref (running, &search->timeline->running)
        first = running->next < first ? running->next : first;
    search->reshaped = NEW_ARRAY(search->arena, size_t, line->len + 1);
    for (size_t i = first; i < line->len; i++) {
        const Landing *landing = &line->items[i];
        search->reshaped[i + 1] = search->reshaped[i] + reshapes(ledger, landing);
        if (landing_passes_barriers(ledger, search->input->mirror->name, landing))
            map_put(search->arena, &search->released, landing->id, landing);
    }
}

/* What a jump from `from` to the landing `to` loses, and no push or release between them did. */
static Map regressions(Search *search, const Running *from, size_t to) {
    const Landing *line = search->timeline->landings.items;
    if (from->next > to || (from->landed && (from->next == to || only_edits(search, from->next, to))))
        return (Map){0};
    Map left = *losses(search, from->id, line[to].id);
    for (size_t i = to + 1; left.len > 0 && i-- > from->next;) {
        left = without(search->arena, &left, losses(search, i > 0 ? line[i - 1].id : from->id, line[i].id));
        if (left.len > 0 && map_has(&search->released, line[i].id))
            left = without(search->arena, &left, losses(search, from->id, line[i].id));
    }
    return left;
}

static Hazard hazard_of(Search *search, size_t to) {
    Hazard hazard = {0};
    if (map_has(&search->released, search->timeline->landings.items[to].id))
        return hazard;
    vec_each_ref (from, &search->timeline->running) {
        Map lost = regressions(search, from, to);
        if (lost.len == 0)
            continue;
        vec_each (entry, &lost)
            map_add(search->arena, &hazard.at_risk, entry.key, entry.value);
        hazard.from = from->id;
        hazard.from_newest |= from->until == 0;
        if (from->until > hazard.until)
            hazard.until = from->until;
    }
    return hazard;
}

static bool seen_protected(Search *search, const Hazard *hazard, size_t to) {
    const Timeline *timeline = search->timeline;
    if (!search->input->protection_live || hazard->from_newest)
        return false;
    const char *commit = timeline->landings.items[to].id;
    Arena *scratch = arena_new(search->arena, "barrier plan");
    Changes at_risk = {0};
    vec_each_ref (from, &timeline->running) {
        if (from->until == 0 || from->next > to)
            continue;
        Changes lost = lost_between(search, scratch, from->id, commit);
        vec_each_ref (change, &lost)
            if (loses_any_of(scratch, change, &hazard->at_risk))
                vec_push(scratch, &at_risk, *change);
    }
    const char *shown = timeline->running.items[timeline->running.len - 1].id;
    bool live =
        !search->failed && search->input->protection_live(search->input->context, shown, commit, &at_risk);
    arena_free(scratch);
    return live;
}

/* A ref may stop at a value that it had on the way, but never at one that lacks what someone made
 * on the mirror. */
static bool is_stop(const Search *search, const Running *newest, size_t at) {
    const Landing *landing = &search->timeline->landings.items[at];
    return at == search->timeline->tip ||
           (str_eq(landing->ref, search->input->tip->ref) &&
            (newest->landed || history_includes(search->input->workspace->repo, landing->id, newest->id)));
}

static Strings phrases(Arena *arena, const Hazard *hazard) {
    Strings all = {0};
    vec_each (entry, &hazard->at_risk)
        vec_push(arena, &all, entry.value);
    return all;
}

/* Whether a tag that is yet to go out comes before the landing `at`, and may bring the protection. */
static bool follows_another_tag(const Timeline *timeline, size_t at) {
    const Landing *line = timeline->landings.items;
    for (size_t i = timeline->running.items[timeline->running.len - 1].next; i < at; i++)
        if (!str_eq(line[i].ref, line[at].ref))
            return true;
    return false;
}

static void hold(Search *search, const Hazard *hazard, size_t at, Barrier *barrier) {
    barrier->held = &barrier->timeline.landings.items[at];
    barrier->from = hazard->from;
    barrier->until = hazard->until;
    if (hazard->from_newest) {
        bool protection_goes = barrier->send || follows_another_tag(search->timeline, at);
        barrier->until = protection_goes ? clock_now() + search->input->workspace->config->policy.settle : 0;
    }
    barrier->at_risk = phrases(search->arena, hazard);
}

/* From the tip backwards, so that a burst goes out as one push and a revert dissolves a hold. */
static void search_back(Search *search, Barrier *barrier) {
    const Timeline *timeline = search->timeline;
    const Running *newest = &timeline->running.items[timeline->running.len - 1];
    size_t first = newest->next < timeline->tip ? newest->next : timeline->tip, held = 0;
    Hazard oldest = {0};
    for (size_t at = timeline->tip + 1; !search->failed && at-- > first;) {
        if (!is_stop(search, newest, at))
            continue;
        Hazard hazard = hazard_of(search, at);
        if (hazard.at_risk.len == 0 || seen_protected(search, &hazard, at)) {
            barrier->send = &timeline->landings.items[at];
            break;
        }
        if (at == timeline->tip)
            barrier->tip_at_risk = phrases(search->arena, &hazard);
        oldest = hazard;
        held = at;
    }
    if (oldest.at_risk.len > 0)
        hold(search, &oldest, held, barrier);
}

static bool barriers_apply(const BarrierInput *input) {
    const Policy *policy = &input->workspace->config->policy;
    bool off = policy->rules[RULE_UNSETTLED].set && policy->rules[RULE_UNSETTLED].severity == SEVERITY_OFF;
    return input->tip->enforcement == REF_ENFORCED && !policy->audit && !off;
}

bool barrier_find(Arena *arena, const BarrierInput *input, Barrier *barrier, Error *err) {
    *barrier = (Barrier){0};
    Timeline *timeline = &barrier->timeline;
    if (input->presume ? !timeline_presume(arena, input->workspace, input->tip, timeline, err)
                       : !timeline_read(arena, input->workspace, input->mirror, input->tip, timeline, err))
        return false;
    if (!barriers_apply(input) || timeline->running.len == 0) {
        barrier->send = input->tip;
        return true;
    }
    Ledger *ledger = input->workspace->ledger;
    Search search = {.arena = arena, .input = input, .timeline = timeline, .err = err};
    read_marks(&search);
    search_back(&search, barrier);
    return !search.failed && sql_ok(ledger, err);
}

static const char *risks_phrase(Arena *arena, const Strings *at_risk) {
    Strings named = {.items = at_risk->items, .len = at_risk->len < RISKS_NAMED ? at_risk->len : RISKS_NAMED};
    const char *phrase = str_join(arena, &named, "; ");
    size_t more = at_risk->len - named.len;
    return more == 0 ? phrase : str_format(arena, "%s; and %zu more", phrase, more);
}

Step barrier_step(Arena *arena, const BarrierInput *input, const Barrier *barrier) {
    Step step = step_for(arena, input->mirror, input->tip, STEP_HELD, NULL);
    step.until = barrier->until;
    step.reason = str_format(arena, "Flux may still be running %s; if it skipped from there to %s, %s",
                             short_id(arena, barrier->from), short_id(arena, barrier->held->id),
                             risks_phrase(arena, &barrier->at_risk));
    step.advice = barrier->until ? "wait for the protection to settle, or revert; " RELEASE_ADVICE
                                 : "the protection cannot go out without the change that relies on it: "
                                   "revert that change and push it again later; " RELEASE_ADVICE;
    return step;
}
