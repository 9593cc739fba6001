# Valid objects that use many fields each, for the comparison to mutate.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: seed
  namespace: default
  labels: {app: seed, example.org/tier: web}
  annotations: {example.org/note: any text}
  finalizers: [example.org/cleanup]
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 3
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: seed}
    matchExpressions: [{key: tier, operator: In, values: [web, edge]}]
  template:
    metadata: {labels: {app: seed, tier: web}, annotations: {example.org/scrape: "true"}}
    spec:
      serviceAccountName: seed
      priorityClassName: high
      hostname: seed
      subdomain: seeds
      dnsPolicy: None
      dnsConfig: {nameservers: [10.0.0.10], searches: [example.org], options: [{name: ndots, value: "2"}]}
      hostAliases: [{ip: 10.0.0.2, hostnames: [db.example.org]}]
      imagePullSecrets: [{name: registry}]
      nodeSelector: {kubernetes.io/os: linux}
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsUser: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [44]
        seccompProfile: {type: RuntimeDefault}
        sysctls: [{name: net.core.somaxconn, value: "1024"}]
      tolerations:
      - {key: dedicated, operator: Equal, value: web, effect: NoSchedule}
      - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: seed}}}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [east]}]}]
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 10, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 50
            podAffinityTerm: {topologyKey: kubernetes.io/hostname, namespaces: [default], labelSelector: {matchLabels: {app: seed}}}
      initContainers:
      - {name: migrate, image: example.org/migrate:1, command: [migrate], args: [up]}
      - {name: proxy, image: example.org/proxy:1, restartPolicy: Always, readinessProbe: {grpc: {port: 9000}}}
      containers:
      - name: web
        image: example.org/web:1
        imagePullPolicy: IfNotPresent
        ports: [{name: http, containerPort: 8080}, {name: dns, containerPort: 53, protocol: UDP, hostPort: 5353}]
        env:
        - {name: MODE, value: live}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
        - {name: TOKEN, valueFrom: {secretKeyRef: {name: seed, key: token, optional: true}}}
        envFrom: [{prefix: APP_, configMapRef: {name: seed}}, {secretRef: {name: seed}}]
        resources:
          requests: {cpu: 100m, memory: 64Mi, example.org/gpu: 1}
          limits: {cpu: 1, memory: 1Gi, example.org/gpu: 1}
        livenessProbe:
          httpGet: {path: /health, port: http, scheme: HTTP, httpHeaders: [{name: Accept, value: text/plain}]}
          periodSeconds: 5
          successThreshold: 1
        readinessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 3, failureThreshold: 6}
        lifecycle: {preStop: {sleep: {seconds: 5}}, postStart: {exec: {command: [warm]}}}
        securityContext:
          allowPrivilegeEscalation: false
          privileged: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
        volumeMounts:
        - {name: settings, mountPath: /etc/web, readOnly: true, subPath: web}
        - {name: data, mountPath: /data, mountPropagation: HostToContainer}
      volumes:
      - {name: settings, configMap: {name: seed, defaultMode: 420, items: [{key: a, path: web/a, mode: 256}]}}
      - {name: data, persistentVolumeClaim: {claimName: seed}}
      - {name: keys, secret: {secretName: seed}}
      - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
      - {name: host, hostPath: {path: /var/log, type: Directory}}
      - {name: share, nfs: {server: nas, path: /share}}
      - name: mixed
        projected:
          sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3600, audience: vault}
          - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}
          - configMap: {name: seed}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: seed, namespace: default}
spec:
  serviceName: seed
  podManagementPolicy: OrderedReady
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Delete}
  selector: {matchLabels: {app: seed}}
  template:
    metadata: {labels: {app: seed}}
    spec:
      containers: [{name: db, image: example.org/db:1, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
  - metadata: {name: data, labels: {app: seed}}
    spec: {accessModes: [ReadWriteOnce], storageClassName: fast, volumeMode: Filesystem, resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: seed, namespace: default}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}}
  selector: {matchLabels: {app: seed}}
  template:
    metadata: {labels: {app: seed}}
    spec:
      hostNetwork: true
      containers: [{name: agent, image: example.org/agent:1, ports: [{containerPort: 9100, hostPort: 9100}]}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: seed, namespace: default}
