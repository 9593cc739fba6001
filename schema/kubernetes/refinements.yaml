# What the API server checks in code, and so its OpenAPI does not tell. generate.py adds it.
#
# A section names definitions by the end of their names, and may end in "since 1.N" or
# "before 1.N". Its keys are paths ("." is the value itself, "[]" each entry of a list or map,
# "$name" the object's name), or conditions: "when FIELD[=A|B]" and "unless FIELD[=A|B]".
#
#   required, optional, forbidden    an empty string or list counts as absent
#   1..9, size=1..9                  bounds of a number; of a string, list or map
#   is=A|B, also=C, extensible       the values allowed; more of them; a cluster may allow others
#   dns-label, keys=dns-label        a format of lib/syntax/format.h, for a string or for keys
#   pattern=RE, unique[=FIELD|..]
#   exactly-one=A|B                  also at-least-one and at-most-one; * is every field that is a map
#   check=NAME                       an invariant of lib/openapi/invariants.h
#   default=VALUE                    what absence means
#   assigned, unassigned             if it is absent, the server chooses a value; here it does not
#   ignored                          any value passes, as Flux removes it
#   frozen                           no release will add a field

# Metadata and selectors
$metadata:
  labels: keys=qualified-name
  labels[]: label-value
  annotations: keys=annotation-key check=annotation-size
  finalizers[]: qualified-name
  generation: 0..
  creationTimestamp: ignored
  managedFields: forbidden
ObjectMeta: {.: frozen}
LabelSelector:
  .: frozen
  matchLabels: keys=qualified-name
  matchLabels[]: label-value
LabelSelectorRequirement:
  .: frozen
  key: qualified-name
  operator: is=In|NotIn|Exists|DoesNotExist
  values[]: label-value
  when operator=In|NotIn: {values: required}
  when operator=Exists|DoesNotExist: {values: forbidden}
NodeSelectorRequirement:
  key: qualified-name
  when operator=In|NotIn: {values: required}
  when operator=Exists|DoesNotExist: {values: forbidden}
  when operator=Gt|Lt: {values: required size=..1}

# Pods
PodTemplateSpec:
  metadata.labels: keys=qualified-name
  metadata.labels[]: label-value
  metadata.annotations: keys=annotation-key check=annotation-size
  spec: required
core.v1.Pod: {spec: required, spec.serviceAccountName: assigned, spec.nodeName: assigned, spec.enableServiceLinks: default=true}
core.v1.PodTemplate: {template: required}
PodSpec:
  .: check=pod
  activeDeadlineSeconds: 1..
  dnsPolicy: default=ClusterFirst
  ephemeralContainers: forbidden
  hostname: dns-label
  nodeName: dns-subdomain
  nodeSelector: keys=qualified-name
  nodeSelector[]: label-value
  priorityClassName: dns-subdomain
  restartPolicy: default=Always
  runtimeClassName: dns-subdomain
  schedulerName: default=default-scheduler
  serviceAccountName: dns-subdomain
  subdomain: dns-label
  terminationGracePeriodSeconds: default=30
  when dnsPolicy=None: {dnsConfig: required, dnsConfig.nameservers: required}
core.v1.Container:
  name: dns-label
  image: required
  imagePullPolicy: assigned
  ports: unique=name
  restartPolicy: is=Always|Never|OnFailure
  livenessProbe.successThreshold: ..1
  startupProbe.successThreshold: ..1
  readinessProbe.terminationGracePeriodSeconds: forbidden
  terminationMessagePath: default=/dev/termination-log
  terminationMessagePolicy: default=File
ContainerPort: {name: port-name, containerPort: 1..65535, hostPort: 0..65535}
ContainerResizePolicy: {resourceName: is=cpu|memory, restartPolicy: is=NotRequired|RestartContainer}
EnvVar: {name: env-name, when value: {valueFrom: forbidden}}
EnvVarSource:
  .: exactly-one=*
  fieldRef.fieldPath: >-
    pattern=^(metadata\.(name|namespace|uid|(labels|annotations)\['.+'\])|spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?)$
