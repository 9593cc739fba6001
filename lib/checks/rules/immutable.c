/* immutable: an update changes what the API server does not let change. */
#include "base/attempt.h"
#include "checks/catalogs.h"
#include "checks/force.h"
#include "checks/harm.h"
#include "checks/releases.h"
#include "reconcilers/argocd/application.h"

/* Each earlier push costs a render, though only where there would be a refusal. */
enum { MOST_PUSHES_BACK = 10 };

/* An object that is deleted first is created anew, and some marks keep its owner from updating one. */
static bool is_update(const Change *change) {
    if (!change->before || !change->after || outcome_loses(change->outcome) ||
        digest_eq(change->before->digest, change->after->digest))
        return false;
    return !(change->after->marks & (MARKS_THAT_SKIP_APPLY | MARK_RECREATED));
}

static SchemaProblems update_problems(Inspection *inspection, const Change *change, const Object *from,
                                      const Object *to) {
    unsigned flags = validation_flags(change->from, from) | validation_flags(change->to, to);
    return validate_update(inspection->arena, validation_scratch(inspection),
                           schema_for(inspection, inspection->input->plan->after, change->to, change->after),
                           object_manifest(from), object_manifest(to), flags);
}

static const Fleet *earlier_fleet(const CheckInput *input, size_t age) {
    bool too_far = age > MOST_PUSHES_BACK || (age > 1 && attempt_is_half_spent());
    return input->previous && !too_far ? input->previous(input->context, age) : NULL;
}

/* Whether the owner, or one above it, does not build in that fleet. The cluster then keeps what it has. */
static bool is_hidden_in(const Fleet *fleet, const Owner *owner) {
    for (; owner; owner = owner->parent)
        if (fleet_owner(fleet, owner))
            return owner_hides_children(fleet_owner(fleet, owner));
    return false;
}

static bool replaces_object(const Owner *owner, const Object *object) {
    return owner->force || object->marks & (MARK_FORCE | MARK_RECREATED);
}

/* Whether a recent version could not become the live commit's, and can become the new one. */
static bool undoes_refused_update(Inspection *inspection, const Change *change) {
    const Fleet *fleet;
    if (replaces_object(change->from, change->before))
        return false;
    for (size_t age = 1; (fleet = earlier_fleet(inspection->input, age)); age++) {
        if (is_hidden_in(fleet, change->from))
            continue;
        const Owner *owner = fleet_owner(fleet, change->from);
        const Object *then = owner ? inventory_find(owner->inventory, change->id) : NULL;
        if (!then)
            return false;
        if (update_problems(inspection, change, then, change->before).len &&
            !update_problems(inspection, change, then, change->after).len)
            return true;
        if (replaces_object(owner, then))
            return false;
    }
    return false;
}

/* Flux applies Kubernetes' own kinds without their unknown fields, and Argo CD all that it applies on the
 * client. */
static bool was_refused(Inspection *inspection, const Owner *owner, const Object *object) {
    const Fleet *before = inspection->input->plan->before;
    bool drops_unknown = owner_is_application(owner)
                             ? !application_has_option(owner->definition, "ServerSideApply=true")
                             : schema_for(inspection, before, owner, object)->native;
    Validation validation = validate_object(inspection, before, owner, object);
    vec_each_ref (problem, &validation.problems)
        if (!problem->doubt && !(drops_unknown && problem->cause == CAUSE_UNKNOWN_FIELD))
            return true;
    return false;
}

/* Whether the owner came recently with an invalid definition, and still has that one. */
static bool was_never_valid(Inspection *inspection, const Owner *owner) {
    const Fleet *fleet;
    if (!owner->parent || !was_refused(inspection, owner->parent, owner->definition))
        return false;
    for (size_t age = 1; (fleet = earlier_fleet(inspection->input, age)); age++) {
        const Owner *then = fleet_owner(fleet, owner);
        if (then ? !digest_eq(then->definition->digest, owner->definition->digest)
                 : !is_hidden_in(fleet, owner))
            return !then;
    }
    return false;
}

/* Another owner of the same object whose live copy can become the new version, or NULL. */
static const Owner *rival_with_fitting_copy(Inspection *inspection, const Change *change) {
    vec_each (owner, &change->from->cluster->owners) {
        const Object *copy = owner != change->from && owners_share_target(owner, change->from)
                                 ? inventory_find(owner->inventory, change->id)
                                 : NULL;
        if (copy && !update_problems(inspection, change, copy, change->after).len)
            return owner;
    }
    return NULL;
}

