#include "mirror/barrier.h"

#include "base/path.h"
#include "config/policy.h"
#include "git/ancestry.h"
#include "git/ref_list.h"
#include "ledger/releases.h"
#include "mirror/queue.h"
#include "mirror/shown.h"
#include "push/judge.h"
#include "timeline/effect.h"
#include "timeline/history.h"
#include "timeline/range.h"
#include "workspace/tenancy.h"

enum { RISKS_NAMED = 3 };

struct BarrierSearch {
    Arena *arena;
    BarrierInput input;
    const MirroredRef *newest; /* the ref that was pushed last, under whose name states are planned */
    bool is_tags;
    MirrorQueue queue;
    Timeline timeline;
    bool has_past;
    ShownRefs shown;
    const char *waits_for;    /* another ref that its mirror is behind on; or NULL */
    int send, seen_protected; /* positions */
    Error err;                /* has a message once something has failed */
};

static const QueueEntry *entry_at(const BarrierSearch *search, int position) {
    return &search->queue.entries.items[position - 1];
}

static const ShownChange *change_after(const BarrierSearch *search, int position) {
    return &search->shown.changes.items[-position - 1];
}

static bool is_in_queue(const BarrierSearch *search, const char *ref) {
    return search->is_tags ? ref_is_tag(ref) : str_eq(ref, search->newest->tip.ref);
}

/* Only the queue of a ref waits for a commit of it that git has lost. To any other it stays where it was. */
static void set_value(const BarrierSearch *search, Arena *arena, Map *values, Ref ref) {
    if (!ref.id || ref_is_of_other(ref.name) || is_in_queue(search, ref.name) ||
        repo_has_commit(search->input.workspace->repo, ref.id))
        map_put(arena, values, ref.name, ref.id);
}

/* The tags for no cluster go out with the last of the queue. */
static void apply_queue(const BarrierSearch *search, Arena *arena, int position, Map *values) {
    for (int at = 1; at <= position; at++) {
        const QueueEntry *entry = entry_at(search, at);
        if (entry->push.is_stop || !search->is_tags)
            map_put(arena, values, entry->landing.ref, entry->landing.id);
    }
    if (search->is_tags && position == (int)search->queue.entries.len)
        vec_each_ref (ref, &search->input.state->refs)
            if (!landing_deploys(&ref->tip) && map_has(values, ref->tip.ref))
                map_put(arena, values, ref->tip.ref, ref->tip.id);
}

/* The refs' values at a position, by name. */
static Map values_at(const BarrierSearch *search, Arena *arena, int position) {
    Map values = {0};
    vec_each (ref, &search->shown.now)
        set_value(search, arena, &values, ref);
    const MirroredRef *newest = search->newest;
    map_put(arena, &values, newest->tip.ref, search->is_tags ? newest->shown.id : search->queue.start);
    for (int at = -1; at >= position; at--) {
        set_value(search, arena, &values, change_after(search, at)->replaced);
        vec_each (ref, &change_after(search, at)->with)
            set_value(search, arena, &values, ref);
    }
    apply_queue(search, arena, position, &values);
    return values;
}

/* Sets `*missing` to a commit of the state that git no longer has, if there is one. */
static Refs refs_at(const BarrierSearch *search, Arena *arena, int position, const char **missing) {
    Map values = values_at(search, arena, position);
    Refs refs = {0};
    vec_each (entry, &values) {
        vec_push(arena, &refs, (Ref){entry.key, entry.value});
        if (entry.value && is_in_queue(search, entry.key) &&
            !repo_has_commit(search->input.workspace->repo, entry.value))
            *missing = entry.value;
    }
    return refs;
}

/* NULL if git has lost one of the commits, and also, with the search's error set, on failure. */
static const Plan *plan_jump(BarrierSearch *search, Arena *arena, int from, int to) {
    Workspace *workspace = search->input.workspace;
    const char *missing = NULL, *ref = search->newest->tip.ref;
    Refs before = refs_at(search, arena, from, &missing), after = refs_at(search, arena, to, &missing);
    if (missing || search->err.message)
        return NULL;
    if ((int64_t)arena_bytes_in_use() > limits.memory / 2)
        workspace_forget(workspace);
    RefUpdate update = {.ref = ref,
                        .old_id = search->is_tags ? search->newest->shown.id : refs_find(&before, ref)->id,
                        .new_id = search->is_tags ? search->newest->tip.id : refs_find(&after, ref)->id};
    return plan_between_refs(arena, workspace, &update, &before, &after, &search->err);
}

