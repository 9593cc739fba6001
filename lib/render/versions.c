#include "render/versions.h"

const Node *instance_spec(const Node *document) {
    const char *kind = node_str(document, "kind");
    if (str_eq(kind, "FluxInstance"))
        return node_get(document, "spec");
    const Node *spec = node_at(document, str_eq(kind, "HelmRelease") ? "spec.values.instance" : "instance");
    return node_at(spec, "sync.url") || node_at(spec, "distribution.version") ? spec : NULL;
}

static const char *flux_version(const Object *object) {
    Identity id = object->id;
    if ((identity_is(id, "apps", "Deployment") && str_eq(id.name, "kustomize-controller")) ||
        (identity_is(id, "", "Namespace") && strstr(id.name, "flux")))
        return manifest_label(object_manifest(object), "app.kubernetes.io/version");
    if (identity_is(id, "fluxcd.controlplane.io", "FluxInstance") ||
        (identity_is(id, GROUP_FLUX_HELM, "HelmRelease") && strstr(id.name, "flux")))
        return node_str(instance_spec(object_manifest(object)), "distribution.version");
    return NULL;
}

static const char *kubernetes_version(const Object *object) {
    if (identity_is(object->id, "tuppr.home-operations.com", "KubernetesUpgrade"))
        return node_str(object_manifest(object), "spec.kubernetes.version");
    if (!identity_is(object->id, "upgrade.cattle.io", "Plan"))
        return NULL;
    /* Other plans upgrade the operating system. */
    const char *version = node_str(object_manifest(object), "spec.version");
    return strstr(version, "+k3s") || strstr(version, "+rke2") ? version : NULL;
}

static void take(Version *version, const char *text, int major) {
    Version read = {0};
    if (text && version_parse(text, &read) && read.major == major)
        *version = read;
}

void versions_learn(Cluster *cluster, const Object *object) {
    if (!cluster->flux.major)
        take(&cluster->flux, flux_version(object), 2);
    if (!cluster->kubernetes.major)
        take(&cluster->kubernetes, kubernetes_version(object), 1);
}

bool versions_agree(const Object *a, const Object *b) {
    return str_eq(flux_version(a), flux_version(b)) && str_eq(kubernetes_version(a), kubernetes_version(b));
}
