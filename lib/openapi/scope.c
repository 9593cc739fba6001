#include "openapi/scope.h"

#include "base/str.h"

/* "*" stands for every kind that the other list lacks. */
typedef struct {
    const char *group;
    const char *const *cluster, *const *namespaced;
} GroupScopes;

/* Sorted by group. */
static const GroupScopes groups[] = {
    {"", WORDS("ComponentStatus", "Namespace", "Node", "PersistentVolume"),
     WORDS("Binding", "ConfigMap", "Endpoints", "Event", "LimitRange", "PersistentVolumeClaim", "Pod",
           "PodTemplate", "ReplicationController", "ResourceQuota", "Secret", "Service", "ServiceAccount")},
    {"acme.cert-manager.io", NULL, WORDS("*")},
    {"admissionregistration.k8s.io", WORDS("*"), NULL},
    {"apiextensions.crossplane.io",
     WORDS("CompositeResourceDefinition", "Composition", "CompositionRevision", "EnvironmentConfig",
           "ManagedResourceActivationPolicy", "ManagedResourceDefinition", "Usage"),
     NULL},
    {"apiextensions.k8s.io", WORDS("*"), NULL},
    {"apiregistration.k8s.io", WORDS("*"), NULL},
    {"apps", NULL, WORDS("*")},
    {"argoproj.io", WORDS("ClusterAnalysisTemplate", "ClusterWorkflowTemplate"), NULL},
    {"auditregistration.k8s.io", WORDS("*"), NULL},
    {"authentication.k8s.io", WORDS("SelfSubjectReview", "TokenReview"), NULL},
    {"authorization.k8s.io",
     WORDS("SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"),
     WORDS("LocalSubjectAccessReview")},
    {"autoscaling", NULL, WORDS("*")},
    {"batch", NULL, WORDS("*")},
    {"cdi.kubevirt.io", WORDS("CDI", "CDIConfig", "StorageProfile"), WORDS("DataSource", "DataVolume")},
    {"ceph.rook.io", NULL, WORDS("*")},
    {"cert-manager.io", WORDS("ClusterIssuer"), WORDS("Certificate", "CertificateRequest", "Issuer")},
    {"certificates.k8s.io", WORDS("CertificateSigningRequest", "ClusterTrustBundle"),
     WORDS("PodCertificateRequest")},
    {"certmanager.k8s.io", WORDS("ClusterIssuer"), WORDS("Certificate", "Issuer")},
    {"cilium.io",
     WORDS("CiliumBGPAdvertisement", "CiliumBGPClusterConfig", "CiliumBGPNodeConfig",
           "CiliumBGPNodeConfigOverride", "CiliumBGPPeerConfig", "CiliumBGPPeeringPolicy", "CiliumCIDRGroup",
           "CiliumClusterwideEnvoyConfig", "CiliumClusterwideNetworkPolicy", "CiliumEgressGatewayPolicy",
           "CiliumIdentity", "CiliumL2AnnouncementPolicy", "CiliumLoadBalancerIPPool", "CiliumNode",
           "CiliumPodIPPool", "TracingPolicy"),
     WORDS("CiliumEndpoint", "CiliumEnvoyConfig", "CiliumLocalRedirectPolicy", "CiliumNetworkPolicy",
           "CiliumNodeConfig")},
    {"constraints.gatekeeper.sh", WORDS("*"), NULL},
    {"coordination.k8s.io", NULL, WORDS("*")},
    {"crd.projectcalico.org",
     WORDS("BGPConfiguration", "BGPPeer", "FelixConfiguration", "GlobalNetworkPolicy", "GlobalNetworkSet",
           "HostEndpoint", "IPPool"),
     WORDS("NetworkPolicy", "NetworkSet")},
    {"discovery.k8s.io", NULL, WORDS("*")},
    {"events.k8s.io", NULL, WORDS("*")},
    {"extensions", WORDS("PodSecurityPolicy"),
     WORDS("DaemonSet", "Deployment", "Ingress", "NetworkPolicy", "ReplicaSet")},
    {"external-secrets.io", WORDS("ClusterExternalSecret", "ClusterPushSecret", "ClusterSecretStore"),
     WORDS("ExternalSecret", "PushSecret", "SecretStore")},
    {"flowcontrol.apiserver.k8s.io", WORDS("*"), NULL},
    {"fluxcd.controlplane.io", NULL,
     WORDS("FluxInstance", "FluxReport", "ResourceSet", "ResourceSetInputProvider")},
    {"gateway.networking.k8s.io", WORDS("GatewayClass"),
     WORDS("BackendTLSPolicy", "GRPCRoute", "Gateway", "HTTPRoute", "ReferenceGrant", "TCPRoute", "TLSRoute",
           "UDPRoute")},
    {"generators.external-secrets.io", WORDS("ClusterGenerator"), NULL},
    {"groupsnapshot.storage.k8s.io", WORDS("VolumeGroupSnapshotClass", "VolumeGroupSnapshotContent"),
     WORDS("VolumeGroupSnapshot")},
    {"helm.toolkit.fluxcd.io", NULL, WORDS("*")},
    {"image.toolkit.fluxcd.io", NULL, WORDS("*")},
    {"internal.apiserver.k8s.io", WORDS("*"), NULL},
    {"karpenter.k8s.aws", WORDS("AWSNodeTemplate", "EC2NodeClass"), NULL},
    {"karpenter.sh", WORDS("NodeClaim", "NodePool", "Provisioner"), NULL},
    {"keda.sh", WORDS("ClusterTriggerAuthentication"),
     WORDS("ScaledJob", "ScaledObject", "TriggerAuthentication")},
    {"kustomize.toolkit.fluxcd.io", NULL, WORDS("*")},
    {"kyverno.io", WORDS("ClusterCleanupPolicy", "ClusterPolicy", "GlobalContextEntry"),
     WORDS("CleanupPolicy", "Policy", "PolicyException")},
    {"longhorn.io", NULL, WORDS("*")},
    {"metallb.io", NULL, WORDS("*")},
    {"monitoring.coreos.com", NULL, WORDS("*")},
    {"networking.k8s.io", WORDS("IPAddress", "IngressClass", "ServiceCIDR"),
     WORDS("Ingress", "NetworkPolicy")},
    {"nfd.k8s-sigs.io", WORDS("NodeFeatureRule"), WORDS("NodeFeature")},
    {"node.k8s.io", WORDS("*"), NULL},
    {"notification.toolkit.fluxcd.io", NULL, WORDS("*")},
    {"operator.tigera.io", WORDS("APIServer", "Installation"), NULL},
    {"pkg.crossplane.io", WORDS("*"), NULL},
    {"policy", WORDS("PodSecurityPolicy"), WORDS("PodDisruptionBudget")},
    {"policy.networking.k8s.io", WORDS("AdminNetworkPolicy", "BaselineAdminNetworkPolicy"), NULL},
    {"postgresql.cnpg.io", WORDS("ClusterImageCatalog"),
     WORDS("Backup", "Cluster", "Database", "ImageCatalog", "Pooler", "ScheduledBackup")},
    {"rbac.authorization.k8s.io", WORDS("ClusterRole", "ClusterRoleBinding"), WORDS("Role", "RoleBinding")},
    {"resource.k8s.io", WORDS("DeviceClass", "DeviceTaintRule", "ResourceSlice"),
     WORDS("ResourceClaim", "ResourceClaimTemplate")},
    {"scheduling.k8s.io", WORDS("PriorityClass"), NULL},
    {"snapshot.storage.k8s.io", WORDS("VolumeSnapshotClass", "VolumeSnapshotContent"),
     WORDS("VolumeSnapshot")},
    {"source.extensions.fluxcd.io", NULL, WORDS("*")},
    {"source.toolkit.fluxcd.io", NULL, WORDS("*")},
    {"storage.k8s.io",
     WORDS("CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"),
     WORDS("CSIStorageCapacity")},
    {"storagemigration.k8s.io", WORDS("*"), NULL},
    {"tailscale.com", WORDS("Connector", "DNSConfig", "ProxyClass", "ProxyGroup", "Recorder"), NULL},
    {"templates.gatekeeper.sh", WORDS("*"), NULL},
    {"trust.cert-manager.io", WORDS("Bundle"), NULL},
    {"velero.io", NULL, WORDS("*")},
};

static int compare_group(const void *group, const void *entry) {
    return strcmp(group, ((const GroupScopes *)entry)->group);
}

Scope openapi_scope(const char *group, const char *kind) {
    const GroupScopes *scopes = bsearch(group, groups, COUNT_OF(groups), sizeof *groups, compare_group);
    if (!scopes)
        return SCOPE_UNKNOWN;
    if (words_contain(scopes->cluster, kind))
        return SCOPE_CLUSTER;
    if (words_contain(scopes->namespaced, kind) || words_contain(scopes->namespaced, "*"))
        return SCOPE_NAMESPACED;
    return words_contain(scopes->cluster, "*") ? SCOPE_CLUSTER : SCOPE_UNKNOWN;
}
