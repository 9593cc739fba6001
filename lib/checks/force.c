#include "checks/force.h"

#include "checks/catalogs.h"
#include "checks/wording.h"

bool new_spec_forces(const Change *change) {
    return change->to->force ||
           (change->to->reconciler->force && ((change->before->marks | change->after->marks) & MARK_FORCE));
}

static bool old_spec_forces(const Change *change) {
    return change->kind == CHANGE_UPDATED && change->from->force && !change->from->suspended &&
           owner_is_controller(change->from);
}

bool is_forced(const Change *change) {
    return new_spec_forces(change) || old_spec_forces(change);
}

/* The surest problem to which the API server answers "Invalid", or NULL. A wrong type or an unknown field
 * fails before validation, with another answer. */
static const SchemaProblem *find_invalid(const Validation *validation) {
    const SchemaProblem *found = NULL;
    vec_each_ref (problem, &validation->problems)
        if ((problem->cause == CAUSE_VALUE || problem->cause == CAUSE_MISSING) &&
            (!found || (found->doubt && !problem->doubt)))
            found = problem;
    return found;
}

static void report_deletion(Inspection *inspection, const Change *change, const SchemaProblem *problem,
                            const char *doubt) {
    Arena *arena = inspection->arena;
    const Plan *plan = inspection->input->plan;
    Change deletion = plan_as_deletion(arena, plan, change);
    Harm harm = harm_of_loss(inspection, plan, &deletion);
    if (harm.severity == SEVERITY_OFF)
        return;
    Finding finding =
        finding_for_change(RULE_STATEFUL_DELETE, doubt ? SEVERITY_WARNING : harm.severity, change);
    const char *verb = doubt || !new_spec_forces(change) ? "may" : "would";
    finding.key = "force";
    finding.at = problem->at.file ? problem->at : finding.at;
    finding.message = str_format(arena, "%s %s be deleted, since its update is invalid: %s",
                                 identity_format(arena, change->id), verb, problem->message);
    finding.group = str_format(arena, "%s be deleted for an invalid update", verb);
    finding.why = str_format(arena,
                             "Under force, %s deletes an object whose update is refused as invalid. It then "
                             "cannot create it again.",
                             change->to->reconciler->tool);
    if (!new_spec_forces(change))
        finding.why = str_format(arena, "%s can build the new files with its old spec, which has force. %s",
                                 change->from->name, finding.why);
    if (doubt)
        finding.why = str_format(arena, "%s %s", doubt, finding.why);
    finding.details = list_also_deleted(arena, &deletion, &harm);
    finding.fix = problem->fix;
    report_finding(inspection, finding);
}

static bool was_forced(const Change *change) {
    return change->from->force || (change->from->reconciler->force && (change->before->marks & MARK_FORCE));
}

static void judge_update(Inspection *inspection, const Change *change) {
    const Plan *plan = inspection->input->plan;
    if (outcome_loses(change->outcome) || (change->after->marks & MARKS_THAT_SKIP_APPLY) ||
        !is_forced(change))
        return;
    Validation now = validate_object(inspection, plan->after, change->to, change->after);
    const SchemaProblem *problem = find_invalid(&now);
    if (!problem)
        return;
    Validation then = validate_object(inspection, plan->before, change->from, change->before);
    const SchemaProblem *old = find_invalid(&then);
    if (!old || (old->doubt && !problem->doubt))
        report_deletion(inspection, change, problem, problem->doubt);
    else if (!was_forced(change))
        report_deletion(inspection, change, problem,
                        "It was invalid before this push, so the cluster has an earlier version or none.");
}

/* An owner that starts to force also meets the objects that the push leaves as they are. */
static void judge_untouched(Inspection *inspection, OwnerPair pair) {
    vec_each (object, &pair.after->inventory->objects)
        if (!plan_find(inspection->input->plan, pair.after->target, object->id))
            judge_update(inspection, &(Change){.kind = CHANGE_UPDATED,
                                               .cluster = pair.after->target,
                                               .id = object->id,
                                               .from = pair.before,
                                               .to = pair.after,
                                               .before = object,
                                               .after = object});
}

void judge_invalid_under_force(Inspection *inspection) {
    const Plan *plan = inspection->input->plan;
    vec_each_ref (change, &plan->changes)
        if (change->before && change->after)
            judge_update(inspection, change);
    vec_each (pair, &plan->owners)
        if (pair.before && pair.after && pair.after->force && !pair.before->force)
            judge_untouched(inspection, pair);
}
