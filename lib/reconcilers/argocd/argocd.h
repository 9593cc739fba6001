/* Argo CD's two kinds of owner, as Argo CD 3.2 runs them.
 *
 * An Application renders its sources and applies the result. It has no inventory: it owns the live objects
 * that bear its tracking annotation, which the last Application to apply an object writes. An
 * ApplicationSet fills a template with the results of its generators, and owns the Applications that
 * come of it. */
#pragma once

#include "model/reconciler.h"

#define GROUP_ARGO "argoproj.io"
#define ARGO_SYNC_OPTIONS "argocd.argoproj.io/sync-options"
#define ARGO_TRACKING_ID "argocd.argoproj.io/tracking-id"
#define ARGO_FINALIZER "resources-finalizer.argocd.argoproj.io"

extern const Reconciler application_reconciler, application_set_reconciler;

static inline bool owner_is_application(const Owner *owner) {
    return owner->reconciler == &application_reconciler;
}

static inline bool owner_is_application_set(const Owner *owner) {
    return owner->reconciler == &application_set_reconciler;
}

/* Whether it is an Application or an ApplicationSet. */
static inline bool is_argo_definition(Identity id) {
    return identity_is(id, GROUP_ARGO, "Application") || identity_is(id, GROUP_ARGO, "ApplicationSet");
}

static inline const Node *definition_spec(const Object *definition) {
    return node_get(object_manifest(definition), "spec");
}
