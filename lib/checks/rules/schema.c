/* schema: the API server would refuse an object. */
#include "checks/catalogs.h"
#include "reconcilers/flux/flux.h"

static const char *consequence(Arena *arena, const Owner *owner, const SchemaProblem *problem) {
    if (problem->cause == CAUSE_UNKNOWN_FIELD)
        return "The field cannot take effect: the object is refused, or applied without it.";
    if (!owner_is_controller(owner))
        return "The API server would refuse it.";
    return str_format(arena, "The API server would refuse it, and %s would stop applying changes.",
                      owner->name);
}

static const char *fix_for(Arena *arena, const Owner *owner, const Object *object,
                           const SchemaProblem *problem) {
    bool substitutes = owner_is_flux(owner) && node_at(object_manifest(owner->definition), "spec.postBuild");
    if (problem->cause == CAUSE_UNQUOTED && substitutes)
        return str_format(arena,
                          "%s; if it is a ${VARIABLE}, which loses them, put them in its value: '\"12\"'",
                          problem->fix);
    if (!(validation_flags(owner, object) & VALIDATE_VARIABLES) && strstr(problem->message, "${"))
        return str_format(arena, "give %s a postBuild that defines the variable, or write the value",
                          owner->name);
    return problem->fix;
}

static void report_problem(Inspection *inspection, const Owner *owner, const Object *object,
                           const SchemaProblem *problem) {
    Arena *arena = inspection->arena;
    Finding finding = finding_for_problem(RULE_SCHEMA, owner, object, problem);
    finding.group = str_format(arena, "%s invalid: %s", problem->doubt ? "may be" : "are", problem->message);
    finding.message = str_format(arena, "%s %s invalid: %s", identity_format(arena, object->id),
                                 problem->doubt ? "may be" : "is", problem->message);
    finding.why = str_or(problem->doubt, consequence(arena, owner, problem));
    finding.fix = fix_for(arena, owner, object, problem);
    report_finding(inspection, finding);
}

static void inspect_object(Inspection *inspection, const Owner *owner, const Object *object) {
    if (!is_applied(object))
        return;
    Validation validation = validate_object(inspection, inspection->fleet, owner, object);
    inspection->result->unchecked += !validation.has_schema;
    vec_each_ref (problem, &validation.problems)
        report_problem(inspection, owner, object, problem);
}

static void inspect_owner(Inspection *inspection, const Owner *owner) {
    if (is_applied_by_hand(owner))
        inspect_object(inspection, owner, owner->definition);
}

static bool has_problem(const SchemaProblems *problems, const char *key) {
    vec_each_ref (problem, problems)
        if (str_eq(problem->key, key))
            return true;
    return false;
}

/* Reports what only the new schemas find in an object that the push leaves as it is. */
static void recheck(Inspection *inspection, const Owner *old_owner, const Owner *owner,
                    const Object *object) {
    const Plan *plan = inspection->input->plan;
    Validation now = validate_object(inspection, plan->after, owner, object);
    if (!now.problems.len)
        return;
    Validation then = validate_object(inspection, plan->before, old_owner, object);
    vec_each (problem, &now.problems) {
        if (has_problem(&then.problems, problem.key))
            continue;
        bool shape = problem.cause != CAUSE_VALUE && problem.cause != CAUSE_MISSING;
        if (!problem.doubt && !shape)
            problem.doubt = "This push changes its schema. The API server may let an unchanged value pass, "
                            "but would refuse to create the object anew.";
        else if (!problem.doubt && !then.has_schema && problem.cause != CAUSE_UNSERVED)
            problem.doubt = "This push brings its schema into git, and the fault may be an old one.";
        report_problem(inspection, owner, object, &problem);
    }
}

static const char *group_key(Arena *arena, const char *target, const char *group) {
    return str_format(arena, "%s\n%s", target, group);
}

/* The API groups whose CRDs the push adds or edits, by group_key; and their targets, alone. */
static Map redefined_groups(Arena *arena, const Plan *plan) {
    Map groups = {0};
    vec_each_ref (change, &plan->changes) {
        const char *dot = strchr(change->id.name, '.');
        if (!change->after || (change->before && change->after->marks & MARK_CREATE_ONLY) || !dot ||
            !identity_is(change->id, GROUP_CRD, "CustomResourceDefinition"))
            continue;
        map_put(arena, &groups, change->cluster, NULL);
        map_put(arena, &groups, group_key(arena, change->cluster, dot + 1), NULL);
    }
    return groups;
}

static bool same_version(Version a, Version b) {
    return a.major == b.major && a.minor == b.minor;
}

static void recheck_cluster(Inspection *inspection, const Cluster *before, const Cluster *after,
                            const Map *groups) {
    Arena *arena = inspection->arena;
    bool upgraded =
        !same_version(before->kubernetes, after->kubernetes) || !same_version(before->flux, after->flux);
    vec_each (owner, &after->owners) {
        const Owner *old_owner = cluster_find_owner(before, owner->key);
        if (!old_owner || (!upgraded && !map_has(groups, owner->target)))
            continue;
        vec_each (object, &owner->inventory->objects)
            if ((upgraded || map_has(groups, group_key(arena, owner->target, object->id.group))) &&
                is_applied(object) && !plan_find(inspection->input->plan, owner->target, object->id))
                recheck(inspection, old_owner, owner, object);
    }
}

/* A new CRD or an upgrade can make an object invalid without touching it. */
static void judge(Inspection *inspection) {
    const Plan *plan = inspection->input->plan;
    Map groups = redefined_groups(inspection->arena, plan);
    vec_each (after, &plan->after->clusters) {
        const Cluster *before = fleet_same_cluster(plan->before, after);
        if (before)
            recheck_cluster(inspection, before, after, &groups);
    }
}

const Check schema_check = {.judge = judge,
                            .inspect_object = inspect_object,
                            .inspects_in_workers = true,
                            .inspect_owner = inspect_owner};