spec:
  completions: 2
  parallelism: 2
  backoffLimit: 4
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 60
  podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [42]}}]}
  template:
    metadata: {labels: {app: seed}}
    spec:
      restartPolicy: Never
      dnsPolicy: ClusterFirst
      terminationGracePeriodSeconds: 30
      securityContext: {}
      containers:
      - name: run
        image: example.org/run:1
        imagePullPolicy: IfNotPresent
        args: [once]
        env: [{name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]
        ports: [{containerPort: 80, protocol: TCP}]
        resources: {requests: {cpu: 100m}}
      volumes: [{name: keys, secret: {secretName: seed, defaultMode: 420}}, {name: scratch, emptyDir: {}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: seed, namespace: default}
spec:
  schedule: "*/15 2-4 * jan,jul mon-fri"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: OnFailure, containers: [{name: run, image: example.org/run:1}]}
---
apiVersion: v1
kind: Pod
metadata: {name: seed, namespace: default}
spec: {restartPolicy: Never, containers: [{name: run, image: example.org/run:1, command: [sleep]}]}
---
apiVersion: v1
kind: Service
metadata: {name: seed, namespace: default}
spec:
  type: LoadBalancer
  loadBalancerClass: example.org/lb
  loadBalancerSourceRanges: [10.0.0.0/8]
  externalTrafficPolicy: Local
  externalIPs: [192.0.2.1]
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  selector: {app: seed}
  ports:
  - {name: http, port: 80, targetPort: http, appProtocol: http}
  - {name: dns, port: 53, targetPort: 5353, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: seed-headless, namespace: default}
spec: {clusterIP: None, selector: {app: seed}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: seed-external, namespace: default}
spec: {type: ExternalName, externalName: db.example.org}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: seed, namespace: default}
spec:
  ingressClassName: public
  defaultBackend: {service: {name: seed, port: {name: http}}}
  tls: [{hosts: [www.example.org], secretName: seed-tls}]
  rules:
  - host: "*.example.org"
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: seed, port: {number: 80}}}}]}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: seed}
spec: {controller: example.org/ingress}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seed, namespace: default}
spec:
  podSelector: {matchLabels: {app: seed}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{namespaceSelector: {matchLabels: {team: web}}}], ports: [{port: http}]}]
  egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}], ports: [{protocol: TCP, port: 100, endPort: 200}]}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: seed, namespace: default}
immutable: true
data: {a: one, b.conf: two}
binaryData: {c: dGhyZWU=}
---
apiVersion: v1
kind: Secret
metadata: {name: seed, namespace: default}
type: kubernetes.io/tls
immutable: true
data: {tls.crt: Y2VydA==}
stringData: {tls.key: key}
---
apiVersion: v1
kind: Secret
metadata: {name: seed-registry, namespace: default}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{"auths": {}}'}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: seed, namespace: default}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: fast
  volumeMode: Filesystem
  volumeName: seed
  dataSourceRef: {apiGroup: example.org, kind: Backup, name: nightly}
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: seed}
spec:
  accessModes: [ReadWriteMany]
  capacity: {storage: 1Gi}
  persistentVolumeReclaimPolicy: Retain
  mountOptions: [noatime]
  csi: {driver: csi.example.org, volumeHandle: one, volumeAttributes: {pool: a}, nodeStageSecretRef: {name: seed, namespace: default}}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [east]}]}]}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: seed}
provisioner: csi.example.org
parameters: {pool: a}
reclaimPolicy: Delete
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: csi.example.org}
spec: {attachRequired: false, podInfoOnMount: true, fsGroupPolicy: File, volumeLifecycleModes: [Persistent]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "seed:reader"}
rules:
- {apiGroups: [""], resources: [pods], resourceNames: [seed], verbs: [get]}
- {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: seed, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: seed}
subjects:
- {kind: ServiceAccount, name: seed, namespace: default}
- {kind: Group, name: "team:web", apiGroup: rbac.authorization.k8s.io}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: seed, namespace: default}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: seed}
  minReplicas: 2
  maxReplicas: 5
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
  - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 1k}}}
  behavior: {scaleDown: {stabilizationWindowSeconds: 300, policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: seed, namespace: default}
spec: {minAvailable: 50%, selector: {matchLabels: {app: seed}}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: seed}
value: 1000
preemptionPolicy: PreemptLowerPriority
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: seed, namespace: default}
spec: {hard: {pods: "10", requests.cpu: 4}, scopes: [NotTerminating]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: seed, namespace: default}
spec: {limits: [{type: Container, min: {cpu: 10m}, default: {cpu: 500m}, max: {cpu: 2}}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: seed}
webhooks:
- name: check.example.org
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 5
  clientConfig: {service: {namespace: default, name: seed, path: /check, port: 443}}
  rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments], scope: Namespaced}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {plural: gadgets, singular: gadget, kind: Gadget, shortNames: [gd]}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
    schema:
      openAPIV3Schema:
        type: object
        properties: {spec: {type: object, properties: {size: {type: integer}, tags: {type: array, items: {type: string}}}}}
---
apiVersion: example.org/v1
kind: Widget
metadata: {name: seed, namespace: default}
spec:
  size: 10
  replicas: 2
  mode: fast
  level: 2
  ratio: 0.5
  step: 4
  note: short
  code: ab-12
  since: "2026-01-02T03:04:05Z"
  blob: YmxvYg==
  port: http
  class: standard
  disk: {kind: ssd, count: 1}
  tags: [a, b, c]
  weights: {a: 1, b: 2}
  bare: {}
  values: {anything: [1, two], known: {count: 1}}
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner}, data: {a: b}}
  listeners: [{port: 80, id: 5}, {port: 80, protocol: UDP}]
  source: {git: "https://example.org/repo", branch: main}
  address: {value: 10.0.0.1}