/* A cluster that reads another of our mirrors is that one's to guard, and hand-over saves what it
 * can pin. A cluster that reads none may know this one by a name that the config lacks. */
static bool is_ours_to_guard(const BarrierInput *input, const Change *change) {
    const Cluster *cluster = change->from ? change->from->cluster : NULL;
    if (!config_may_hold(input->workspace->config, cluster))
        return false;
    if (!cluster || !tenancy_reads_any_mirror(input->workspace, cluster))
        return true;
    bool is_pinned = !cluster->fleet && change->pins.len > 0 &&
                     config_kubeconfig(input->workspace->config, change->cluster);
    return tenancy_reads_mirror(input->workspace, cluster, input->state->config) && !is_pinned;
}

static Changes guarded_losses(const BarrierSearch *search, Arena *arena, const Plan *plan, const Map *keys) {
    Changes all = changes_losing(arena, plan, keys), guarded = {0};
    vec_each_ref (change, &all)
        if (is_ours_to_guard(&search->input, change))
            vec_push(arena, &guarded, *change);
    return guarded;
}

/* Only text is kept, so that a long queue need not hold all its fleets in memory. */
static const Map *losses_of_jump(void *context, int from, int to) {
    BarrierSearch *search = context;
    Arena *scratch = arena_new(search->arena, "barrier plan");
    const Plan *plan = plan_jump(search, scratch, from, to);
    Map *losses = plan ? NEW(search->arena, Map) : NULL;
    if (plan) {
        Changes lost = guarded_losses(search, scratch, plan, NULL);
        *losses = losses_of_changes(search->arena, &lost);
    }
    arena_free(scratch);
    return losses;
}

static const QueueEntry *late_obstacle(const BarrierSearch *search, int position) {
    return queue_late_obstacle(&search->queue, search->input.workspace, position);
}

/* A commit from the middle of a push goes out alone only if it would be accepted alone. */
static bool may_stop(void *context, int at) {
    BarrierSearch *search = context;
    const QueueEntry *entry = entry_at(search, at);
    if (late_obstacle(search, at))
        return false;
    if (!entry->is_unjudged)
        return true;
    Arena *scratch = arena_new(search->arena, "verdict");
    const Verdict *verdict = judge_range(scratch, search->input.workspace, search->queue.start,
                                         entry->landing.id, &(Error){.arena = scratch});
    bool accepted = verdict && verdict->accepted;
    arena_free(scratch);
    return accepted;
}

/* The commit by which to name a state: that of the ref which moved on from it, or else of the queue's
 * branch or newest tag. */
static const char *commit_at(const BarrierSearch *search, int position) {
    if (position < 0 && change_after(search, position)->replaced.id)
        return change_after(search, position)->replaced.id;
    Map values = values_at(search, search->arena, position);
    const MirroredRef *newest = NULL;
    vec_each_ref (ref, &search->input.state->refs)
        if (is_in_queue(search, ref->tip.ref) &&
            (map_has(&values, ref->tip.ref) ? map_get(&values, ref->tip.ref) : ref->shown.id) &&
            (!newest || ref->shown.push > newest->shown.push))
            newest = ref;
    return newest ? str_or(map_get(&values, newest->tip.ref), newest->shown.id) : NULL;
}

/* The probe sees only whether a cluster has caught up with this queue's ref, so it cannot vouch for a
 * protection that came by another. Each state is asked about before the next is planned, which may free it.
 */
