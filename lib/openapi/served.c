#include "openapi/served.h"

#include "base/str.h"

#define KUSTOMIZE GROUP_FLUX_KUSTOMIZE "/"
#define SOURCE GROUP_FLUX_SOURCE "/"
#define HELM GROUP_FLUX_HELM "/"
#define NOTIFICATION GROUP_FLUX_NOTIFICATION "/"
#define IMAGE "image.toolkit.fluxcd.io/"
#define ADMISSION "admissionregistration.k8s.io/"
#define FLOW_CONTROL "flowcontrol.apiserver.k8s.io/"

/* The first row that fits counts. */
static const ServedSpan spans[] = {
    {ADMISSION "v1", WORDS("MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"), 36, 0, NULL},
    {ADMISSION "v1", WORDS("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"), 30, 0, NULL},
    {ADMISSION "v1beta1", WORDS("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"), 0, 22,
     ADMISSION "v1"},
    {"apiextensions.k8s.io/v1beta1", NULL, 0, 22, "apiextensions.k8s.io/v1"},
    {"apiregistration.k8s.io/v1beta1", NULL, 0, 22, "apiregistration.k8s.io/v1"},
    {"apps/v1beta1", NULL, 0, 16, "apps/v1"},
    {"apps/v1beta2", NULL, 0, 16, "apps/v1"},
    {"autoscaling/v2", NULL, 23, 0, NULL},
    {"autoscaling/v2beta1", NULL, 0, 25, "autoscaling/v2"},
    {"autoscaling/v2beta2", NULL, 0, 26, "autoscaling/v2"},
    {"batch/v1", WORDS("CronJob"), 21, 0, NULL},
    {"batch/v1beta1", NULL, 0, 25, "batch/v1"},
    {"batch/v2alpha1", NULL, 0, 21, "batch/v1"},
    {"certificates.k8s.io/v1beta1", WORDS("CertificateSigningRequest"), 0, 22, "certificates.k8s.io/v1"},
    {"coordination.k8s.io/v1beta1", WORDS("Lease"), 0, 22, "coordination.k8s.io/v1"},
    {"discovery.k8s.io/v1", NULL, 21, 0, NULL},
    {"discovery.k8s.io/v1beta1", NULL, 0, 25, "discovery.k8s.io/v1"},
    {"events.k8s.io/v1beta1", NULL, 0, 25, "events.k8s.io/v1"},
    {"extensions/v1beta1", WORDS("DaemonSet", "Deployment", "ReplicaSet"), 0, 16, "apps/v1"},
    {"extensions/v1beta1", WORDS("Ingress"), 0, 22, "networking.k8s.io/v1"},
    {"extensions/v1beta1", WORDS("NetworkPolicy"), 0, 16, "networking.k8s.io/v1"},
    {"extensions/v1beta1", WORDS("PodSecurityPolicy"), 0, 16, NULL},
    {FLOW_CONTROL "v1", NULL, 29, 0, NULL},
    {FLOW_CONTROL "v1beta1", NULL, 0, 26, FLOW_CONTROL "v1"},
    {FLOW_CONTROL "v1beta2", NULL, 0, 29, FLOW_CONTROL "v1"},
    {FLOW_CONTROL "v1beta3", NULL, 0, 32, FLOW_CONTROL "v1"},
    {"networking.k8s.io/v1", WORDS("IPAddress", "ServiceCIDR"), 33, 0, NULL},
    {"networking.k8s.io/v1", WORDS("Ingress", "IngressClass"), 19, 0, NULL},
    {"networking.k8s.io/v1beta1", WORDS("Ingress", "IngressClass"), 0, 22, "networking.k8s.io/v1"},
    {"node.k8s.io/v1beta1", NULL, 0, 25, "node.k8s.io/v1"},
    {"policy/v1", NULL, 21, 0, NULL},
    {"policy/v1beta1", WORDS("PodDisruptionBudget"), 0, 25, "policy/v1"},
    {"policy/v1beta1", WORDS("PodSecurityPolicy"), 0, 25, NULL},
    {"rbac.authorization.k8s.io/v1alpha1", NULL, 0, 23, "rbac.authorization.k8s.io/v1"},
    {"rbac.authorization.k8s.io/v1beta1", NULL, 0, 22, "rbac.authorization.k8s.io/v1"},
    {"resource.k8s.io/v1", NULL, 34, 0, NULL},
    {"scheduling.k8s.io/v1beta1", WORDS("PriorityClass"), 0, 22, "scheduling.k8s.io/v1"},
    {"storage.k8s.io/v1", WORDS("VolumeAttributesClass"), 34, 0, NULL},
    {"storage.k8s.io/v1beta1", WORDS("CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"), 0, 22,
     "storage.k8s.io/v1"},
    {"storage.k8s.io/v1beta1", WORDS("CSIStorageCapacity"), 0, 27, "storage.k8s.io/v1"},

    {HELM "v2", NULL, 3, 0, NULL},
    {HELM "v2beta1", NULL, 0, 7, HELM "v2"},
    {HELM "v2beta2", NULL, 2, 8, HELM "v2"},
    {IMAGE "v1", NULL, 7, 0, NULL},
    {IMAGE "v1beta1", NULL, 0, 7, IMAGE "v1"},
    {IMAGE "v1beta2", NULL, 0, 9, IMAGE "v1"},
    {KUSTOMIZE "v1beta1", NULL, 0, 7, KUSTOMIZE "v1"},
    {KUSTOMIZE "v1beta2", NULL, 0, 8, KUSTOMIZE "v1"},
    {NOTIFICATION "v1beta1", WORDS("Alert", "Provider"), 0, 7, NOTIFICATION "v1beta3"},
    {NOTIFICATION "v1beta1", WORDS("Receiver"), 0, 7, NOTIFICATION "v1"},
    {NOTIFICATION "v1beta2", WORDS("Alert", "Provider"), 0, 9, NOTIFICATION "v1beta3"},
    {NOTIFICATION "v1beta2", WORDS("Receiver"), 0, 9, NOTIFICATION "v1"},
    {NOTIFICATION "v1beta3", WORDS("Alert", "Provider"), 2, 0, NULL},
    {SOURCE "v1", WORDS("Bucket"), 4, 0, NULL},
    {SOURCE "v1", WORDS("ExternalArtifact"), 7, 0, NULL},
    {SOURCE "v1", WORDS("HelmChart", "HelmRepository"), 3, 0, NULL},
    {SOURCE "v1", WORDS("OCIRepository"), 6, 0, NULL},
    {SOURCE "v1beta1", NULL, 0, 7, SOURCE "v1"},
    {SOURCE "v1beta2", NULL, 0, 8, SOURCE "v1"},
    {"source.extensions.fluxcd.io/v1beta1", NULL, 7, 0, NULL},
};

const ServedSpan *served_span(const char *api_version, const char *kind) {
    for (const ServedSpan *span = spans; span < spans + COUNT_OF(spans); span++) {
        if (str_eq(span->api_version, api_version) && (!span->kinds || words_contain(span->kinds, kind)))
            return span;
    }
    return NULL;
}

bool group_is_flux(const char *group) {
    return str_ends(group, ".fluxcd.io");
}
