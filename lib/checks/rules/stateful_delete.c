/* stateful-delete: state is or may be deleted, other than by a move. */
#include "checks/bootstrap.h"
#include "checks/force.h"
#include "checks/losses.h"

static void judge_uncertainty(Inspection *inspection, Uncertainty uncertainty) {
    Arena *arena = inspection->arena;
    const Reconciler *reconciler = uncertainty.owner->reconciler;
    const Object *object = uncertainty.object ? uncertainty.object : uncertainty.owner->definition;
    if (uncertainty.object && !holds_state(inspection, uncertainty.owner, object->id))
        return;
    const char *name = identity_format(arena, object->id), *owner = uncertainty.owner->name;
    Finding finding = finding_for_object(RULE_STATEFUL_DELETE, SEVERITY_WARNING, uncertainty.owner, object);
    finding.key = "doubt";
    finding.message = str_format(arena, "%s may be deleted: git cannot tell", name);
    finding.group = str_format(arena, "of %s may be deleted: git cannot tell", owner);
    if (uncertainty.kind == UNCERTAIN_HISTORY) {
        finding.message = str_format(arena, "%s may prune objects that history does not show", name);
        finding.why =
            "It was suspended or failing, and runs again with this push. It prunes whatever it last applied "
            "and no longer finds.";
        finding.fix =
            str_format(arena, "compare what it holds (`%s`) with what `custody render` prints for it",
                       reconciler->list_command);
    } else if (uncertainty.kind == UNCERTAIN_HIDDEN) {
        finding.why = str_format(
            arena, "It is gone from what git shows of %s. It survives only if %s it under the same name.",
            owner,
            uncertainty.owner->chart ? "the values that git does not show give"
                                     : "another source, a remote base or a variable yields");
        finding.fix = str_format(
            arena, "to be sure, push this annotation on it first and let %s apply it:", reconciler->tool);
        vec_push(arena, &finding.fix_lines, reconciler->protection);
    } else {
        if (object->marks & MARKS_THAT_SKIP_APPLY)
            finding.why = str_format(arena,
                                     "It is annotated against pruning, but another annotation stops %s from "
                                     "updating it. So it is protected only if it was created with the first.",
                                     reconciler->tool);
        else
            finding.why = "It is annotated against pruning, but its owner's spec.ignore covers that "
                          "annotation. History does not show whether the live object ever got it.";
        finding.fix = "check that the live object has this annotation:";
        vec_push(arena, &finding.fix_lines, reconciler->protection);
    }
    report_finding(inspection, finding);
}

static void judge(Inspection *inspection) {
    const Plan *plan = inspection->input->plan;
    report_loss_of_flux(inspection);
    vec_each (change, &plan->changes) {
        if (change.kind != CHANGE_MOVED && outcome_loses(change.outcome) && !change.cause &&
            !is_loss_of_flux(inspection, &change))
            report_finding(inspection, finding_for_deletion(inspection, plan, &change));
        if (change.reinstall)
            report_finding(inspection, finding_for_reinstall(inspection, &change));
    }
    vec_each (uncertainty, &plan->uncertainties)
        judge_uncertainty(inspection, uncertainty);
    judge_invalid_under_force(inspection);
}

const Check stateful_delete_check = {.judge = judge};
