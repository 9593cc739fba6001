# Policies for tests/conformance/admission that use what the public library does not: old objects, deletes,
# selectors, conditions, the request and the Namespace. Each entry is a policy's spec, with its binding's
# further keys under `binding`. The rule defaults to every operation on every resource.
replicas-never-shrink:
  rule: {apiGroups: [apps], operations: [UPDATE], resources: [deployments, statefulsets]}
  validations: [{expression: "object.spec.replicas >= oldObject.spec.replicas"}]
labels-are-frozen:
  rule: {operations: [UPDATE]}
  validations: [{expression: "object.metadata.labels == oldObject.metadata.labels"}]
deletes-need-a-label:
  rule: {operations: [DELETE], scope: Namespaced}
  validations: [{expression: "object == null && 'app' in oldObject.metadata.labels"}]
by-request:
  rule: {resources: [configmaps, networkpolicies, ingresses, clusterroles, storageclasses]}
  validations:
    - expression: "request.operation != 'CREATE' || request.resource.resource.startsWith('c') && request.name.size() % 2 == 0"
by-namespace-selector:
  rule: {resources: [services, clusterrolebindings]}
  binding: {matchResources: {namespaceSelector: {matchExpressions: [{key: tier, operator: NotIn, values: [open]}]}}}
  validations: [{expression: "false"}]
by-namespace-object:
  rule: {resources: [serviceaccounts, clusterroles]}
  validations: [{expression: "namespaceObject == null || namespaceObject.metadata.labels.tier == 'open'"}]
by-object-selector:
  binding:
    matchResources:
      objectSelector: {matchExpressions: [{key: edited, operator: Exists}]}
      excludeResourceRules: [{apiGroups: [""], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]
  validations: [{expression: "false"}]
by-condition:
  matchConditions: [{name: apps, expression: "request.kind.group == 'apps'"}, {name: many, expression: "object.spec.minReadySeconds > 1"}]
  validations: [{expression: "object.kind == 'DaemonSet'"}]
errors-are-ignored:
  failurePolicy: Ignore
  rule: {resources: [services]}
  validations: [{expression: "object.spec.selector.app == 'web'"}]
by-parameters:
  rule: {operations: [CREATE, UPDATE], resources: [services]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  binding: {paramRef: {selector: {matchLabels: {limits: ports}}, parameterNotFoundAction: Allow}}
  variables: [{name: most, expression: "int(params.data.most)"}]
  validations: [{expression: "object.spec.ports.all(p, p.port <= variables.most)"}]
sees-defaults:
  rule: {apiGroups: [apps], operations: [CREATE, UPDATE], resources: [deployments]}
  validations:
    - expression: >-
        object.spec.strategy.type == 'RollingUpdate' && object.spec.template.spec.containers.all(c,
        c.imagePullPolicy == 'IfNotPresent' && has(c.resources) && c.resources.?limits.cpu.orValue('1').size() < 4)
