/* orphan: an object leaves git but stays in the cluster, where nothing looks after it. */
#include "checks/wording.h"
#include "plan/renames.h"

static const char *why_it_stays(Arena *arena, const Change *change) {
    const char *owner = change->from->name;
    switch (change->reason) {
    case REASON_PINNED:
        return "It is marked against pruning, so Flux lets go of it without deleting it.";
    case REASON_KPT_DETACHED:
        return "It is marked against pruning, so kpt lets go of it without deleting it.";
    case REASON_KPT_ABANDONED:
        return str_format(
            arena, "The inventory %s leaves git, and only `kpt live destroy` deletes what it holds.", owner);
    case REASON_OWNER_ORPHANS:
        return str_format(arena, "%s is deleted, but is suspended or set not to delete what it holds.",
                          owner);
    case REASON_RETARGETED:
        return str_format(arena, "%s now applies to another cluster, and prunes nothing in this one.", owner);
    default:
        return str_format(arena, "%s does not prune, so Flux lets go of it without deleting it.", owner);
    }
}

static void report_orphan(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    Finding finding = finding_for_change(RULE_ORPHAN, SEVERITY_WARNING, change);
    finding.message = str_format(arena, "%s leaves git but stays in the cluster, with no owner",
                                 identity_format(arena, change->id));
    finding.why = why_it_stays(arena, change);
    if (identity_is(change->id, GROUP_FLUX_KUSTOMIZE, "Kustomization"))
        finding.why = str_format(
            arena,
            "%s It goes on applying its path with the spec that it has, where custody no longer sees it.",
            finding.why);
    finding.fix = "list it under an owner again, or delete it by hand once it is no longer needed";
    finding.group = str_format(arena, "leave %s but stay in the cluster, with no owner", change->from->name);
    report_finding(inspection, finding);
}

static void report_retirement(Inspection *inspection, const Cluster *cluster) {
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
            .why = "Flux prunes nothing when its root is gone. The cluster retires with its history, and "
                   "later pushes are not checked against it.",
            .fix = "shut the cluster down or uninstall its Flux; if the root has moved, bootstrap it again "
                   "with the new path",
        });
}

static bool uninstalls_flux(const Change *change) {
    return change->kind == CHANGE_REMOVED && outcome_loses(change->outcome) &&
           identity_is(change->id, "fluxcd.controlplane.io", "FluxInstance");
}

static void report_uninstall(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    Finding finding = finding_for_change(RULE_ORPHAN, SEVERITY_WARNING, change);
    finding.message = str_format(arena, "%s %s be deleted, which uninstalls Flux",
                                 identity_format(arena, change->id), would_or_may(change));
    finding.why =
        "The Flux Operator removes Flux's controllers and its objects. What they applied stays in the "
        "cluster with no owner, and no later push can bring Flux back.";
    suggest_protection(inspection, &finding, change, "removal");
    finding.fix = str_format(arena, "to keep Flux, %s", finding.fix);
    report_finding(inspection, finding);
}

static void judge(Inspection *inspection) {
    vec_each (change, &inspection->input->plan->changes) {
        if (uninstalls_flux(&change))
            report_uninstall(inspection, &change);
        if (change.outcome != OUTCOME_ORPHANED || change.reason == REASON_UNMANAGED)
            continue;
        if (change.reason == REASON_RETIRED)
            report_retirement(inspection, change.from->cluster);
        else if (!change.cause && !is_rehash(inspection->arena, &change))
            report_orphan(inspection, &change);
    }
}

const Check orphan_check = {.judge = judge};