/* Why the cluster may not hold the old version at all, or NULL. */
static const char *excuse_for(Inspection *inspection, const Change *change) {
    if (identity_is(change->id, "batch", "Job") &&
        !node_is_nil(node_at(object_manifest(change->before), "spec.ttlSecondsAfterFinished")))
        return "The update is refused until the old Job has finished and its time to live has passed.";
    if (was_refused(inspection, change->from, change->before))
        return "The old version is invalid itself, so the cluster probably never had it.";
    const Owner *rival = rival_with_fitting_copy(inspection, change);
    if (rival)
        return str_format(inspection->arena, "%s has applied it too, and the cluster may have that version.",
                          rival->name);
    if (was_never_valid(inspection, change->from))
        return "Its owner has never had a valid spec, so the cluster probably never had the old version.";
    if (undoes_refused_update(inspection, change))
        return "This undoes a recent change, which the cluster probably refused for the same reason.";
    return NULL;
}

static void suggest_fix(Arena *arena, Finding *finding, const Change *change, bool stateful) {
    Identity id = change->id;
    if (identity_is(id, "apps", "StatefulSet")) {
        finding->fix = str_format(arena,
                                  "%s; or go ahead anyway, and have it recreated around its pods and claims "
                                  "with kubectl delete statefulset --cascade=orphan",
                                  finding->fix);
    } else if (identity_is(id, GROUP_CRD, "CustomResourceDefinition")) {
        return;
    } else if (stateful) {
        finding->fix = str_format(arena, "%s; or add a new %s under another name, and move the data to it",
                                  finding->fix, id.kind);
    } else if (change->to->reconciler->force) {
        finding->fix =
            str_format(arena, "%s, or let %s delete and recreate it with this annotation:", finding->fix,
                       change->to->reconciler->tool);
        vec_push(arena, &finding->fix_lines, change->to->reconciler->force);
    } else {
        finding->fix = str_format(arena, "%s, or give the %s a new name", finding->fix, id.kind);
    }
}

static void report_problem(Inspection *inspection, const Change *change, const SchemaProblem *problem,
                           bool stateful) {
    Arena *arena = inspection->arena;
    Finding finding = finding_for_problem(RULE_IMMUTABLE, change->to, change->after, problem);
    bool forced = stateful && is_forced(change);
    const char *verb = problem->doubt || (forced && !new_spec_forces(change)) ? "may" : "would";
    const char *result = forced ? "be deleted and recreated" : "fail to update";
    finding.message =
        str_format(arena, "%s %s %s: %s", identity_format(arena, change->id), verb, result, problem->message);
    finding.group =
        str_format(arena, "%s %s, as %s changes", verb, result, str_or(problem->path, "an immutable field"));
    const char *consequence = "The API server would refuse the update.";
    if (forced)
        consequence = str_format(
            arena, "Under force, %s deletes an object whose update is refused, and its state goes with it.",
            change->to->reconciler->tool);
    else if (owner_is_controller(change->to))
        consequence =
            str_format(arena, "The API server would refuse the update, and %s would stop applying changes.",
                       change->to->name);
    if (!problem->doubt)
        finding.why = consequence;
    else if (forced)
        finding.why = str_format(arena, "%s %s", problem->doubt, consequence);
    suggest_fix(arena, &finding, change, stateful);
    if (change->to->uninstalls_on_failure)
        add_uninstall(inspection, &finding, change, problem);
    report_finding(inspection, finding);
}

static void judge_update(Inspection *inspection, const Change *change) {
    SchemaProblems problems = update_problems(inspection, change, change->before, change->after);
    if (!problems.len)
        return;
    bool stateful = holds_state(inspection, change->to, change->id);
    if (new_spec_forces(change) && !stateful)
        return;
    const char *excuse = stateful && is_forced(change) ? NULL : excuse_for(inspection, change);
    vec_each_ref (problem, &problems) {
        const Reconciler *reconciler = change->to->reconciler;
        if (reconciler->keeps_field && problem->path &&
            reconciler->keeps_field(inspection->arena, change->to, change->after, problem->path))
            continue;
        problem->doubt = str_or(excuse, problem->doubt);
        report_problem(inspection, change, problem, stateful);
    }
}

static void judge(Inspection *inspection) {
    vec_each_ref (change, &inspection->input->plan->changes)
        if (is_update(change))
            judge_update(inspection, change);
}

const Check immutable_check = {.judge = judge};