static bool is_outdated(void *context, int at, const TimelineHazard *hazard) {
    BarrierSearch *search = context;
    Arena *scratch = arena_new(search->arena, "barrier plan");
    TimelinePositions running = timeline_running(&search->timeline);
    bool outdated = true;
    vec_each (from, &running) {
        if (!outdated || timeline_jump(&search->timeline, from, at).len == 0)
            continue;
        const Plan *plan = is_in_queue(search, change_after(search, from)->replaced.name)
                               ? plan_jump(search, scratch, from, at)
                               : NULL;
        Changes lost = plan ? guarded_losses(search, scratch, plan, &hazard->at_risk) : (Changes){0};
        outdated = plan && search->input.probe(search->input.context, search->newest->tip.ref,
                                               commit_at(search, 0), &lost);
    }
    arena_free(scratch);
    search->seen_protected = outdated ? at : search->seen_protected;
    return outdated;
}

static const Fleet *fleet_of_tip(void *context) {
    BarrierSearch *search = context;
    const Landing *tip = &search->newest->tip;
    const Plan *plan =
        judge_plan(search->arena, search->input.workspace, tip->ref, tip->id, tip->id, &search->err);
    return plan ? plan->after : NULL;
}

/* A push to another ref was judged with all of this queue before it, and may take effect only with it. */
static bool read_accepted_elsewhere(BarrierSearch *search) {
    Millis since = entry_at(search, 1)->landing.steady_at;
    Landings pushes;
    if (!history_deployments(search->arena, search->input.workspace, since, 1, &pushes, &search->err))
        return false;
    vec_each_ref (push, &pushes)
        if (push->steady_at > since && !is_in_queue(search, push->ref))
            vec_push(search->arena, &search->timeline.accepted_elsewhere, push->losses);
    return true;
}

/* It opens the repository's fleets and tenants, so it is left until a push may rely on a protection. */
static bool read_past(BarrierSearch *search) {
    Timeline *timeline = &search->timeline;
    if (search->has_past)
        return true;
    search->has_past = true;
    if (!shown_read(search->arena, search->input.workspace, search->input.state,
                    timeline->now - timeline->settle, fleet_of_tip, search, &search->shown, &search->err) ||
        !read_accepted_elsewhere(search))
        return false;
    vec_each_ref (change, &search->shown.changes)
        vec_push(search->arena, &timeline->past, (PastChange){change->time, change->only_edits});
    vec_each (ref, &search->shown.behind)
        if (!is_in_queue(search, ref))
            search->waits_for = ref;
    timeline->first_was_judged_from_now = search->queue.follows_start && !search->waits_for;
    return true;
}

/* A mirror that has never held a ref has no queue: custody cannot know what clusters read elsewhere. */
static BarrierSearch *search_new(Arena *arena, const BarrierInput *input) {
    Workspace *workspace = input->workspace;
    const char *mirror = input->state->config->name;
    BarrierSearch *search = NEW(arena, BarrierSearch);
    *search = (BarrierSearch){.arena = arena, .input = *input, .err = error_in(arena)};
    search->newest = &input->refs.items[0];
    vec_each_ref (ref, &input->refs)
        if (ref->tip.push > search->newest->tip.push)
            search->newest = ref;
    search->is_tags = ref_is_tag(search->newest->tip.ref);
    if (input->presume || steps_show_any(workspace->ledger, mirror))
        search->queue = search->is_tags
                            ? queue_of_tags(arena, workspace, input->state, &input->refs)
                            : queue_of_branch(arena, workspace, mirror, search->newest, input->presume);
    search->timeline = (Timeline){.arena = arena,
                                  .now = clock_now(),
                                  .settle = workspace->config->policy.settle,
                                  .context = search,
                                  .losses = losses_of_jump,
                                  .may_stop = may_stop,
                                  .is_outdated = input->probe ? is_outdated : NULL};
    vec_each_ref (entry, &search->queue.entries)
        vec_push(arena, &search->timeline.queue, entry->push);
    return search;
}

static bool may_hold(const BarrierSearch *search, int to) {
    return search->newest->tip.enforcement == REF_ENFORCED &&
           config_may_hold(search->input.workspace->config, NULL) &&
           !timeline_stands_alone(&search->timeline, to) && !entry_at(search, to)->push.released;
}

static Strings risk_phrases(const BarrierSearch *search, const TimelineHazard *hazard) {
    Strings phrases = {0};
    vec_each (entry, &hazard->at_risk)
        vec_push(search->arena, &phrases,
                 str_or(entry.value,
                        "custody cannot tell what would be deleted, as git no longer has that commit"));
    return phrases;
}