EnvFromSource: {.: exactly-one=*, prefix: env-name}
ConfigMapEnvSource SecretEnvSource: {name: required name-prefix}
ConfigMapKeySelector SecretKeySelector: {name: required dns-subdomain, key: config-key}
ObjectFieldSelector: {apiVersion: default=v1 is=v1}
ResourceFieldSelector:
  resource: pattern=^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.*)$
core.v1.ResourceRequirements:
  .: check=resources
  limits: keys=container-resource
  limits[]: 0..
  requests: keys=container-resource
  requests[]: 0..
Probe:
  .: exactly-one=*
  initialDelaySeconds: 0..
  timeoutSeconds: 0.. default=1
  periodSeconds: 0.. default=10
  successThreshold: 0.. default=1
  failureThreshold: 0.. default=3
  terminationGracePeriodSeconds: 1..
LifecycleHandler: {.: exactly-one=*}
ExecAction: {command: required}
HTTPGetAction: {port: 1..65535 port-name, path: default=/, scheme: default=HTTP}
HTTPHeader: {name: "pattern=^[-A-Za-z0-9]+$", value: optional}
TCPSocketAction: {port: 1..65535 port-name}
GRPCAction: {port: 1..65535}
SleepAction: {seconds: optional 0..}
core.v1.SecurityContext: {.: check=privileges, runAsUser: 0..2147483647, runAsGroup: 0..2147483647}
PodSecurityContext:
  runAsUser: 0..2147483647
  runAsGroup: 0..2147483647
  fsGroup: 0..2147483647
  supplementalGroups[]: 0..2147483647
  seLinuxChangePolicy: is=MountOption|Recursive
  sysctls: unique=name
Sysctl: {name: "pattern=^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$", value: optional}
SeccompProfile: {localhostProfile: relative-path, unless type=Localhost: {localhostProfile: forbidden}}
AppArmorProfile: {when type=Localhost: {localhostProfile: required}}
HostAlias: {ip: ip, "hostnames[]": dns-subdomain}
PodDNSConfig: {nameservers: size=..3, "nameservers[]": ip, searches: size=..32}
PodDNSConfigOption: {name: required}
PodOS: {name: is=linux|windows}
PodReadinessGate: {conditionType: qualified-name}
PodSchedulingGate: {name: qualified-name}
PodResourceClaim: {.: exactly-one=resourceClaimName|resourceClaimTemplateName, name: dns-label}

# Scheduling
core.v1.Toleration:
  key: qualified-name
  operator: default=Equal
  unless key: {operator: required is=Exists}
  when operator=Exists: {value: forbidden}
  when operator=Equal: {value: label-value}
  when tolerationSeconds: {effect: required is=NoExecute}
core.v1.Toleration since 1.35: {operator: is=Equal|Exists|Gt|Lt}
PodAffinityTerm: {topologyKey: qualified-name, "namespaces[]": dns-label}
WeightedPodAffinityTerm: {weight: 1..100}
PreferredSchedulingTerm: {weight: 1..100, preference: optional}
TopologySpreadConstraint:
  maxSkew: 1..
  minDomains: 1..
  when minDomains: {whenUnsatisfiable: is=DoNotSchedule}
PriorityClass: {.: check=priority, value: optional, preemptionPolicy: default=PreemptLowerPriority}
RuntimeClass: {handler: dns-label}

# Volumes
core.v1.Volume: {.: at-most-one=*, name: dns-label}
VolumeMount:
  .: at-most-one=subPath|subPathExpr
  subPath: relative-path
  subPathExpr: relative-path
  recursiveReadOnly: is=Disabled|IfPossible|Enabled
