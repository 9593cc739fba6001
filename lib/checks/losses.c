#include "checks/losses.h"

#include "checks/operators.h"
#include "checks/releases.h"
#include "reconcilers/helm/release.h"

static void list_helm_claims(Arena *arena, Finding *finding, const Change *change, const Object *release) {
    HelmClaims claims = guessed_claims(arena, change->from, release);
    vec_each (claim, &claims)
        vec_push(arena, &finding->details,
                 str_format(arena, "with it: the claim that values.%s asks for (%s)", claim.path,
                            location_format(arena, claim.at)));
}

/* Why a loss is graver, or less grave, than the objects that git shows in it suggest. */
static void add_guesses(Arena *arena, Finding *finding, const Change *change, const Harm *harm) {
    const Object *worst = harm->worst;
    HelmClaims claims = claims_lost_unseen(arena, change->from, worst);
    vec_each (claim, &claims)
        vec_push(arena, &finding->details,
                 str_format(arena, "with it: the claim that values.%s asks for", claim.path));
    const char *chart = stateful_operator(arena, change->from, worst);
    if (chart)
        finding->why =
            str_format(arena, "%s The chart %s runs storage or databases, whose data may go with it.",
                       finding->why, chart);
    if (harm->project)
        finding->why = str_format(arena,
                                  "%s But %s does not admit the Application's old namespace, so Argo CD "
                                  "probably deletes nothing.",
                                  finding->why, identity_format(arena, harm->project->id));
}