static const char *first_risks(Arena *arena, const Strings *phrases) {
    Strings named = {.items = phrases->items, .len = phrases->len < RISKS_NAMED ? phrases->len : RISKS_NAMED};
    const char *text = str_join(arena, &named, "; ");
    size_t more = phrases->len - named.len;
    return more == 0 ? text : str_format(arena, "%s; and %zu more", text, more);
}

/* "refs/heads/main of fleet.git" for another repository's. */
static const char *ref_title(Arena *arena, const char *ref) {
    const char *colon = ref_is_of_other(ref) ? strrchr(ref, ':') : NULL;
    return colon ? str_format(arena, "%s of %s", colon + 1, path_base(str_copy_n(arena, ref, colon - ref)))
                 : ref;
}

static void explain_hold(const BarrierSearch *search, const TimelineStop *stop, Barrier *barrier) {
    Arena *arena = search->arena;
    const TimelineHazard *hazard = &stop->hazard;
    const Timeline *timeline = &search->timeline;
    Strings risks = risk_phrases(search, hazard);
    barrier->held = &entry_at(search, stop->held)->landing;
    barrier->reason =
        str_format(arena, "a cluster may still be running %s; if it skipped from there to %s, %s",
                   short_id(arena, commit_at(search, hazard->from)), short_id(arena, barrier->held->id),
                   first_risks(arena, &risks));
    barrier->advice = "wait for the protection to settle, or revert; " RELEASE_ADVICE;
    if (hazard->from < 0) {
        barrier->until = hazard->until;
    } else if (stop->send) {
        barrier->until = timeline->now + timeline->settle;
    } else if (map_has(&hazard->at_risk, TIMELINE_UNKNOWN)) {
        barrier->advice =
            "compare the mirror's commit with this one in a clone, by `custody check`; " RELEASE_ADVICE;
    } else if (search->waits_for) {
        /* Nothing wakes this daemon when another repository's mirror catches up. */
        Millis poll = search->input.workspace->config->daemon->poll;
        barrier->until = timeline->now + (timeline->settle > poll ? timeline->settle : poll);
        barrier->advice =
            str_format(arena, "wait for %s to reach its mirror and settle, or revert; " RELEASE_ADVICE,
                       ref_title(arena, search->waits_for));
    } else {
        barrier->advice = "the protection cannot go out without the change that relies on it: "
                          "revert that change and push it again later; " RELEASE_ADVICE;
    }
}

static const char *late_reason(Arena *arena, const QueueEntry *entry) {
    const char *id = short_id(arena, entry->landing.id);
    return entry->late.judged_at
               ? str_format(arena, "a chart was late, and with it %s has %s", id, entry->late.error)
               : str_format(arena, "a chart was late, so %s has yet to be judged again", id);
}

/* Ends the timeline's queue at the last stop that no late verdict stands before, and returns that. */
static int cut_at_late_push(BarrierSearch *search) {
    int end = (int)search->queue.entries.len;
    if (!late_obstacle(search, end))
        return end;
    while (end > 0 && (!entry_at(search, end)->push.is_stop || late_obstacle(search, end)))
        end--;
    search->timeline.queue.len = (size_t)end;
    return end;
}

static void explain_late_hold(const BarrierSearch *search, const QueueEntry *entry, Barrier *barrier) {
    barrier->held = &entry->landing;
    barrier->reason = late_reason(search->arena, entry);
    barrier->advice = entry->late.judged_at ? LATE_ADVICE "; " RELEASE_ADVICE
                                            : "wait for custody-mirrord to do that; " RELEASE_ADVICE;
}