ConfigMapVolumeSource: {name: required, defaultMode: 0..511 default=420}
SecretVolumeSource: {secretName: required, defaultMode: 0..511 default=420}
DownwardAPIVolumeSource ProjectedVolumeSource: {defaultMode: 0..511 default=420}
DownwardAPIVolumeFile:
  .: exactly-one=*
  path: relative-path
  mode: 0..511
  fieldRef.fieldPath: pattern=^metadata\.(name|namespace|uid|(labels|annotations)(\['.+'\])?)$
  resourceFieldRef.containerName: required
KeyToPath: {path: relative-path, mode: 0..511}
VolumeProjection: {.: at-most-one=*}
ConfigMapProjection SecretProjection: {name: required}
ServiceAccountTokenProjection: {expirationSeconds: 600..4294967296 default=3600, path: relative-path}
EmptyDirVolumeSource: {sizeLimit: 0..}
EphemeralVolumeSource: {volumeClaimTemplate: required}
HostPathVolumeSource LocalVolumeSource: {path: no-backsteps}
NFSVolumeSource: {path: absolute-path}
CSIVolumeSource CSIPersistentVolumeSource: {driver: driver-name}
core.v1.PersistentVolume: {spec: required}
core.v1.PersistentVolumeClaim: {spec: required, spec.storageClassName: assigned, spec.volumeName: assigned}
PersistentVolumeClaimSpec PersistentVolumeSpec:
  accessModes: required check=access-modes
  storageClassName: dns-subdomain
  volumeAttributesClassName: dns-subdomain
  volumeMode: default=Filesystem
PersistentVolumeClaimSpec:
  .: check=claim
  resources: required
  resources.requests: required
  dataSourceRef.apiGroup: dns-subdomain
PersistentVolumeSpec:
  .: >-
    check=persistent-volume
    exactly-one=awsElasticBlockStore|azureDisk|azureFile|cephfs|cinder|csi|fc|flexVolume|flocker|gcePersistentDisk|glusterfs|hostPath|iscsi|local|nfs|photonPersistentDisk|portworxVolume|quobyte|rbd|scaleIO|storageos|vsphereVolume
  capacity: required size=..1
  when local: {nodeAffinity: required}
VolumeNodeAffinity: {required: required}
StorageClass:
  provisioner: annotation-key
  reclaimPolicy: is=Delete|Retain default=Delete
  volumeBindingMode: default=Immediate
CSIDriver: {spec: optional}
CSIDriverSpec:
  attachRequired: default=true
  fsGroupPolicy: is=File|None|ReadWriteOnceWithFSType
  volumeLifecycleModes: assigned
  volumeLifecycleModes[]: is=Ephemeral|Persistent
storage.v1.TokenRequest: {audience: optional}

# Workloads
apps.v1.Deployment apps.v1.DaemonSet apps.v1.ReplicaSet apps.v1.StatefulSet batch.v1.Job batch.v1.CronJob: {spec: required}
DeploymentSpec DaemonSetSpec ReplicaSetSpec StatefulSetSpec:
  .: check=workload
  minReadySeconds: 0..
  template: required
  template.spec.restartPolicy: is=Always
  template.spec.activeDeadlineSeconds: forbidden
DeploymentSpec ReplicaSetSpec StatefulSetSpec ReplicationControllerSpec: {replicas: 0..}
DeploymentSpec DaemonSetSpec: {revisionHistoryLimit: 0..}
DeploymentSpec: {.: check=deployment}
DeploymentStrategy: {when type=Recreate: {rollingUpdate: forbidden}}
RollingUpdateDeployment: {maxSurge: 0.. percent, maxUnavailable: 0.. share}
DaemonSetUpdateStrategy:
  .: check=daemon-set-strategy
  type: default=RollingUpdate
  when type=RollingUpdate: {rollingUpdate.maxSurge: 0.. share, rollingUpdate.maxUnavailable: 0.. share}
apps.v1.StatefulSet: {$name: dns-label}
StatefulSetSpec:
  podManagementPolicy: default=OrderedReady
  serviceName: dns-label
  ordinals.start: 0..
  volumeClaimTemplates[].apiVersion: assigned
  volumeClaimTemplates[].kind: assigned
  volumeClaimTemplates[].metadata: required
  volumeClaimTemplates[].metadata.name: required dns-label
  volumeClaimTemplates[].spec.storageClassName: unassigned
