/* unsettled: the push is safe from the live commit, but not from one that Flux may still run. */
#include "checks/wording.h"

typedef struct {
    Change change;
    const EarlierPlan *earlier;
} Exposure;

static bool is_owner(const Owner *owner, const Owner *other) {
    return str_eq(owner->name, other->name) && str_eq(owner->cluster->name, other->cluster->name);
}

static bool is_behind(const Plan *plan, const Stall *stall, const char *cluster, OwnedObject owned) {
    const Change *accepted = plan_find(plan, cluster, owned.object->id);
    return is_owner(owned.owner, stall->owner) &&
           !(stall->spec_only && accepted && accepted->before && (accepted->before->marks & MARK_PROTECTED));
}

/* A stall concerns only the objects of the owner that is behind. */
static bool concerns(const Plan *plan, const Stall *stall, const Change *change) {
    if (!stall->owner || is_behind(plan, stall, change->cluster, (OwnedObject){change->from, change->before}))
        return true;
    vec_each (deleted, &change->also_deleted)
        if (is_behind(plan, stall, change->cluster, deleted))
            return true;
    return false;
}

static bool is_stuck(const EarlierPlan *earlier) {
    return earlier->stall.owner && !earlier->stall.over;
}

static Millis settles_at(const EarlierPlan *earlier) {
    return is_stuck(earlier) ? INT64_MAX : earlier->replaced_at;
}

/* For each object, the commit that settles last. */
static Map find_exposures(Arena *arena, const CheckInput *input) {
    Map exposures = {0};
    for (size_t i = 0; i < input->earlier.len; i++) {
        const EarlierPlan *earlier = &input->earlier.items[i];
        vec_each (change, &earlier->lost) {
            const char *place = place_key(arena, change.cluster, change.before);
            const Exposure *known = map_get(&exposures, place);
            if (!change.cause && concerns(input->plan, &earlier->stall, &change) &&
                (!known || settles_at(known->earlier) < settles_at(earlier)))
                map_put(arena, &exposures, place,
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

/* Flux brings commits to all that runs below it, but for Argo CD, which fetches its own. */
static const char *tool_of(const Owner *owner) {
    return owner->reconciler->has_written_roots ? owner->reconciler->tool : "Flux";
}

static void blame_stall(Arena *arena, Finding *finding, const EarlierPlan *earlier, const char *tool,
                        const char *loss) {
    const Stall *stall = &earlier->stall;
    finding->message = str_format(arena, "%s may be deleted: %s cannot have applied its protection",
                                  identity_format(arena, *finding->object), tool);
    finding->why = str_format(arena, "%s has %s since %.12s, because %s. %s", stall->owner->name,
                              stall->spec_only ? "had no new spec" : "applied nothing", earlier->commit,
                              stall->cause, loss);
    finding->fix =
        str_format(arena, "get that running again first, let %s apply the protection, then push this", tool);
    finding->group = str_format(arena, "may be deleted: %s cannot have applied their protection", tool);
}

static void blame_haste(Inspection *inspection, Finding *finding, const Exposure *exposure,
                        const char *loss) {
    Arena *arena = inspection->arena;
    const EarlierPlan *earlier = exposure->earlier;
    const char *wait = time_to_settle(inspection, earlier), *tool = tool_of(exposure->change.from);
    finding->message = str_format(arena, "%s may be deleted: its protection is too new to be live",
                                  identity_format(arena, *finding->object));
    finding->group = "may be deleted: their protection is too new to be live";
    if (!owner_is_controller(exposure->change.from)) {
        finding->why = str_format(
            arena,
            "Git does not show whether `kpt live apply` has run since %.12s, which lacks the protection. %s",
            earlier->commit, loss);
        finding->fix = str_format(arena,
                                  "run `kpt live apply` on the commit that has the protection; then go ahead "
                                  "anyway, or push again in %s",
                                  wait);
        return;
    }
    finding->why =
        str_format(arena, "%s may still be running %.12s, and can skip from there to this commit. %s", tool,
                   earlier->commit, loss);
    if (earlier->stall.unprompted)
        finding->why = str_format(arena, "%s, and so may still have those of %.12s. %s", earlier->stall.cause,
                                  earlier->commit, loss);
    else if (earlier->stall.owner)
        finding->why = str_format(arena, "%s has only just become able to %s. %s", earlier->stall.owner->name,
                                  earlier->stall.spec_only ? "get a new spec" : "run", finding->why);
    finding->fix = str_format(arena, "wait %s for %s to apply the protection, then push again", wait, tool);
}

/* Whoever protected an object meant to keep it, so even a plain HelmRelease counts in full. */
static void report_exposure(Inspection *inspection, const Exposure *exposure) {
    Arena *arena = inspection->arena;
    const Change *change = &exposure->change;
    Harm harm = harm_of_loss(inspection, exposure->earlier->plan, change);
    bool grave = harm.severity == SEVERITY_ERROR || harm.stateful.len ||
                 holds_state(inspection, change->from, change->id);
    Finding finding = finding_for_change(RULE_UNSETTLED, grave ? SEVERITY_ERROR : SEVERITY_WARNING, change);
    finding.details = list_also_deleted(arena, change, &harm);
    const char *loss =
        outcome_loses(change->outcome) ? explain_loss(arena, change) : "Helm then uninstalls the release.";
    if (is_stuck(exposure->earlier))
        blame_stall(arena, &finding, exposure->earlier, tool_of(exposure->change.from), loss);
    else
        blame_haste(inspection, &finding, exposure, loss);
    report_finding(inspection, finding);
}

/* Behind a mirror the daemon holds the commit instead, and post-receive says so. A hold from the
 * commit that settles last outlasts the others. */
static bool is_held(const Inspection *inspection, const Exposure *exposure) {
    return !exposure->earlier->stall.owner &&
           map_has(&inspection->input->behind_mirror, exposure->change.from->cluster->name);
}

static void judge(Inspection *inspection) {
    Map exposures = find_exposures(inspection->arena, inspection->input);
    vec_each (entry, &exposures)
        if (!is_held(inspection, entry.value))
            report_exposure(inspection, entry.value);
}

const Check unsettled_check = {.judge = judge};
