# Pinning and relabelling the built-in stateful kinds. It cannot create or delete anything.
# Add the kinds in policy.stateful, your Crossplane claims, and any stateless kind that should be
# handed over too. Remove those that you do not run: `custody doctor` names what is missing.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: custody-handover
rules:
  - {verbs: [get, patch], apiGroups: [""], resources: [persistentvolumeclaims, persistentvolumes, namespaces]}
  - {verbs: [get, patch], apiGroups: [apps], resources: [statefulsets]}
  - {verbs: [get, patch], apiGroups: [kustomize.toolkit.fluxcd.io], resources: [kustomizations]}
  - {verbs: [get, patch], apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases]}
  - {verbs: [get, patch], apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions]}
  - {verbs: [get, patch], apiGroups: [apiextensions.crossplane.io], resources: [compositeresourcedefinitions]}
  - {verbs: [get, patch], apiGroups: [postgresql.cnpg.io], resources: [clusters]}
  - {verbs: [get, patch], apiGroups: [acid.zalan.do], resources: [postgresqls]}
  - {verbs: [get, patch], apiGroups: [k8s.mariadb.com, mariadb.mmontes.io], resources: [mariadbs, databases]}
  - {verbs: [get, patch], apiGroups: [kafka.strimzi.io], resources: [kafkas, kafkanodepools, kafkatopics]}
  - {verbs: [get, patch], apiGroups: [elasticsearch.k8s.elastic.co], resources: [elasticsearches]}
  - {verbs: [get, patch], apiGroups: [objectbucket.io], resources: [objectbucketclaims]}
  - {verbs: [get, patch], apiGroups: [longhorn.io], resources: [volumes, backingimages, backups, backupvolumes]}
  - verbs: [get, patch]
    apiGroups: [ceph.rook.io]
    resources: [cephclusters, cephblockpools, cephblockpoolradosnamespaces, cephfilesystems,
                cephfilesystemsubvolumegroups, cephobjectstores, cephobjectzones]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: custody-handover
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: custody-handover}
subjects:
  - {kind: ServiceAccount, name: custody, namespace: flux-system}
