# Every key of the first format. Later releases must load this file as it is.
branches: [main, staging]
clusters:
  - name: home
    path: clusters/home
    flux: "2.8"
    kubernetes: "1.34"
    vars: {DOMAIN: example.org}
    kubeconfig: home.kubeconfig
vars: {REGION: north}
artifacts: [{url: "oci://registry.example.org/fleet", path: kubernetes}]
unapplied: [examples/]
sources: [{url: "https://git.example.org/acme/tenants", path: tenants.git}]
schemas: [.]
on_error: reject
policy:
  mode: enforce
  on_error: reject
  rules: {never-applied: error, orphan: off}
  allow: {stateful-delete: [ada], "*": []}
  stateful: [Vault.vault.banzaicloud.com]
  stateless: [StatefulSet]
  settle: 10m
limits:
  file_size: 64M
  files: 100000
  nesting: 100
  alias_nodes: 100000
  objects: 100000
  include_depth: 32
  includes: 100000
  regex_steps: 1000000
  refs: 1000
  expansion: 128M
  memory: 1G
  seconds: 120
repositories: ["git/*.git"]
mirrors:
  - name: ssh
    url: ssh://git@git.example.org/acme/fleet.git
    known_as: ["https://git.example.org/fleet"]
    refs: [refs/heads/main]
    inbound: merge
    ssh_client: system
    ssh_config: ssh_config
    timeout: 2m
    push_step: 500
    credentials: {ssh_key: id_ed25519, known_hosts: known_hosts}
    notify:
      - name: home
        url: https://flux.example.org
        type: generic-hmac
        secret_file: receiver-token
        receiver: flux-system/fleet
        ca_file: ca.pem
        proxy: http://proxy.example.org:3128
        timeout: 10s
  - name: password
    url: https://git.example.org/acme/one.git
    ca_file: ca.pem
    proxy: http://proxy.example.org:3128
    credentials: {username: ada, password_file: password}
  - name: token
    url: https://git.example.org/acme/two.git
    credentials: {token_file: token}
  - name: app
    url: https://git.example.org/acme/three.git
    credentials:
      github_app: {app_id: 1, installation_id: 2, private_key: app.pem, api_url: "https://git.example.org/api/v3"}
  - name: profile
    url: codecommit::eu-west-1://one
    credentials:
      aws: {region: eu-west-1, profile: fleet, credentials_file: aws-keys, config_file: aws-config}
  - name: process
    url: codecommit::eu-west-1://two
    credentials:
      aws: {credential_process: /usr/local/bin/keys --json, endpoint: "https://codecommit.example.org"}
functions:
  programs: [{image: example.org/tidy, command: [/usr/local/bin/tidy, --quiet]}]
  engine: podman
  images: ["example.org/*"]
  skip: [example.org/slow]
  timeout: 20s
  memory: 512M
  output: 32M
daemon:
  poll: 1m
  compare: 1h
  deadline: 10m
  first_retry: 5s
  longest_retry: 10m
  jobs: 4
  listen: 127.0.0.1:9469
  log: json
  alerts:
    url_file: alerts-url
    secret_file: alerts-token
    ca_file: ca.pem
    events: [held]
    held_after: 30m
    broken_after: 15m
  gitea: {url: "https://git.example.org", repository: acme/fleet, token_file: gitea-token, ca_file: ca.pem}
