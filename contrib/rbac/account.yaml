# The account that the other files here bind, and a token for its kubeconfig.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: custody
  namespace: flux-system
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: custody-token
  namespace: flux-system
  annotations:
    kubernetes.io/service-account.name: custody
