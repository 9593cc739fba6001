# `custody tree --live`. Helm keeps releases in Secrets, and RBAC cannot limit a list to metadata,
# so this can read everything in the cluster. Narrow it as you like: what may not be listed is
# reported and left out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: custody-live
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [list]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: custody-live
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: custody-live}
subjects:
  - {kind: ServiceAccount, name: custody, namespace: flux-system}
