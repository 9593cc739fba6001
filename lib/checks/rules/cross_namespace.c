/* dependency: a reference into another namespace, where git shows that the controller denies those. */
#include "checks/wording.h"
#include "reconcilers/flux/installation.h"

static const struct {
    const char *group, *kind;
    const char *field; /* of the spec: one reference, or a list of them */
    const char *controller;
    const char *effect;
} restricted[] = {
    {GROUP_FLUX_KUSTOMIZE, "Kustomization", "sourceRef", "kustomize-controller", "apply nothing"},
    {GROUP_FLUX_HELM, "HelmRelease", "chartRef", "helm-controller", "install and upgrade nothing"},
    {GROUP_FLUX_HELM, "HelmRelease", "chart.spec.sourceRef", "helm-controller",
     "install and upgrade nothing"},
    {GROUP_FLUX_NOTIFICATION, "Receiver", "resources", "notification-controller",
     "answer each call with an error"},
    {GROUP_FLUX_NOTIFICATION, "Alert", "eventSources", "notification-controller", "drop those events"},
    {"source.extensions.fluxcd.io", "ArtifactGenerator", "sources", "source-watcher", "make no artifact"},
    {"image.toolkit.fluxcd.io", "ImagePolicy", "imageRepositoryRef", "image-reflector-controller",
     "select no image"},
    {"image.toolkit.fluxcd.io", "ImageUpdateAutomation", "sourceRef", "image-automation-controller",
     "update nothing"},
};

/* What locks each row's controller down in one cluster, once that has been looked up. */
typedef struct {
    const Cluster *cluster;
    bool asked[COUNT_OF(restricted)];
    const Object *by[COUNT_OF(restricted)];
} Lockdown;

static const Object *locked_by(Lockdown *lockdown, size_t row) {
    if (!lockdown->asked[row] && lockdown->cluster)
        lockdown->by[row] = flux_lockdown(lockdown->cluster, restricted[row].controller);
    lockdown->asked[row] = true;
    return lockdown->by[row];
}

/* The first namespace other than its own that the object names in the row's field, or NULL. A shard has
 * a controller of its own. */
static const Node *other_namespace(Arena *arena, const Object *object, size_t row) {
    if (!object || !identity_is(object->id, restricted[row].group, restricted[row].kind) ||
        !*object->id.namespace || (object->marks & (MARK_NAME_UNKNOWN | MARK_NOT_APPLIED)) ||
        manifest_label(object_manifest(object), "sharding.fluxcd.io/key"))
        return NULL;
    Node *field = node_at(node_get(object_manifest(object), "spec"), restricted[row].field);
    Nodes references = {0};
    vec_push(arena, &references, field);
    vec_append(arena, &references, node_items(field));
    vec_each (reference, &references) {
        const char *namespace = node_str(reference, "namespace");
        if (*namespace && !strstr(namespace, "${") && !str_eq(namespace, object->id.namespace))
            return node_get(reference, "namespace");
    }
    return NULL;
}

static void judge_object(Inspection *inspection, Lockdown *lockdown, OwnedObject from, size_t row) {
    Arena *arena = inspection->arena;
    const Node *namespace = other_namespace(arena, from.object, row);
    const Object *lock = namespace && owner_is_applied(from.owner) ? locked_by(lockdown, row) : NULL;
    if (!lock)
        return;
    /* An Alert goes on serving its other sources. */
    bool stops =
        !str_eq(from.object->id.kind, "Alert") && !node_true(object_manifest(from.object), "spec.suspend");
    Finding finding = finding_for_object(RULE_DEPENDENCY, stops ? SEVERITY_ERROR : SEVERITY_WARNING,
                                         from.owner, from.object);
    finding.key = "cross-namespace";
    finding.at = node_location(namespace);
    finding.message =
        str_format(arena, "%s would be denied its %s in the namespace %s",
                   identity_format(arena, from.object->id), restricted[row].field, namespace->text);
    finding.group = "would be denied a reference to another namespace";
    finding.why = str_format(arena, "%s (%s) runs %s with --no-cross-namespace-refs, so it would %s.",
                             identity_format(arena, lock->id), location_format(arena, lock->at),
                             restricted[row].controller, restricted[row].effect);
    finding.fix = str_format(arena, "put what it names into the namespace %s, and name it there",
                             from.object->id.namespace);
    report_finding(inspection, finding);
}

static void judge_all_objects(Inspection *inspection, Lockdown *lockdown, size_t row) {
    vec_each (owner, &lockdown->cluster->owners)
        if (owner_is_local(owner))
            vec_each (object, &owner->inventory->objects)
                judge_object(inspection, lockdown, (OwnedObject){owner, object}, row);
}

static void judge_cluster(Inspection *inspection, ClusterPair pair) {
    Lockdown before = {.cluster = pair.before}, after = {.cluster = pair.after};
    bool reconfigured = false;
    vec_each_ref (change, &inspection->input->plan->changes) {
        if (!change->after || !str_eq(change->cluster, pair.after->name))
            continue;
        reconfigured |= change->before && may_configure_flux(change->after->id);
        for (size_t row = 0; row < COUNT_OF(restricted); row++)
            if (!other_namespace(inspection->arena, change->before, row))
                judge_object(inspection, &after, (OwnedObject){change->to, change->after}, row);
    }
    /* An installation that only now comes into git may have been locked down all along. */
    for (size_t row = 0; reconfigured && row < COUNT_OF(restricted); row++)
        if (locked_by(&after, row) && !locked_by(&before, row))
            judge_all_objects(inspection, &after, row);
}

static void judge(Inspection *inspection) {
    vec_each (pair, &inspection->input->plan->clusters)
        if (pair.after)
            judge_cluster(inspection, pair);
}

const Check cross_namespace_check = {.judge = judge};
