/* stateful-delete and unsafe-move, as warnings, for a cluster that comes back to git. Git cannot tell
 * one that has been waiting for its files from one that is built anew. */
#include "checks/losses.h"

static void warn(Inspection *inspection, const ReturningCluster *returning, Finding finding) {
    Arena *arena = inspection->arena;
    if (finding.severity != SEVERITY_ERROR)
        return;
    finding.severity = SEVERITY_WARNING;
    finding.message = str_format(arena, "%s, if the cluster still runs", finding.message);
    finding.why = str_format(arena, "The cluster was last in git at %.12s, and returns with this push. %s",
                             returning->commit, finding.why);
    finding.fix = "unless the cluster is a new one, restore its files as they were, and change them later";
    finding.fix_lines = (Strings){0};
    report_finding(inspection, finding);
}

static void judge_change(Inspection *inspection, const ReturningCluster *returning, const Change *change) {
    if (change->reinstall)
        warn(inspection, returning, finding_for_reinstall(inspection, change));
    if (!outcome_loses(change->outcome) || change->cause)
        return;
    if (change->kind != CHANGE_MOVED)
        warn(inspection, returning, finding_for_deletion(inspection, returning->plan, change));
    else if (!is_handed_over(inspection, change))
        warn(inspection, returning, finding_for_move(inspection, returning->plan, change));
}

static void judge(Inspection *inspection) {
    vec_each_ref (returning, &inspection->input->returning)
        vec_each_ref (change, &returning->plan->changes)
            if (str_eq(change->cluster, returning->cluster->name))
                judge_change(inspection, returning, change);
}

const Check returning_cluster_check = {.judge = judge};