StatefulSetUpdateStrategy: {rollingUpdate.partition: 0.., when type=OnDelete: {rollingUpdate: forbidden}}
StatefulSetUpdateStrategy since 1.37: {type: is=OnDelete|Recreate|RollingUpdate}
StatefulSetPersistentVolumeClaimRetentionPolicy: {whenDeleted: is=Delete|Retain, whenScaled: is=Delete|Retain}
ControllerRevision: {revision: optional}
batch.v1.Job: {spec: check=job}
JobSpec:
  activeDeadlineSeconds: 0..
  backoffLimit: 0..
  backoffLimitPerIndex: 0..
  completionMode: default=NonIndexed
  completions: 0.. default=1
  parallelism: 0..
  selector: assigned
  ttlSecondsAfterFinished: 0..
  template.spec.restartPolicy: required is=Never|OnFailure
  unless completionMode=Indexed: {backoffLimitPerIndex: forbidden, successPolicy: forbidden}
  when podFailurePolicy: {template.spec.restartPolicy: is=Never}
batch.v1.PodFailurePolicy: {rules: optional}
PodFailurePolicyRule: {.: exactly-one=onExitCodes|onPodConditions}
PodFailurePolicyOnPodConditionsPattern: {type: qualified-name, status: optional default=True is=True|False|Unknown}
batch.v1.CronJob: {$name: dns-subdomain size=..52}
CronJobSpec:
  schedule: cron
  timeZone: "pattern=^[-A-Za-z0-9._+]{1,14}(/[-A-Za-z0-9._+]{1,14})*$"
  failedJobsHistoryLimit: 0..
  successfulJobsHistoryLimit: 0..
  startingDeadlineSeconds: 0..
  jobTemplate.spec: required
  jobTemplate.spec.selector: forbidden
  jobTemplate.spec.manualSelector: forbidden
PodDisruptionBudget: {$name: path-segment}
PodDisruptionBudgetSpec:
  .: at-most-one=minAvailable|maxUnavailable
  minAvailable: 0.. share
  maxUnavailable: 0.. share
HorizontalPodAutoscaler: {spec: required}
HorizontalPodAutoscalerSpec: {.: check=autoscaler, maxReplicas: 1.., minReplicas: 0..}
v1.HorizontalPodAutoscalerSpec: {targetCPUUtilizationPercentage: 1..}
CrossVersionObjectReference: {kind: path-segment, name: path-segment}
MetricSpec:
  .: at-most-one=*
  type: is=ContainerResource|External|Object|Pods|Resource
  when type=ContainerResource: {containerResource: required}
  when type=External: {external: required}
  when type=Object: {object: required}
  when type=Pods: {pods: required, pods.target.averageValue: required}
  when type=Resource: {resource: required}
MetricIdentifier: {name: path-segment}
MetricTarget: {type: is=AverageValue|Utilization|Value, averageUtilization: 1.., value: 0.., averageValue: 0..}
ResourceMetricSource ContainerResourceMetricSource: {target: exactly-one=averageUtilization|averageValue}
ExternalMetricSource: {target: exactly-one=value|averageValue}
ObjectMetricSource: {target: at-least-one=value|averageValue}
HPAScalingRules: {selectPolicy: is=Disabled|Max|Min, stabilizationWindowSeconds: 0..3600}
HPAScalingPolicy: {type: is=Percent|Pods, value: 1.., periodSeconds: 1..1800}

