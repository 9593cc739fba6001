/* unsettled: the push is safe from the live commit, but not from one that Flux may still run. */
#include "checks/wording.h"

typedef struct {
    Change change;
    const EarlierPlan *earlier;
} Exposure;

static const char *place_of(Arena *arena, const Change *change) {
    return str_format(arena, "%s\n%s", change->cluster, change->before->key);
}

/* What is lost on the way from `earlier` because of this push, and not of those in between. */
static Changes introduced_regressions(Arena *arena, const Plan *plan, const EarlierPlan *earlier) {
    Plan narrowed = {.changes = plan_regressions(arena, plan, earlier->plan)};
    return earlier->to_live ? plan_regressions(arena, earlier->to_live, &narrowed) : narrowed.changes;
}

static bool is_owner(const Owner *owner, const Owner *other) {
    return str_eq(owner->name, other->name) && str_eq(owner->cluster->name, other->cluster->name);
}

static bool is_behind(const Plan *plan, const Stall *stall, const char *cluster, Holding holding) {
    const Change *accepted = plan_find(plan, cluster, holding.object->id);
    return is_owner(holding.owner, stall->owner) && !(stall->spec_only && accepted && accepted->before &&
                                                      (accepted->before->marks & MARK_PRUNE_DISABLED));
}

/* A stall concerns only the objects of the owner that is behind. */
static bool concerns(const Plan *plan, const Stall *stall, const Change *change) {
    if (!stall->owner || is_behind(plan, stall, change->cluster, (Holding){change->from, change->before}))
        return true;
    vec_each (casualty, &change->casualties)
        if (is_behind(plan, stall, change->cluster, casualty))
            return true;
    return false;
}

static Millis settles_at(const EarlierPlan *earlier) {
    return earlier->stall.owner ? INT64_MAX : earlier->replaced_at;
}

/* For each object, the commit that settles last. */
static Map find_exposures(Arena *arena, const CheckInput *input) {
    Map exposures = {0};
    for (size_t i = 0; i < input->earlier.len; i++) {
        const EarlierPlan *earlier = &input->earlier.items[i];
        Changes regressions = introduced_regressions(arena, input->plan, earlier);
        vec_each (change, &regressions) {
            const Exposure *known = map_get(&exposures, place_of(arena, &change));
            if (!change.cause && concerns(input->plan, &earlier->stall, &change) &&
                (!known || settles_at(known->earlier) < settles_at(earlier)))
                map_put(arena, &exposures, place_of(arena, &change),
                        arena_copy(arena, &(Exposure){change, earlier}, sizeof(Exposure)));
        }
    }
    return exposures;
}

/* Rounded up to whole seconds. */
static const char *time_to_settle(Inspection *inspection, const EarlierPlan *earlier) {
    const CheckInput *input = inspection->input;
    Millis left = earlier->replaced_at + input->config->policy.settle - input->now;
    return duration_format(inspection->arena, SECONDS(left < SECONDS(1) ? 1 : (left + 999) / 1000));
}

static void blame_stall(Arena *arena, Finding *finding, const EarlierPlan *earlier, const char *loss) {
    const Stall *stall = &earlier->stall;
    finding->message = str_format(arena, "%s may be deleted: Flux cannot have applied its protection",
                                  identity_format(arena, *finding->object));
    finding->why = str_format(arena, "%s has %s since %.12s, because %s. %s", stall->owner->name,
                              stall->spec_only ? "had no new spec" : "applied nothing", earlier->commit,
                              stall->cause, loss);
    finding->fix = "get that running again first, let Flux apply the protection, then push this";
    finding->group = "may be deleted: Flux cannot have applied their protection";
}

/* Whoever protected an object meant to keep it, so even a plain HelmRelease counts in full. */
static void report_exposure(Inspection *inspection, const Exposure *exposure) {
    Arena *arena = inspection->arena;
    const Change *change = &exposure->change;
    bool lost = outcome_loses(change->outcome);
    Harm harm = harm_of_loss(inspection, exposure->earlier->plan, change);
    bool grave = harm.stateful.len || holds_state(inspection, change->id);
    Finding finding = finding_for_change(RULE_UNSETTLED, grave ? SEVERITY_ERROR : SEVERITY_WARNING, change);
    finding.message = str_format(arena, "%s may be deleted: its protection is too new to be live",
                                 identity_format(arena, change->id));
    const char *applier = change->from->kind == OWNER_KPT ? "kpt live" : "Flux";
    const char *loss = lost ? explain_loss(arena, change) : "Helm then uninstalls the release.";
    finding.why =
        str_format(arena, "%s may still be running %.12s, and can skip from there to this commit. %s",
                   applier, exposure->earlier->commit, loss);
    finding.details = list_casualties(arena, change, &harm);
    finding.fix = str_format(arena, "wait %s for %s to apply the protection, then push again",
                             time_to_settle(inspection, exposure->earlier), applier);
    finding.group = "may be deleted: their protection is too new to be live";
    if (exposure->earlier->stall.owner)
        blame_stall(arena, &finding, exposure->earlier, loss);
    report_finding(inspection, finding);
}

/* Behind a mirror the daemon holds the commit instead, and post-receive says so. */
static void judge(Inspection *inspection) {
    Map exposures = find_exposures(inspection->arena, inspection->input);
    vec_each (entry, &exposures) {
        const Exposure *exposure = entry.value;
        if (exposure->earlier->stall.owner || exposure->earlier->on_other_ref ||
            !mirror_in_front_of(inspection, exposure->change.from))
            report_exposure(inspection, exposure);
    }
}

const Check unsettled_check = {.judge = judge};
