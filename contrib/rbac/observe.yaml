# Every feature needs this. Alone, it lets `custody status` show what is applied, and lets a
# barrier open as soon as Flux has applied the protection.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: custody-observe
rules:
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [list]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get]
  # Only for `status`: to say why a commit does not arrive.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, externalartifacts]
    verbs: [get]
  - apiGroups: [source.extensions.fluxcd.io]
    resources: [artifactgenerators]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: custody-observe
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: custody-observe}
subjects:
  - {kind: ServiceAccount, name: custody, namespace: flux-system}