# Configuration
core.v1.Namespace: {$name: dns-label}
core.v1.ConfigMap: {.: check=config-map, data: keys=config-key, binaryData: keys=config-key}
core.v1.Secret: {.: check=secret, data: keys=config-key, stringData: keys=config-key, type: default=Opaque}
LimitRangeSpec: {limits: optional unique=type}
LimitRangeItem:
  .: check=limit-range
  type: pattern=^(Pod|Container|PersistentVolumeClaim|.+/.+)$
  when type=Pod: {default: forbidden, defaultRequest: forbidden}
  when type=Pod|Container:
    {max: keys=container-resource, min: keys=container-resource, default: keys=container-resource,
     defaultRequest: keys=container-resource}
ResourceQuotaSpec: {hard: keys=quota-resource, "hard[]": 0..}

# Networking
core.v1.Service: {$name: dns-label, spec: required}
core.v1.Service before 1.36: {$name: dns-1035-label}
ServiceSpec:
  .: check=service
  type: default=ClusterIP
  clusterIP: cluster-ip
  clusterIPs[]: cluster-ip
  externalIPs[]: ip
  ipFamilies: unique
  loadBalancerClass: qualified-name assigned
  ports: unique=name
  selector: keys=qualified-name
  selector[]: label-value
  when type=ClusterIP: {"ports[].nodePort": forbidden, unless externalIPs: {externalTrafficPolicy: forbidden}}
  when type=ExternalName: {externalName: required external-name, clusterIP: forbidden}
  when clusterIP=None: {type: is=ClusterIP}
  unless type=LoadBalancer:
    loadBalancerClass: forbidden
    loadBalancerSourceRanges: forbidden
    allocateLoadBalancerNodePorts: forbidden
    healthCheckNodePort: forbidden
  when type=LoadBalancer: {"loadBalancerSourceRanges[]": cidr}
  when sessionAffinity=ClientIP: {sessionAffinityConfig.clientIP.timeoutSeconds: 1..86400}
ServicePort:
  name: dns-label
  port: 1..65535
  nodePort: 0..65535
  targetPort: 0..65535 port-name
  appProtocol: qualified-name
EndpointSubset: {.: at-least-one=addresses|notReadyAddresses}
EndpointAddress: {ip: ip, hostname: dns-label}
EndpointPort: {name: dns-label}
core.v1.EndpointPort: {port: 1..65535}
EndpointSlice:
  endpoints: optional
  when addressType=IPv4: {"endpoints[].addresses[]": ipv4}
  when addressType=IPv6: {"endpoints[].addresses[]": ipv6}
networking.v1.Ingress networking.v1.IngressClass: {spec: required}
IngressSpec: {.: at-least-one=defaultBackend|rules, ingressClassName: dns-subdomain}
IngressRule: {host: ingress-host}
IngressTLS: {"hosts[]": wildcard-host, secretName: dns-subdomain}
HTTPIngressPath:
  path: absolute-path
  when pathType=Exact|Prefix: {path: required ingress-path}
IngressBackend: {.: exactly-one=*}
IngressServiceBackend: {name: dns-label, port: required}
IngressServiceBackend before 1.36: {name: dns-1035-label}
ServiceBackendPort: {.: exactly-one=name|number, name: port-name, number: 0..65535, unless name: {number: 1..}}
IngressClassSpec: {controller: required domain-path}
IngressClassParametersReference: {scope: is=Cluster|Namespace, when scope=Namespace: {namespace: required}}
NetworkPolicySpec: {policyTypes: size=..2}
NetworkPolicyPeer:
  .: at-least-one=*
  when ipBlock: {podSelector: forbidden, namespaceSelector: forbidden}
NetworkPolicyPort: {.: check=port-range, port: 1..65535 port-name, endPort: 1..65535, when endPort: {port: required}}
IPBlock: {cidr: cidr, "except[]": cidr}
IPAddress: {$name: ip}

# Access control
rbac.v1.Role rbac.v1.ClusterRole rbac.v1.RoleBinding rbac.v1.ClusterRoleBinding CertificateSigningRequest:
  $name: path-segment
ClusterTrustBundle core.v1.Event: {$name: path-segment}
rbac.v1.PolicyRule:
  unless nonResourceURLs: {apiGroups: required, resources: required}
  when nonResourceURLs: {apiGroups: forbidden, resources: forbidden, resourceNames: forbidden}