/* Each ref goes to its last stop up to the position. One that the queue lacks goes to its tip. */
static void add_sends(const BarrierSearch *search, Barrier *barrier) {
    Arena *arena = search->arena;
    const MirrorConfig *mirror = search->input.state->config;
    Map last_stops = {0}; /* by each ref of the queue; NULL if it stays */
    vec_each_ref (entry, &search->queue.entries)
        if (entry->push.is_stop) {
            bool goes = entry - search->queue.entries.items < search->send;
            map_put(arena, &last_stops, entry->landing.ref,
                    goes ? entry : map_get(&last_stops, entry->landing.ref));
        }
    bool only_edits = true;
    for (int at = 1; at <= search->send; at++) {
        const QueueEntry *entry = entry_at(search, at);
        only_edits = only_edits && effect_only_edits(entry->push.effect);
        if (map_get(&last_stops, entry->landing.ref) != entry)
            continue;
        MirrorStep step = step_for(arena, mirror, &entry->landing, STEP_SENDING, NULL);
        step.only_edits = only_edits;
        vec_push(arena, &barrier->sends, step);
        only_edits = true;
    }
    vec_each_ref (ref, &search->input.refs)
        if (!map_has(&last_stops, ref->tip.ref)) {
            MirrorStep step = step_for(arena, mirror, &ref->tip, STEP_SENDING, NULL);
            step.only_edits = true;
            vec_push(arena, &barrier->sends, step);
        }
}

static bool has_succeeded(BarrierSearch *search, Error *err) {
    if (!search->err.message)
        return ledger_ok(search->input.workspace->ledger, err);
    error_copy(err, &search->err);
    return false;
}

bool barrier_find(Arena *arena, const BarrierInput *input, Barrier *barrier, Error *err) {
    BarrierSearch *search = search_new(arena, input);
    TimelineStop stop = {.send = cut_at_late_push(search)};
    const QueueEntry *late = late_obstacle(search, (int)search->queue.entries.len);
    if (may_hold(search, stop.send) && read_past(search))
        stop = timeline_find_stop(&search->timeline);
    if (!has_succeeded(search, err))
        return false;
    search->send = stop.send;
    *barrier = (Barrier){.newest = stop.send ? &entry_at(search, stop.send)->landing : NULL,
                         .stands_alone = timeline_stands_alone(&search->timeline, stop.send),
                         .seen_protected = stop.send && stop.send == search->seen_protected,
                         .search = search};
    add_sends(search, barrier);
    if (stop.held)
        explain_hold(search, &stop, barrier);
    else if (late)
        explain_late_hold(search, late, barrier);
    return true;
}

Strings barrier_risks(Arena *arena, const BarrierInput *input, const Landing *landing) {
    BarrierSearch *search = search_new(arena, input);
    int at = (int)search->queue.entries.len;
    while (at > 0 && (entry_at(search, at)->landing.push != landing->push ||
                      !str_eq(entry_at(search, at)->landing.id, landing->id)))
        at--;
    TimelineHazard hazard = {0};
    if (may_hold(search, at) && read_past(search))
        hazard = timeline_hazard(&search->timeline, at);
    Error err = error_in(arena);
    Strings risks = risk_phrases(search, &hazard);
    if (late_obstacle(search, at))
        vec_push(arena, &risks, late_reason(arena, late_obstacle(search, at)));
    if (has_succeeded(search, &err))
        return risks;
    Strings unknown = {0};
    vec_push(arena, &unknown, str_format(arena, "unknown: %s", error_format(&err)));
    return unknown;
}

static bool was_released(const BarrierSearch *search, const ShownChange *change) {
    return change->push && !ref_is_of_other(change->replaced.name) &&
           release_was_given(search->input.workspace->ledger, change->replaced.name, change->id,
                             change->push);
}

bool barrier_each_plan(const Barrier *barrier, bool (*visit)(void *context, const Plan *plan, Error *err),
                       void *context, Error *err) {
    BarrierSearch *search = barrier->search;
    if (barrier->stands_alone || !read_past(search))
        return has_succeeded(search, err);
    int oldest = 0;
    while ((size_t)-oldest < search->shown.changes.len &&
           !was_released(search, change_after(search, oldest - 1)))
        oldest--;
    TimelinePositions running = timeline_running(&search->timeline);
    bool ok = true;
    vec_each (from, &running) {
        Arena *scratch = arena_new(search->arena, "barrier plan");
        const Plan *plan = ok && from >= oldest ? plan_jump(search, scratch, from, search->send) : NULL;
        ok = ok && (!plan || visit(context, plan, err));
        arena_free(scratch);
    }
    return ok && has_succeeded(search, err);
}