static const char *deletion_headline(Arena *arena, const Change *change, const Harm *harm) {
    const char *name = identity_format(arena, change->id), *verb = would_or_may(change);
    if (harm->worst != change->before)
        return str_format(arena, "%s %s be %s, and with it %s", name, verb,
                          is_helm_release(change->id) ? "uninstalled" : "deleted",
                          identity_format(arena, harm->worst->id));
    if (change->renamed_to)
        return str_format(arena, "%s %s be deleted, not renamed", name, verb);
    if (change->kind == CHANGE_UPDATED)
        return str_format(arena, "%s %s be deleted and made anew", name, verb);
    if (reconciler_of_owner(change->id) && !is_helm_release(change->id))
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

static bool holds_only_in_charts(const Harm *harm) {
    vec_each (deleted, &harm->stateful)
        if (deleted.owner->reconciler != &helm_reconciler)
            return false;
    return true;
}

/* False unless what matters is lost with an owner whose reconciler has advice for that. */
static bool suggest_sparing(Arena *arena, Finding *finding, const Change *change, const Harm *harm,
                            const char *step) {
    const Reconciler *of_owner = reconciler_of_owner(change->id);
    if (!of_owner || !of_owner->spare_objects || (!harm->stateful.len && !change->unseen_owners.len))
        return false;
    Advice advice = of_owner->spare_objects(arena, change, step);
    finding->fix = str_format(arena, "to keep its objects, %s", advice.text);
    finding->fix_lines = advice.lines;
    return true;
}

static void suggest_keeping(Arena *arena, Finding *finding, const Plan *plan, const Change *change,
                            const Harm *harm) {
    bool is_guess = is_helm_release(change->id) && harm->stateful.len == 0;
    const Reconciler *of_owner = is_guess ? NULL : reconciler_of_owner(change->id);
    if (change->renamed_to && is_helm_release(change->id)) {
        suggest_adopting_release(arena, finding, change->before);
        return;
    }
    if (suggest_sparing(arena, finding, change, harm,
                        change->kind == CHANGE_UPDATED ? "change"
                        : change->renamed_to           ? "rename"
                                                       : "removal"))
        return;
    if (change->kind == CHANGE_UPDATED) {
        suggest_protection(arena, finding, plan, change, "change");
        return;
    }
    if (harm->stateful.len && of_owner && change->kind == CHANGE_REMOVED && holds_only_in_charts(harm)) {
        finding->fix = "have the chart put this annotation on each stateful object first, let Flux upgrade "
                       "the release, then push the removal:";
        vec_push(arena, &finding->fix_lines, helm_reconciler.protection);
    } else if (of_owner && (harm->stateful.len || !of_owner->no_prune)) {
        finding->fix = str_format(
            arena, "push this annotation on each %sobject first, let %s apply it, then push the removal:",
            harm->stateful.len ? "stateful " : "", of_owner->tool);
        vec_push(arena, &finding->fix_lines, of_owner->protection);
    } else if (of_owner) {
        finding->fix = str_format(
            arena, "push this in its spec first, let %s apply it, then push the removal:", of_owner->tool);
        vec_push(arena, &finding->fix_lines, of_owner->no_prune);
        vec_push(arena, &finding->fix_lines, of_owner->no_cascade);
    } else {
        suggest_protection(arena, finding, plan, change, change->renamed_to ? "rename" : "removal");
    }
    finding->fix = str_format(arena, "to keep %s, %s", of_owner ? "them" : "it", finding->fix);
}

Finding finding_for_deletion(Inspection *inspection, const Plan *plan, const Change *change) {
    Arena *arena = inspection->arena;
    Harm harm = harm_of_loss(inspection, plan, change);
    if (harm.severity == SEVERITY_OFF)
        return (Finding){0};
    Finding finding = finding_for_change(RULE_STATEFUL_DELETE, harm.severity, change);
    finding.message = deletion_headline(arena, change, &harm);
    finding.why = explain_loss(arena, change);
    finding.details = list_also_deleted(arena, change, &harm);
    if (is_helm_release(harm.worst->id))
        list_helm_claims(arena, &finding, change, harm.worst);
    const Change *worst = plan_find(plan, change->cluster, harm.worst->id);
    if (harm.worst != change->before && worst && worst->renamed_to)
        finding.why =
            str_format(arena, "%s To %s, %s is another object, which starts empty.", finding.why,
                       worst->from->reconciler->tool, identity_format(arena, worst->renamed_to->id));
    add_guesses(arena, &finding, change, &harm);
    finding.group = str_format(arena, "%s be deleted from %s", would_or_may(change), change->from->name);
    suggest_keeping(arena, &finding, plan, change, &harm);
    return finding;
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

static Severity harm_of_reinstall(Inspection *inspection, const Change *change, const Harm *harm) {
    if (harm->stateful.len && !change->reinstall->inferred)
        return SEVERITY_ERROR;
    if (!holds_state(inspection, change->from, change->id))
        return SEVERITY_OFF;
    if (harm->severity == SEVERITY_OFF && !survives_deletion(change->before))
        return SEVERITY_WARNING;
    bool unsure = change->reinstall->inferred && harm->stateful.len == 0 &&
                  guessed_claims(inspection->arena, change->from, change->before).len == 0 &&
                  !stateful_operator(inspection->arena, change->from, change->before);
    return unsure ? SEVERITY_WARNING : SEVERITY_ERROR;
}

Finding finding_for_reinstall(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    const Reinstall *reinstall = change->reinstall;
    Harm harm = harm_of_loss(inspection, inspection->input->plan, change);
    Finding finding =
        finding_for_change(RULE_STATEFUL_DELETE, harm_of_reinstall(inspection, change, &harm), change);
    if (finding.severity == SEVERITY_OFF)
        return (Finding){0};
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
    finding.details = list_also_deleted(arena, change, &harm);
    list_helm_claims(arena, &finding, change, change->before);
    suggest_staying(arena, &finding, reinstall);
    return finding;
}

static const char *move_headline(Arena *arena, const Change *change, const Harm *harm) {
    const char *name = identity_format(arena, change->id);
    if (harm->worst != change->before)
        return str_format(arena, "%s %s be deleted and made anew, and with it %s", name, would_or_may(change),
                          identity_format(arena, harm->worst->id));
    const char *sequel = is_helm_release(change->id) ? "and installed anew" : "and made anew";
    if (identity_is(change->id, "", "PersistentVolumeClaim"))
        sequel = "and made anew, empty";
    if (change->reason == REASON_NEW_SUSPENDED || change->reason == REASON_MARK_NOT_LIVE)
        sequel = "and not made anew";
    return str_format(arena, "%s %s be deleted %s", name, would_or_may(change), sequel);
}

Finding finding_for_move(Inspection *inspection, const Plan *plan, const Change *change) {
    Arena *arena = inspection->arena;
    Harm harm = harm_of_loss(inspection, plan, change);
    Severity severity = harm.severity == SEVERITY_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING;
    Finding finding = finding_for_change(RULE_UNSAFE_MOVE, severity, change);
    finding.message = move_headline(arena, change, &harm);
    finding.why = explain_loss(arena, change);
    finding.details = list_also_deleted(arena, change, &harm);
    add_guesses(arena, &finding, change, &harm);
    finding.group = str_format(arena, "moved from %s to %s %s be deleted", change->from->name,
                               change->to->name, would_or_may(change));
    if (!suggest_sparing(arena, &finding, change, &harm, "move"))
        suggest_protection(arena, &finding, plan, change, "move");
    return finding;
}