rbac.v1.Role: {"rules[].nonResourceURLs": forbidden}
AggregationRule: {clusterRoleSelectors: required}
RoleRef:
  apiGroup: optional default=rbac.authorization.k8s.io is=rbac.authorization.k8s.io
  kind: is=ClusterRole|Role
  name: path-segment
rbac.v1.Subject:
  kind: is=Group|ServiceAccount|User
  when kind=ServiceAccount: {name: dns-subdomain, apiGroup: forbidden}
  when kind=Group|User: {apiGroup: is=rbac.authorization.k8s.io}
rbac.v1.ClusterRoleBinding: {roleRef.kind: is=ClusterRole, "subjects[]": check=cluster-subject}

# Extending the API
ValidatingWebhook MutatingWebhook:
  name: qualified-domain
  sideEffects: is=None|NoneOnDryRun
  timeoutSeconds: 1..30
  admissionReviewVersions: unique
  admissionReviewVersions[]: dns-1035-label
MutatingWebhook: {reinvocationPolicy: is=IfNeeded|Never}
WebhookClientConfig: {.: exactly-one=service|url, url: "pattern=(?i)^https://"}
admissionregistration.v1.ServiceReference apiextensions.v1.ServiceReference: {port: 1..65535, path: absolute-path}
RuleWithOperations NamedRuleWithOperations:
  apiGroups: required
  apiVersions: required
  operations: required
  resources: required
  scope: is=*|Cluster|Namespaced
v1.ValidatingAdmissionPolicy v1.ValidatingAdmissionPolicyBinding: {spec: required}
v1.ValidatingAdmissionPolicySpec:
  .: at-least-one=validations|auditAnnotations
  matchConstraints: required
  matchConstraints.resourceRules: required
v1.ValidatingAdmissionPolicyBindingSpec: {policyName: required dns-subdomain, validationActions: required}
APIService: {$name: path-segment}
APIServiceSpec: {version: required dns-1035-label, groupPriorityMinimum: 1..20000, versionPriority: 1..1000}
CustomResourceDefinition: {.: check=definition}
CustomResourceDefinitionSpec: {group: dns-subdomain, scope: is=Cluster|Namespaced, versions: unique=name}
CustomResourceDefinitionNames:
  plural: dns-1035-label
  singular: dns-1035-label
  kind: &kind "pattern=^[A-Za-z]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?$"
  listKind: *kind
  shortNames[]: dns-1035-label
  categories[]: dns-1035-label
CustomResourceDefinitionVersion:
  name: dns-1035-label
  served: optional
  storage: optional
  schema: required
  schema.openAPIV3Schema: required check=structural
  schema.openAPIV3Schema.type: is=object
CustomResourceColumnDefinition: {type: is=boolean|date|integer|number|string, jsonPath: "pattern=^\\."}
CustomResourceConversion: {strategy: is=None|Webhook, when strategy=Webhook: {webhook: required}}
FlowSchemaSpec: {matchingPrecedence: 0..10000}

# Devices
resource.v1.ResourceClaim resource.v1.ResourceClaimTemplate: {spec: optional}
ResourceClaimTemplateSpec: {spec: optional}
DeviceRequest: {.: exactly-one=exactly|firstAvailable, name: dns-label}
ExactDeviceRequest DeviceSubRequest: {deviceClassName: dns-subdomain, allocationMode: default=ExactCount, count: default=1}
resource.v1.DeviceToleration resource.v1.DeviceTaint since 1.35: {effect: is=NoExecute|NoSchedule|None}

# Flux. The Flux Operator adds its own kinds to these CRDs, and other controllers ask admins to.
flux.Alert: {"spec.eventSources[].kind": &kinds "extensible also=FluxInstance|ResourceSet|ResourceSetInputProvider"}
flux.Receiver: {"spec.resources[].kind": *kinds}
