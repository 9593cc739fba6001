/* orphan: an object leaves git but stays in the cluster, where nothing looks after it. */
#include "checks/wording.h"
#include "plan/renames.h"
#include "reconcilers/helm/release.h"

static void report_orphan(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    Finding finding = finding_for_change(RULE_ORPHAN, SEVERITY_WARNING, change);
    bool left_over = change->from->reconciler->keeps_leftovers &&
                     fleet_owner(inspection->fleet, change->from) && change->reason != REASON_RETARGETED;
    const char *state = left_over ? "not pruned" : "with no owner";
    finding.message =
        str_format(arena, "%s leaves %s but stays in the cluster, %s", identity_format(arena, change->id),
                   change->from->chart ? "its release" : "git", state);
    finding.why = str_format(arena, "%s.", explain_reason(arena, change));
    if (reconciler_of_owner(change->id) && !is_helm_release(change->id))
        finding.why = str_format(
            arena,
            "%s It goes on applying its path with the spec that it has, where custody no longer sees it.",
            finding.why);
    finding.fix = "list it under an owner again, or delete it by hand once it is no longer needed";
    finding.group = str_format(arena, "leave %s but stay in the cluster, %s", change->from->name, state);
    report_finding(inspection, finding);
}

static void report_retirement(Inspection *inspection, const Cluster *cluster) {
    const char *tool = cluster->roots.items[0]->reconciler->tool;
    report_finding(
        inspection,
        (Finding){
            .rule = RULE_ORPHAN,
            .severity = SEVERITY_WARNING,
            .key = cluster->name,
            .cluster = cluster->name,
            .at = cluster->evidence_at,
            .message = str_format(inspection->arena, "cluster %s leaves git, but what runs there stays",
                                  cluster->name),
            .why = str_format(inspection->arena,
                              "%s prunes nothing when its root is gone. custody keeps the cluster's history, "
                              "and does not check later pushes against it.",
                              tool),
            .fix = str_format(
                inspection->arena,
                "shut the cluster down or uninstall its %s; if the root has moved, bootstrap it again "
                "with the new path",
                tool),
        });
}

static bool uninstalls_flux(const Change *change) {
    return change->kind == CHANGE_REMOVED && outcome_loses(change->outcome) &&
           identity_is(change->id, GROUP_FLUX_OPERATOR, "FluxInstance");
}

static void report_uninstall(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    Finding finding = finding_for_change(RULE_ORPHAN, SEVERITY_WARNING, change);
    finding.message = str_format(arena, "%s %s be deleted, which uninstalls Flux",
                                 identity_format(arena, change->id), would_or_may(change));
    finding.why =
        "The Flux Operator removes Flux's controllers and its objects. What they applied stays in the "
        "cluster with no owner, and no later push can bring Flux back.";
    suggest_protection(arena, &finding, inspection->input->plan, change, "removal");
    finding.fix = str_format(arena, "to keep Flux, %s", finding.fix);
    report_finding(inspection, finding);
}

static void judge(Inspection *inspection) {
    vec_each (change, &inspection->input->plan->changes) {
        if (uninstalls_flux(&change))
            report_uninstall(inspection, &change);
        if (change.outcome != OUTCOME_ORPHANED || change.reason == REASON_UNMANAGED ||
            change.before->marks & MARK_UNTRACKED)
            continue;
        if (change.reason == REASON_RETIRED)
            report_retirement(inspection, change.from->cluster);
        else if (!change.cause && !is_rehash(inspection->arena, &change))
            report_orphan(inspection, &change);
    }
}

const Check orphan_check = {.judge = judge};
