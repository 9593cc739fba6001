#include "checks/bootstrap.h"

#include "checks/wording.h"
#include "reconcilers/flux/installation.h"

static bool loses_bootstrap_object(Arena *arena, const Change *change) {
    const Object *object = change->cause ? change->cause : change->before;
    return change->kind == CHANGE_REMOVED && outcome_loses(change->outcome) &&
           is_bootstrap_object(arena, change->cause ? change->from->cluster->roots.items[0] : change->from,
                               object);
}

/* The clusters whose kustomize-controller the push deletes. One that drops another component goes on. */
static const Map *losing_clusters(Inspection *inspection) {
    Arena *arena = inspection->arena;
    if (inspection->losing_flux)
        return inspection->losing_flux;
    inspection->losing_flux = NEW(arena, Map);
    vec_each_ref (change, &inspection->input->plan->changes)
        if (identity_is(change->id, "apps", "Deployment") &&
            str_eq(change->id.name, "kustomize-controller") && loses_bootstrap_object(arena, change))
            map_put(arena, inspection->losing_flux, change->cluster, NULL);
    return inspection->losing_flux;
}

bool is_loss_of_flux(Inspection *inspection, const Change *change) {
    return map_has(losing_clusters(inspection), change->cluster) &&
           loses_bootstrap_object(inspection->arena, change);
}

/* All that the losses delete, as if it went with one of them: the Namespace if that is among them. */
static Change joined_losses(Inspection *inspection, const char *cluster) {
    Arena *arena = inspection->arena;
    Change joined = {0};
    OwnedObjects deleted = {0};
    Strings unseen = {0};
    vec_each_ref (change, &inspection->input->plan->changes) {
        if (!str_eq(change->cluster, cluster) || !is_loss_of_flux(inspection, change))
            continue;
        if (!change->cause && (!joined.before || identity_is(change->id, "", "Namespace")))
            joined = *change;
        vec_append(arena, &deleted, &change->also_deleted);
        vec_push(arena, &deleted, (OwnedObject){change->from, change->before});
        vec_each (name, &change->unseen_owners)
            strings_add(arena, &unseen, name);
    }
    Map seen = {0};
    joined.also_deleted = (OwnedObjects){0};
    joined.unseen_owners = unseen;
    vec_each (owned, &deleted)
        if (owned.object != joined.before && map_add(arena, &seen, owned.object->key, NULL))
            vec_push(arena, &joined.also_deleted, owned);
    return joined;
}

void report_loss_of_flux(Inspection *inspection) {
    Arena *arena = inspection->arena;
    vec_each (cluster, losing_clusters(inspection)) {
        Change loss = joined_losses(inspection, cluster.key);
        if (!loss.before)
            continue;
        Harm harm = harm_of_loss(inspection, inspection->input->plan, &loss);
        Finding finding = finding_for_change(RULE_STATEFUL_DELETE, harm.severity, &loss);
        finding.message = str_format(arena, "%s %s be deleted, and with it Flux itself",
                                     identity_format(arena, loss.id), would_or_may(&loss));
        finding.why = str_format(arena,
                                 "The files of `flux bootstrap` leave git, and %s prunes what they hold. The "
                                 "Flux Operator prevents that only once it has taken those objects over, and "
                                 "the live commit shows no FluxInstance that does.",
                                 loss.from->name);
        finding.details = list_also_deleted(arena, &loss, &harm);
        finding.fix = "to move to the Flux Operator, go in this order:";
        vec_push(arena, &finding.fix_lines, "# 1. install the operator");
        vec_push(arena, &finding.fix_lines,
                 "# 2. push a FluxInstance with the same sync and components, and keep these files");
        vec_push(arena, &finding.fix_lines, "# 3. wait until it is ready:");
        vec_push(arena, &finding.fix_lines, "kubectl wait -A --for=condition=Ready fluxinstance --all");
        vec_push(arena, &finding.fix_lines, "# 4. push the removal of these files");
        report_finding(inspection, finding);
    }
}
