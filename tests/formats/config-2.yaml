# The keys that came after the first release.
read_by: [/srv/git/fleet.git]
clusters: [{path: cluster, source: GitRepository/flux-system/public}]
daemon: {guard_new: true, gitea: {url: "https://git.example.org", token_file: gitea-token, comments: true}}
web:
  url: https://custody.example.org
  listen: 127.0.0.1:9618
  auth: {header: X-Forwarded-User, proxies: [127.0.0.1, "fd00::/8"]}
charts:
  allow: ["oci://registry.example.org/acme/", "https://charts.example.org/"]
  store: /var/lib/custody/charts
  wait: 20s
  ca_file: /etc/custody/authorities.pem
  proxy: http://proxy.example.org:3128
  credentials: [{url: "oci://registry.example.org/", username: ci, password_file: /etc/custody/registry}]
policy:
  protect: ["HelmRelease/rook-ceph/*"]
  require_reason: true
  checks:
    - name: replicas
      kinds: [Deployment]
      changes: [created, updated]
      expression: object.spec.replicas > 1
      message: run at least two
      severity: warning
argocd:
  clusters: [{name: edge, server: "https://edge.example.org", project: default, labels: {env: prod}, annotations: {zone: a}}]
mirrors:
  - name: hub
    url: https://git.example.org/acme/fleet.git
    notify: [{url: "https://argocd.example.org", type: argocd, repo_url: "https://git.example.org/acme/fleet"}]
  - name: codecommit
    url: codecommit::eu-west-1://fleet
    credentials:
      aws: {source: instance, role_arn: "arn:aws:iam::111122223333:role/mirror", external_id: fleet}
