/* dependency: a Kustomization applies a custom object together with the release that defines its kind.
 *
 * Flux tries all of a Kustomization's objects before it applies any. So it fails on the unknown kind, never
 * applies the HelmRelease, and the kind never comes to be known. */
#include "checks/wording.h"
#include "reconcilers/flux/flux.h"
#include "reconcilers/helm/release.h"

static bool is_defined_by(const Object *crd, Identity id) {
    const char *dot = strchr(crd->id.name, '.');
    return dot && str_eq(dot + 1, id.group) &&
           str_eq(node_str(object_manifest(crd), "spec.names.kind"), id.kind);
}

/* Whether the cluster has the kind already, or gets it from another owner. */
static bool is_known_otherwise(const Plan *plan, const Change *crd, Identity id) {
    const Cluster *sides[] = {fleet_same_cluster(plan->before, crd->to->cluster), crd->to->cluster};
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        for (size_t i = 0; sides[side] && i < sides[side]->owners.len; i++) {
            const Owner *owner = sides[side]->owners.items[i];
            vec_each (object, &owner->inventory->objects)
                if ((owner != crd->to && identity_eq(object->id, crd->id)) ||
                    (side == 0 && identity_is(object->id, id.group, id.kind)))
                    return true;
        }
    return false;
}

static void report_early(Inspection *inspection, const Owner *release, const Object *object) {
    Arena *arena = inspection->arena;
    const Owner *parent = release->parent;
    Finding finding = finding_for_object(RULE_DEPENDENCY, SEVERITY_WARNING, parent, object);
    finding.key = "defined by a release";
    finding.message = str_format(arena, "%s is applied together with %s, which defines its kind",
                                 identity_format(arena, object->id), release->name);
    finding.why =
        str_format(arena,
                   "Unless the cluster has that kind already, %s fails its dry run each time, and so "
                   "never applies the release.",
                   parent->name);
    finding.fix =
        str_format(arena, "move it to another Kustomization, which names %s under dependsOn", parent->name);
    finding.group =
        str_format(arena, "are applied together with %s, which defines their kinds", release->name);
    report_finding(inspection, finding);
}

static void judge(Inspection *inspection) {
    const Plan *plan = inspection->input->plan;
    vec_each_ref (change, &plan->changes) {
        if (change->kind != CHANGE_CREATED ||
            !identity_is(change->id, GROUP_CRD, "CustomResourceDefinition") ||
            change->to->reconciler != &helm_reconciler || !owner_is_flux(change->to->parent) ||
            !owners_share_target(change->to, change->to->parent))
            continue;
        vec_each (object, &change->to->parent->inventory->objects)
            if (is_defined_by(change->after, object->id) && !is_known_otherwise(plan, change, object->id))
                report_early(inspection, change->to, object);
    }
}

const Check early_custom_object_check = {.judge = judge};
