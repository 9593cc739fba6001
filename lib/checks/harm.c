#include "checks/harm.h"

#include "checks/operators.h"
#include "checks/protect.h"
#include "checks/releases.h"
#include "checks/stateful.h"
#include "config/policy.h"
#include "model/owner_index.h"
#include "plan/renames.h"
#include "reconcilers/argocd/argocd.h"
#include "reconcilers/argocd/project.h"
#include "reconcilers/helm/release.h"

bool holds_state(Inspection *inspection, const Owner *owner, Identity id) {
    Arena *arena = inspection->arena;
    const CheckInput *input = inspection->input;
    const Policy *policy = config_policy(input->config, owner->cluster);
    if (policy_protection(policy, id))
        return true;
    const char *kind = str_format(arena, "%s.%s %p", id.kind, id.group, (const void *)policy);
    bool *known = map_get(&inspection->stateful_kinds, kind);
    if (!known) {
        known = NEW(arena, bool);
        *known = is_stateful(policy, input->plan->before, id) || is_stateful(policy, input->plan->after, id);
        map_put(arena, &inspection->stateful_kinds, kind, known);
    }
    return *known;
}

/* `change` is NULL if git keeps the object as it is. A HelmRelease whose chart is in sight is judged by its
 * objects. Removing another is everyday work, and most charts hold nothing. */
static Severity harm_of_deleting(Inspection *inspection, const Owner *owner, const Object *object,
                                 const Change *change) {
    if (!holds_state(inspection, owner, object->id) || survives_deletion(object))
        return SEVERITY_OFF;
    if (protection_of(inspection->input->config, owner, object->id))
        return change && is_rehash(inspection->arena, change) ? SEVERITY_OFF : SEVERITY_ERROR;
    if (stateful_operator(inspection->arena, owner, object))
        return SEVERITY_ERROR;
    if (is_helm_release(object->id) &&
        shows_all_state(inspection, cluster_find_owner(owner->cluster, object->key)))
        return SEVERITY_OFF;
    bool plain_removal = change && change->kind == CHANGE_REMOVED && !change->renamed_to;
    if (is_helm_release(object->id) && plain_removal &&
        guessed_claims(inspection->arena, owner, object).len == 0)
        return SEVERITY_WARNING;
    return SEVERITY_ERROR;
}

/* An Application holds no state itself. Of a chart that is out of sight, git shows the name and the values.
 */
static void guess_harm(Inspection *inspection, Harm *harm, const Owner *holder, const Object *object) {
    Arena *arena = inspection->arena;
    if (harm->severity == SEVERITY_ERROR || is_helm_release(object->id))
        return;
    if (stateful_operator(arena, holder, object) ||
        (claims_lost_unseen(arena, holder, object).len &&
         holds_state(inspection, holder, (Identity){"", "PersistentVolumeClaim", "", ""}))) {
        harm->severity = SEVERITY_ERROR;
        harm->worst = object;
    }
}

/* Argo CD neither prunes nor cascades for an Application that its project does not admit. `owner` is of the
 * old fleet, and may be NULL. */
static const Object *project_in_the_way(Arena *arena, const Plan *plan, const Owner *owner) {
    if (!owner || !owner_is_application(owner))
        return NULL;
    OwnedObjects before = projects_of(arena, owner->cluster),
                 after = projects_of(arena, fleet_same_cluster(plan->after, owner->cluster));
    const Owner *later = fleet_owner(plan->after, owner);
    return project_against(&before, owner) ? project_against(&after, later ? later : owner) : NULL;
}

/* The loss starts at the owner of the changed object, and goes on through the owner that the object defines.
 */
static void allow_for_project(Inspection *inspection, Harm *harm, const Plan *plan, const Change *change) {
    harm->project = project_in_the_way(inspection->arena, plan, change->from);
    if (!harm->project && !holds_state(inspection, change->from, change->id))
        harm->project = project_in_the_way(inspection->arena, plan,
                                           cluster_find_owner(change->from->cluster, change->before->key));
    if (harm->project)
        harm->severity = SEVERITY_WARNING;
}

Harm harm_of_loss(Inspection *inspection, const Plan *plan, const Change *change) {
    Harm harm = {.severity = harm_of_deleting(inspection, change->from, change->before, change),
                 .worst = change->before};
    vec_each (deleted, &change->also_deleted) {
        const char *cluster =
            owners_share_target(deleted.owner, change->from) ? change->cluster : deleted.owner->target;
        Severity severity = harm_of_deleting(inspection, deleted.owner, deleted.object,
                                             plan_find(plan, cluster, deleted.object->id));
        if (severity != SEVERITY_OFF)
            vec_push(inspection->arena, &harm.stateful, deleted);
        if (severity > harm.severity) {
            harm.severity = severity;
            harm.worst = deleted.object;
        }
    }
    if (change->unseen_owners.len) {
        guess_harm(inspection, &harm, change->from, change->before);
        vec_each (deleted, &change->also_deleted)
            guess_harm(inspection, &harm, deleted.owner, deleted.object);
    }
    if (harm.severity == SEVERITY_OFF && change->unseen_owners.len)
        harm.severity = SEVERITY_WARNING;
    if (harm.severity == SEVERITY_ERROR)
        allow_for_project(inspection, &harm, plan, change);
    return harm;
}

const MirrorConfig *mirror_in_front_of(const Inspection *inspection, const Owner *owner) {
    return config_mirror_of(inspection->input->config, owner->cluster);
}

bool is_handed_over(const Inspection *inspection, const Change *change) {
    return change->pins.len && config_kubeconfig(inspection->input->config, change->cluster) &&
           mirror_in_front_of(inspection, change->from);
}
