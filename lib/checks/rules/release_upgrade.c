/* build, never-applied, stateful-delete, unsafe-move and unsettled, for what only a Helm release can get
 * wrong. */
#include "base/path.h"
#include "checks/releases.h"
#include "checks/wording.h"
#include "reconcilers/helm/moves.h"
#include "reconcilers/helm/values.h"

static Finding finding_for_release(Rule rule, Severity severity, const Owner *release, const char *key) {
    Finding finding = finding_for_object(rule, severity, release, release->definition);
    finding.key = key;
    return finding;
}

static void inspect_owner(Inspection *inspection, const Owner *owner) {
    vec_each_ref (remark, &owner->inventory->remarks) {
        if (remark->kind != REMARK_NO_SUCH_CHART)
            continue;
        Finding finding = finding_for_release(RULE_BUILD, SEVERITY_ERROR, owner, remark->subject);
        finding.at = remark->at;
        finding.message = remark->message;
        finding.why = str_format(inspection->arena, "%s could not get it, and would leave %s as it is.",
                                 owner->reconciler->tool, owner->name);
        finding.fix = "correct the name or the version, or publish the chart first";
        finding.group = "name a chart that does not exist";
        report_finding(inspection, finding);
    }
}

/* Where the chart is unseen, its values are all there is to go by. Helm reads the annotation that keeps a
 * claim from the live object, so only the old values can give it. */
static void guess_dropped_claims(Inspection *inspection, OwnerPair pair, const Object *old, const Object *new,
                                 const Owner *holder) {
    Arena *arena = inspection->arena;
    HelmClaims before = helm_claims(arena, helm_values_of(arena, old, pair.before), false);
    if (before.len == 0 || !holds_state(inspection, holder, old->id))
        return;
    HelmClaims after = helm_claims(arena, helm_values_of(arena, new, pair.after), true);
    Map kept = {0};
    vec_each (claim, &after)
        map_put(arena, &kept, claim.path, NULL);
    Finding finding = finding_for_object(RULE_STATEFUL_DELETE, SEVERITY_WARNING, holder, new);
    vec_each (claim, &before)
        if (!map_has(&kept, claim.path))
            vec_push(arena, &finding.details,
                     str_format(arena, "values.%s (was %s)", claim.path, location_format(arena, claim.at)));
    if (finding.details.len == 0)
        return;
    finding.key = "values";
    finding.message = str_format(arena, "%s may lose a claim", identity_format(arena, new->id));
    finding.why = "Its values used to ask for a volume claim, and no longer do. If the chart made one, the "
                  "upgrade deletes it.";
    finding.fix = "to keep the claim, have the chart put this annotation on it in an earlier push:";
    vec_push(arena, &finding.fix_lines, helm_reconciler.protection);
    finding.group = "may lose a claim that their values asked for";
    report_finding(inspection, finding);
}

static bool needs_guess(Inspection *inspection, OwnerPair pair) {
    if (pair.after->inventory->state == INVENTORY_FAILED)
        return false;
    return pair.after->inventory->state == INVENTORY_FOREIGN ||
           (pair.before->inventory->state != INVENTORY_FAILED && !shows_all_state(inspection, pair.before) &&
            guessed_claims(inspection->arena, pair.before, pair.before->definition).len);
}

static const Object *newly_kept_state(Inspection *inspection, OwnerPair pair) {
    vec_each (object, &pair.after->inventory->objects) {
        const Object *live =
            object->marks & MARK_NO_CASCADE ? inventory_find(pair.before->inventory, object->id) : NULL;
        if (live && object->marks & ~live->marks & MARK_PROTECTED &&
            holds_state(inspection, pair.after, object->id))
            return object;
    }
    return NULL;
}

static const char *edited_file(const Plan *plan, const Owner *release) {
    vec_each (file, &plan->files)
        vec_each_ref (read, &release->inventory->reads->all)
            if (read_is_of_file(read) && str_eq(read->origin, file.path) && file.before)
                return file.path;
    return NULL;
}

static bool changes_objects(const Plan *plan, OwnerPair pair) {
    vec_each_ref (change, &plan->changes)
        if (change->from == pair.before || change->to == pair.after)
            return true;
    return false;
}

static const char *edited_chart_file(const Plan *plan, OwnerPair pair) {
    const char *path = edited_file(plan, pair.after);
    vec_each (file, &plan->files)
        if (!path && (!file.before || !file.after) && path_within(pair.after->path, file.path))
            path = file.path;
    return path;
}

