#include "reconcilers/flux/spared.h"

#include "base/attempt.h"
#include "openapi/scope.h"
#include "reconcilers/flux/installation.h"
#include "reconcilers/flux/owner.h"
#include "syntax/format.h"

static Scope scope_of(const Owner *owner, Identity id) {
    Scope known = openapi_scope(id.group, id.kind);
    if (known != SCOPE_UNKNOWN)
        return known;
    vec_each (other, &owner->cluster->owners) {
        attempt_steps(other->inventory->objects.len);
        vec_each (object, &other->inventory->objects) {
            if (!identity_is(object->id, GROUP_CRD, "CustomResourceDefinition") ||
                !str_ends(object->id.name, id.group) || !str_eq(other->target, owner->target))
                continue;
            const Node *spec = node_get(object_manifest(object), "spec");
            if (str_eq(node_str(spec, "group"), id.group) && str_eq(node_str(spec, "names.kind"), id.kind))
                return str_eq(node_str(spec, "scope"), "Namespaced") ? SCOPE_NAMESPACED : SCOPE_CLUSTER;
        }
    }
    return SCOPE_UNKNOWN;
}

/* Roles, APIServices and some other kinds of Kubernetes' own take names that are no DNS names. */
static bool has_invalid_name(Identity id) {
    if (identity_is(id, "", "Namespace"))
        return !format_fits(FORMAT_DNS_LABEL, id.name);
    return !str_ends(id.group, ".k8s.io") &&
           (!format_fits(FORMAT_DNS_SUBDOMAIN, id.name) ||
            (*id.namespace && !format_fits(FORMAT_DNS_LABEL, id.namespace)));
}

/* Only a fault of its identity counts: with any other, an earlier version of the object may be live. */
static bool cannot_exist(const Owner *owner, const Object *object) {
    Identity id = object->id;
    bool invalid = has_invalid_name(id);
    if ((*id.namespace && !invalid) || (object->marks & MARK_NAME_UNKNOWN) ||
        owner->inventory->state != INVENTORY_WHOLE || !flux_spec_is_known(owner))
        return false;
    Scope scope = scope_of(owner, id);
    if (scope == SCOPE_CLUSTER)
        return invalid && !*id.namespace;
    return scope == SCOPE_NAMESPACED;
}

static bool is_taken_over(Planner *planner, const Owner *owner, const Object *object) {
    if (!is_bootstrap_object(planner->arena, owner, object))
        return false;
    vec_each (holder, &owner->cluster->owners) {
        attempt_steps(holder->inventory->objects.len);
        if (!owner_is_local(holder) || !owner_is_applied(holder))
            continue;
        vec_each (instance, &holder->inventory->objects) {
            if (!instance_takes_over(instance, object))
                continue;
            OwnerTransition *transition = planner_transition(planner, holder->key);
            const Object *live = view_find(transition_applied(planner, transition), instance->key);
            if (live && instance_takes_over(live, object))
                return true;
        }
    }
    return false;
}

Reason flux_spares(Planner *planner, const Owner *owner, const Object *live) {
    if (cannot_exist(owner, live))
        return REASON_NEVER_APPLIED;
    return is_taken_over(planner, owner, live) ? REASON_TAKEN_OVER : REASON_NONE;
}
