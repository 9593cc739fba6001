#include "openapi/scope.h"

#include "base/words.h"

/* Kinds are separated by spaces. "*" stands for every kind that the other list lacks. */
typedef struct {
    const char *group;
    const char *cluster, *namespaced;
} GroupScopes;

/* Sorted by group. */
static const GroupScopes groups[] = {
    {"", "ComponentStatus Namespace Node PersistentVolume",
     "Binding ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate "
     "ReplicationController ResourceQuota Secret Service ServiceAccount"},
    {"acme.cert-manager.io", "", "*"},
    {"admissionregistration.k8s.io", "*", ""},
    {"apiextensions.crossplane.io",
     "CompositeResourceDefinition Composition CompositionRevision EnvironmentConfig "
     "ManagedResourceActivationPolicy ManagedResourceDefinition Usage",
     ""},
    {"apiextensions.k8s.io", "*", ""},
    {"apiregistration.k8s.io", "*", ""},
    {"apps", "", "*"},
    {"argoproj.io", "ClusterAnalysisTemplate ClusterWorkflowTemplate", ""},
    {"auditregistration.k8s.io", "*", ""},
    {"authentication.k8s.io", "SelfSubjectReview TokenReview", ""},
    {"authorization.k8s.io", "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
     "LocalSubjectAccessReview"},
    {"autoscaling", "", "*"},
    {"batch", "", "*"},
    {"cdi.kubevirt.io", "CDI CDIConfig StorageProfile", "DataSource DataVolume"},
    {"ceph.rook.io", "", "*"},
    {"cert-manager.io", "ClusterIssuer", "Certificate CertificateRequest Issuer"},
    {"certificates.k8s.io", "CertificateSigningRequest ClusterTrustBundle", "PodCertificateRequest"},
    {"certmanager.k8s.io", "ClusterIssuer", "Certificate Issuer"},
    {"cilium.io",
     "CiliumBGPAdvertisement CiliumBGPClusterConfig CiliumBGPNodeConfig CiliumBGPNodeConfigOverride "
     "CiliumBGPPeerConfig CiliumBGPPeeringPolicy CiliumCIDRGroup CiliumClusterwideEnvoyConfig "
     "CiliumClusterwideNetworkPolicy CiliumEgressGatewayPolicy CiliumIdentity CiliumL2AnnouncementPolicy "
     "CiliumLoadBalancerIPPool CiliumNode CiliumPodIPPool TracingPolicy",
     "CiliumEndpoint CiliumEnvoyConfig CiliumLocalRedirectPolicy CiliumNetworkPolicy CiliumNodeConfig"},
    {"constraints.gatekeeper.sh", "*", ""},
    {"coordination.k8s.io", "", "*"},
    {"crd.projectcalico.org",
     "BGPConfiguration BGPPeer FelixConfiguration GlobalNetworkPolicy GlobalNetworkSet HostEndpoint IPPool",
     "NetworkPolicy NetworkSet"},
    {"discovery.k8s.io", "", "*"},
    {"events.k8s.io", "", "*"},
    {"extensions", "PodSecurityPolicy", "DaemonSet Deployment Ingress NetworkPolicy ReplicaSet"},
    {"external-secrets.io", "ClusterExternalSecret ClusterPushSecret ClusterSecretStore",
     "ExternalSecret PushSecret SecretStore"},
    {"flowcontrol.apiserver.k8s.io", "*", ""},
    {"fluxcd.controlplane.io", "", "FluxInstance FluxReport ResourceSet ResourceSetInputProvider"},
    {"gateway.networking.k8s.io", "GatewayClass",
     "BackendTLSPolicy GRPCRoute Gateway HTTPRoute ReferenceGrant TCPRoute TLSRoute UDPRoute"},
    {"generators.external-secrets.io", "ClusterGenerator", ""},
    {"groupsnapshot.storage.k8s.io", "VolumeGroupSnapshotClass VolumeGroupSnapshotContent",
     "VolumeGroupSnapshot"},
    {"helm.toolkit.fluxcd.io", "", "*"},
    {"image.toolkit.fluxcd.io", "", "*"},
    {"internal.apiserver.k8s.io", "*", ""},
    {"karpenter.k8s.aws", "AWSNodeTemplate EC2NodeClass", ""},
    {"karpenter.sh", "NodeClaim NodePool Provisioner", ""},
    {"keda.sh", "ClusterTriggerAuthentication", "ScaledJob ScaledObject TriggerAuthentication"},
    {"kustomize.toolkit.fluxcd.io", "", "*"},
    {"kyverno.io", "ClusterCleanupPolicy ClusterPolicy GlobalContextEntry",
     "CleanupPolicy Policy PolicyException"},
    {"longhorn.io", "", "*"},
    {"metallb.io", "", "*"},
    {"monitoring.coreos.com", "", "*"},
    {"networking.k8s.io", "IPAddress IngressClass ServiceCIDR", "Ingress NetworkPolicy"},
    {"nfd.k8s-sigs.io", "NodeFeatureRule", "NodeFeature"},
    {"node.k8s.io", "*", ""},
    {"notification.toolkit.fluxcd.io", "", "*"},
    {"operator.tigera.io", "APIServer Installation", ""},
    {"pkg.crossplane.io", "*", ""},
    {"policy", "PodSecurityPolicy", "PodDisruptionBudget"},
    {"policy.networking.k8s.io", "AdminNetworkPolicy BaselineAdminNetworkPolicy", ""},
    {"postgresql.cnpg.io", "ClusterImageCatalog",
     "Backup Cluster Database ImageCatalog Pooler ScheduledBackup"},
    {"rbac.authorization.k8s.io", "ClusterRole ClusterRoleBinding", "Role RoleBinding"},
    {"resource.k8s.io", "DeviceClass DeviceTaintRule ResourceSlice", "ResourceClaim ResourceClaimTemplate"},
    {"scheduling.k8s.io", "PriorityClass", ""},
    {"snapshot.storage.k8s.io", "VolumeSnapshotClass VolumeSnapshotContent", "VolumeSnapshot"},
    {"source.extensions.fluxcd.io", "", "*"},
    {"source.toolkit.fluxcd.io", "", "*"},
    {"storage.k8s.io", "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
     "CSIStorageCapacity"},
    {"storagemigration.k8s.io", "*", ""},
    {"tailscale.com", "Connector DNSConfig ProxyClass ProxyGroup Recorder", ""},
    {"templates.gatekeeper.sh", "*", ""},
    {"trust.cert-manager.io", "Bundle", ""},
    {"velero.io", "", "*"},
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
    if (words_contain(scopes->namespaced, kind) || str_eq(scopes->namespaced, "*"))
        return SCOPE_NAMESPACED;
    return str_eq(scopes->cluster, "*") ? SCOPE_CLUSTER : SCOPE_UNKNOWN;
}
