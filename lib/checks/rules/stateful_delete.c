/* stateful-delete: state is or may be deleted, other than by a move. */
#include "checks/wording.h"
#include "reconcilers/helm/release.h"

static void list_helm_claims(Arena *arena, Finding *finding, const Object *release) {
    HelmClaims claims = helm_claims(arena, release);
    vec_each (claim, &claims)
        vec_push(arena, &finding->details,
                 str_format(arena, "with it: the claim that values.%s asks for (%s)", claim.path,
                            location_format(arena, claim.at)));
}

static const char *headline(Arena *arena, const Change *change, const Harm *harm) {
    const char *name = identity_format(arena, change->id), *verb = would_or_may(change);
    if (harm->worst != change->before)
        return str_format(arena, "%s %s be deleted, and with it %s", name, verb,
                          identity_format(arena, harm->worst->id));
    if (change->renamed_to)
        return str_format(arena, "%s %s be deleted, not renamed", name, verb);
    if (change->kind == CHANGE_UPDATED)
        return str_format(arena, "%s %s be deleted and made anew", name, verb);
    if (identity_is(change->id, GROUP_FLUX_KUSTOMIZE, "Kustomization"))
        return str_format(arena, "%s %s be deleted, with objects that git does not show", name, verb);
    return str_format(arena, "%s %s be %s", name, verb,
                      is_helm_release(change->id) ? "uninstalled" : "deleted");
}

static void suggest_adopting_release(Arena *arena, Finding *finding, const Object *release) {
    finding->fix =
        "push `suspend: true` in its spec first and let Flux apply it; then push the rename with these "
        "fields in its place, so that the new object takes the release over:";
    HelmTarget target = helm_target(arena, release);
    vec_push(arena, &finding->fix_lines, str_format(arena, "releaseName: %s", target.name));
    vec_push(arena, &finding->fix_lines, str_format(arena, "targetNamespace: %s", target.namespace));
    vec_push(arena, &finding->fix_lines, str_format(arena, "storageNamespace: %s", target.storage_namespace));
}

static void suggest_keeping(Inspection *inspection, Finding *finding, const Change *change,
                            const Harm *harm) {
    Arena *arena = inspection->arena;
    bool is_owner = identity_is(change->id, GROUP_FLUX_KUSTOMIZE, "Kustomization");
    if (change->renamed_to && is_helm_release(change->id)) {
        suggest_adopting_release(arena, finding, change->before);
        return;
    }
    if (change->kind == CHANGE_UPDATED) {
        suggest_protection(inspection, finding, change, "change");
        return;
    }
    if (is_owner && harm->stateful.len) {
        finding->fix =
            "push this annotation on each stateful object first, let Flux apply it, then push the removal:";
        vec_push(arena, &finding->fix_lines, PIN_ANNOTATION);
    } else if (is_owner) {
        finding->fix = "push this in its spec first, let Flux apply it, then push the removal:";
        vec_push(arena, &finding->fix_lines, "prune: false");
        vec_push(arena, &finding->fix_lines, "deletionPolicy: Orphan");
    } else {
        suggest_protection(inspection, finding, change, change->renamed_to ? "rename" : "removal");
    }
    finding->fix = str_format(arena, "to keep %s, %s", is_owner ? "them" : "it", finding->fix);
}

static void judge_loss(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    Harm harm = harm_of_loss(inspection, inspection->input->plan, change);
    if (harm.severity == SEVERITY_OFF)
        return;
    Finding finding = finding_for_change(RULE_STATEFUL_DELETE, harm.severity, change);
    finding.message = headline(arena, change, &harm);
    finding.why = explain_loss(arena, change);
    finding.details = list_also_deleted(arena, change, &harm);
    if (is_helm_release(harm.worst->id))
        list_helm_claims(arena, &finding, harm.worst);
    const Change *worst = plan_find(inspection->input->plan, change->cluster, harm.worst->id);
    if (harm.worst != change->before && worst && worst->renamed_to)
        finding.why = str_format(arena, "%s To Flux, %s is another object, which starts empty.", finding.why,
                                 identity_format(arena, worst->renamed_to->id));
    finding.group = str_format(arena, "%s be deleted from %s", would_or_may(change), change->from->name);
    suggest_keeping(inspection, &finding, change, &harm);
    report_finding(inspection, finding);
}

static void suggest_staying(Arena *arena, Finding *finding, const Reinstall *reinstall) {
    if (!reinstall->field) {
        finding->fix = "keep the chart's name; or, from Flux 2.9, have Helm upgrade across the two:";
        vec_push(arena, &finding->fix_lines, "upgrade: {chartNameChangeStrategy: InPlaceUpdate}");
        return;
    }
    finding->fix = "leave the release where it is, with this in the spec:";
    vec_push(arena, &finding->fix_lines, str_format(arena, "%s: %s", reinstall->field, reinstall->before));
}

