# What `custody handover` needs besides handover.yaml: to see which commit Flux has fetched.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: custody-command
rules:
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: custody-command
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: custody-command}
subjects:
  - {kind: ServiceAccount, name: custody, namespace: flux-system}
