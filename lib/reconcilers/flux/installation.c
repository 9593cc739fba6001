#include "reconcilers/flux/installation.h"

#include "model/reconciler.h"
#include "render/versions.h"

#define LOCKDOWN_FLAG "--no-cross-namespace-refs"

static bool may_be_instance(Identity id) {
    return identity_is(id, GROUP_FLUX_OPERATOR, "FluxInstance") ||
           (identity_is(id, GROUP_FLUX_HELM, "HelmRelease") && strstr(id.name, "flux"));
}

bool may_configure_flux(Identity id) {
    return may_be_instance(id) || (identity_is(id, "apps", "Deployment") &&
                                   (str_ends(id.name, "-controller") || str_eq(id.name, "source-watcher")));
}

/* The spec of a FluxInstance that the operator acts on, or NULL. */
static const Node *active_spec(const Object *object) {
    if (!may_be_instance(object->id) || (object->marks & MARK_NOT_APPLIED))
        return NULL;
    const Node *manifest = object_manifest(object);
    bool paused = node_true(manifest, "spec.suspend") ||
                  str_eq(manifest_annotation(manifest, GROUP_FLUX_OPERATOR "/reconcile"), "disabled");
    return paused ? NULL : instance_spec(manifest);
}

/* A patch that mentions the flag may undo it. */
static bool instance_is_locked(const Node *spec) {
    vec_each (patch, node_items(node_at(spec, "kustomize.patches")))
        if (strstr(node_str(patch, "patch"), LOCKDOWN_FLAG))
            return false;
    return node_true(spec, "cluster.multitenant");
}

/* Of several such flags the last one counts. */
static bool deployment_is_locked(const Object *deployment) {
    bool locked = false;
    vec_each (container, node_items(node_at(object_manifest(deployment), "spec.template.spec.containers")))
        vec_each (argument, node_items(node_get(container, "args"))) {
            const char *value = str_after(node_str(argument, ""), LOCKDOWN_FLAG);
            if (value)
                locked = words_contain(WORDS("", "=true", "=True", "=TRUE", "=t", "=T", "=1"), value);
        }
    return locked && !(deployment->marks & MARKS_THAT_SKIP_APPLY);
}

/* A FluxInstance outranks bootstrap's Deployments, which it stops Flux from applying. */
const Object *flux_lockdown(const Cluster *cluster, const char *controller) {
    const Object *lock = NULL;
    bool open = false;
    vec_each (owner, &cluster->owners) {
        if (!owner_is_local(owner) || !owner_is_applied(owner))
            continue;
        vec_each (object, &owner->inventory->objects) {
            const Node *instance = active_spec(object);
            if (instance)
                return instance_is_locked(instance) ? object : NULL;
            if (identity_is(object->id, "apps", "Deployment") && str_eq(object->id.name, controller)) {
                lock = object;
                open |= !deployment_is_locked(object);
            }
        }
    }
    return open ? NULL : lock;
}

static bool is_part_of_flux(const Object *object) {
    return str_eq(manifest_label(object_manifest(object), "app.kubernetes.io/part-of"), "flux");
}

bool is_bootstrap_object(Arena *arena, const Owner *owner, const Object *object) {
    Identity id = object->id;
    if (owner->parent || !owner_is_controller(owner))
        return false;
    return str_eq(object->key, owner->definition->key) || is_part_of_flux(object) ||
           (str_eq(id.group, GROUP_FLUX_SOURCE) &&
            str_eq(owner->source, str_format(arena, "%s/%s/%s", id.kind, id.namespace, id.name)));
}

static bool installs(const Node *spec, const char *component) {
    const Nodes *listed = node_items(node_get(spec, "components"));
    vec_each (item, listed)
        if (str_eq(node_text(item), component))
            return true;
    return listed->len == 0 && words_contain(WORDS("source-controller", "kustomize-controller",
                                                   "helm-controller", "notification-controller"),
                                             component);
}

static bool is_sync_object(const Node *sync, const char *namespace, Identity id) {
    return *node_str(sync, "url") && str_eq(id.name, str_or(node_str(sync, "name"), namespace)) &&
           (identity_is(id, GROUP_FLUX_KUSTOMIZE, "Kustomization") ||
            identity_is(id, GROUP_FLUX_SOURCE, str_or(node_str(sync, "kind"), "GitRepository")));
}

/* People put Flux's label on objects of their own too, so the kind has to be one that Flux ships. */
static bool is_distributed(const Node *spec, const char *namespace, const Object *object) {
    Identity id = object->id;
    const char *component = manifest_label(object_manifest(object), "app.kubernetes.io/component");
    if (!is_part_of_flux(object) || (component && !installs(spec, component)))
        return false;
    if (identity_is(id, "", "Namespace"))
        return str_eq(id.name, namespace);
    if (identity_is(id, GROUP_CRD, "CustomResourceDefinition"))
        return component && str_ends(id.name, ".fluxcd.io");
    if (str_eq(id.kind, "NetworkPolicy"))
        return !str_eq(node_str(spec, "cluster.networkPolicy"), "false");
    return words_contain(WORDS("ClusterRole", "ClusterRoleBinding", "Deployment", "ResourceQuota", "Service",
                               "ServiceAccount"),
                         id.kind);
}

bool instance_takes_over(const Object *instance, const Object *object) {
    const Node *spec = active_spec(instance);
    if (!spec)
        return false;
    const char *namespace =
        str_or(node_str(object_manifest(instance), "spec.targetNamespace"), instance->id.namespace);
    if (*object->id.namespace && !str_eq(object->id.namespace, namespace))
        return false;
    return is_sync_object(node_get(spec, "sync"), namespace, object->id) ||
           is_distributed(spec, namespace, object);
}