static Severity harm_of_reinstall(Inspection *inspection, const Change *change) {
    if (!holds_state(inspection, change->id))
        return SEVERITY_OFF;
    bool unsure = change->reinstall->inferred && helm_claims(inspection->arena, change->before).len == 0;
    return unsure ? SEVERITY_WARNING : SEVERITY_ERROR;
}

static void judge_reinstall(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    const Reinstall *reinstall = change->reinstall;
    Finding finding = finding_for_change(RULE_STATEFUL_DELETE, harm_of_reinstall(inspection, change), change);
    if (finding.severity == SEVERITY_OFF)
        return;
    finding.key = "reinstall";
    finding.at = reinstall->at;
    finding.was = NULL;
    finding.message = str_format(arena, "%s %s be uninstalled and installed anew",
                                 identity_format(arena, change->id), reinstall->inferred ? "may" : "would");
    finding.why = str_format(
        arena,
        "Its %s changes from %s to %s%s. Flux does not upgrade across that: it uninstalls the release first.",
        reinstall->what, reinstall->before, reinstall->after,
        reinstall->inferred ? ", as far as git shows" : "");
    finding.group = str_format(arena, "would be installed anew for a change of %s", reinstall->what);
    list_helm_claims(arena, &finding, change->before);
    suggest_staying(arena, &finding, reinstall);
    report_finding(inspection, finding);
}

static void judge_dropped_claims(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    HelmClaims before = helm_claims(arena, change->before);
    if (before.len == 0 || !holds_state(inspection, change->id))
        return;
    HelmClaims after = helm_claims(arena, change->after);
    Map kept = {0};
    vec_each (claim, &after)
        map_put(arena, &kept, claim.path, NULL);
    Finding finding = finding_for_change(RULE_STATEFUL_DELETE, SEVERITY_WARNING, change);
    vec_each (claim, &before)
        if (!map_has(&kept, claim.path) && !helm_retains(change->after, claim.path))
            vec_push(arena, &finding.details,
                     str_format(arena, "values.%s (was %s)", claim.path, location_format(arena, claim.at)));
    if (finding.details.len == 0)
        return;
    finding.key = "values";
    finding.message = str_format(arena, "%s may lose a claim", identity_format(arena, change->id));
    finding.why =
        "Its values no longer ask for a claim that they did. If the chart made one, the upgrade deletes it.";
    finding.fix = "to keep the claim, have the chart put this annotation on it first:";
    vec_push(arena, &finding.fix_lines, "helm.sh/resource-policy: keep");
    finding.group = "may lose a claim that their values asked for";
    report_finding(inspection, finding);
}

static void judge_doubt(Inspection *inspection, Uncertainty doubt) {
    Arena *arena = inspection->arena;
    const Object *object = doubt.object ? doubt.object : doubt.owner->definition;
    if (doubt.object && !holds_state(inspection, object->id))
        return;
    const char *name = identity_format(arena, object->id), *owner = doubt.owner->name;
    Finding finding = finding_for_object(RULE_STATEFUL_DELETE, SEVERITY_WARNING, doubt.owner, object);
    finding.key = "doubt";
    finding.message = str_format(arena, "%s may be deleted: git cannot tell", name);
    finding.group = str_format(arena, "of %s may be deleted: git cannot tell", owner);
    if (doubt.kind == UNCERTAIN_HISTORY) {
        finding.message = str_format(arena, "%s may prune objects that history does not show", name);
        finding.why =
            "It was suspended or failing, and runs again with this push. It prunes whatever it last applied "
            "and no longer finds.";
        finding.fix =
            "compare what it holds (`flux tree kustomization`) with what `custody render` prints for it";
    } else if (doubt.kind == UNCERTAIN_HIDDEN) {
        finding.why =
            str_format(arena,
                       "It is gone from what git shows of %s. It survives only if another source, a "
                       "remote base or a variable yields it under the same name.",
                       owner);
        finding.fix = "to be sure, push this annotation on it first and let Flux apply it:";
        vec_push(arena, &finding.fix_lines, PIN_ANNOTATION);
    } else {
        finding.why =
            "It is marked against pruning, but another mark stops Flux from updating it. The first protects "
            "it only if the object was created with it.";
        finding.fix = "check that the live object has this annotation:";
        vec_push(arena, &finding.fix_lines, PIN_ANNOTATION);
    }
    report_finding(inspection, finding);
}

static void judge(Inspection *inspection) {
    const Plan *plan = inspection->input->plan;
    vec_each (change, &plan->changes) {
        if (change.kind != CHANGE_MOVED && outcome_loses(change.outcome) && !change.cause)
            judge_loss(inspection, &change);
        if (change.reinstall)
            judge_reinstall(inspection, &change);
        else if (change.before && change.after && is_helm_release(change.id))
            judge_dropped_claims(inspection, &change);
    }
    vec_each (doubt, &plan->uncertainties)
        judge_doubt(inspection, doubt);
}

const Check stateful_delete_check = {.judge = judge};