/* Flux builds a chart in git again only when its version or its HelmChart's spec changes. */
static void judge_version(Inspection *inspection, OwnerPair pair) {
    Arena *arena = inspection->arena;
    const Plan *plan = inspection->input->plan;
    const Remark *old = release_chart(pair.before->inventory), *new = release_chart(pair.after->inventory);
    const HelmSpec *spec = helm_spec(pair.after);
    if (!old || !new || !spec->chart.files || !spec->template || !str_eq(old->message, new->message) ||
        !str_eq(old->subject, new->subject) ||
        !node_equal(helm_spec(pair.before)->template, spec->template) ||
        str_eq(node_str(spec->template, "reconcileStrategy"), "Revision") || !changes_objects(plan, pair))
        return;
    const char *file = edited_chart_file(plan, pair);
    if (!file)
        return;
    const Object *kept = newly_kept_state(inspection, pair);
    Finding finding = {.rule = RULE_NEVER_APPLIED,
                       .severity = kept ? SEVERITY_ERROR : SEVERITY_WARNING,
                       .key = "chart version",
                       .cluster = pair.after->target,
                       .owner = pair.after->name,
                       .at = {file, 0}};
    finding.message = str_format(
        arena, "the chart %s is edited, but its version stays %s, so Flux will not release the edit",
        new->subject, new->message);
    finding.why = "Flux builds a chart in git again only when its version changes. The edit waits until "
                  "then, and is judged as if it took effect today.";
    if (kept)
        finding.why = str_format(
            arena,
            "%s %s would seem to be protected by its annotation, and a later push could delete it unnoticed.",
            finding.why, identity_format(arena, kept->id));
    finding.fix = str_format(arena, "raise the version in %s, or set this in chart.spec:", new->at.file);
    vec_push(arena, &finding.fix_lines, "reconcileStrategy: Revision");
    finding.group = "are edits of charts whose versions stay";
    report_finding(inspection, finding);
}

/* Barriers wait for policy.settle, and a release may wait for its interval. */
static void judge_late_protection(Inspection *inspection, OwnerPair pair) {
    Arena *arena = inspection->arena;
    const Object *release = pair.after->definition;
    const Object *input = helm_unwatched_input(pair.before, pair.after);
    const Object *kept = input ? newly_kept_state(inspection, pair) : NULL;
    if (!kept)
        return;
    Finding finding = finding_for_object(RULE_UNSETTLED, SEVERITY_WARNING, pair.after, kept);
    finding.message = str_format(arena, "%s is not protected until %s next runs, within %s",
                                 identity_format(arena, kept->id), pair.after->name,
                                 node_str(object_manifest(release), "spec.interval"));
    finding.why = str_format(
        arena,
        "A change of %s starts no upgrade. Until then, a push that relies on the protection is refused.",
        identity_format(arena, input->id));
    finding.fix = str_format(arena, "wait that long, or put this label on the %s:", input->id.kind);
    vec_push(arena, &finding.fix_lines, "reconcile.fluxcd.io/watch: Enabled");
    report_finding(inspection, finding);
}

static void judge_adoption(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    const Owner *to = change->to;
    if (change->after->marks & MARK_UNTRACKED || helm_is_same_release(arena, change->from, to) ||
        helm_reconciler.on_arrival(to, change->after) != ARRIVAL_REFUSES)
        return;
    Finding finding = finding_for_change(RULE_UNSAFE_MOVE, SEVERITY_WARNING, change);
    finding.message = str_format(arena, "%s stays, but %s would refuse to take it over",
                                 identity_format(arena, change->id), to->name);
    finding.why = str_format(arena, "With disableTakeOwnership, the %s fails while the object exists.",
                             fleet_owner(inspection->input->plan->before, to) ? "upgrade" : "install");
    finding.fix = "take disableTakeOwnership out of the release's spec";
    report_finding(inspection, finding);
}

static bool is_reinstalled(const Plan *plan, const Owner *release) {
    const Change *change = plan_find(plan, owner_controller_cluster(release), release->definition->id);
    return change && change->reinstall;
}

static void judge(Inspection *inspection) {
    const Plan *plan = inspection->input->plan;
    vec_each (pair, &plan->owners) {
        if (!pair.before || !pair.after || pair.after->reconciler != &helm_reconciler ||
            is_reinstalled(plan, pair.after))
            continue;
        judge_version(inspection, pair);
        judge_late_protection(inspection, pair);
        if (needs_guess(inspection, pair))
            guess_dropped_claims(inspection, pair, pair.before->definition, pair.after->definition,
                                 pair.after->parent);
    }
    vec_each_ref (change, &plan->changes) {
        if (change->kind == CHANGE_MOVED && change->outcome == OUTCOME_KEPT &&
            change->to->reconciler == &helm_reconciler)
            judge_adoption(inspection, change);
        /* One that kpt applies is no owner. */
        if (change->before && change->after && is_helm_release(change->id) && !change->reinstall &&
            !cluster_find_owner(change->to->cluster, change->after->key))
            guess_dropped_claims(inspection, (OwnerPair){0}, change->before, change->after, change->to);
    }
}

const Check release_upgrade_check = {.judge = judge, .inspect_owner = inspect_owner};
