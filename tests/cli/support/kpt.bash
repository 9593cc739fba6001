# Packages and functions for the kpt tests.
# shellcheck disable=SC2154 # variables come from helpers.bash

# kptfile DIR [LINE...]: writes a v1 Kptfile.
kptfile() {
    local dir=$1
    shift
    printf '%s\n' 'apiVersion: kpt.dev/v1' 'kind: Kptfile' 'metadata:' "  name: ${dir##*/}" \
        '  annotations: {config.kubernetes.io/local-config: "true"}' "$@" | write "$dir/Kptfile"
}

# mutators DIR FUNCTION...: the same with a pipeline. Each function is the inside of a flow map.
mutators() {
    local dir=$1
    shift
    kptfile "$dir" 'pipeline:' '  mutators:' "$(printf '  - {%s}\n' "$@")"
}

# inventory DIR: a package that `kpt live` applies.
inventory() {
    kptfile "$1" "inventory: {namespace: default, name: ${1##*/}, inventoryID: id-${1##*/}}"
}

# program NAME [CONFIG_LINE...]: maps example.org/NAME to the shell script on standard input.
program() {
    { echo '#!/bin/bash' && cat; } >"$T/$1"
    chmod +x "$T/$1"
    printf '%s\n' 'functions:' "  programs: [{image: example.org/$1, command: $T/$1}]" "${@:2}" | configure
}

service() {
    manifest v1 Service "$@"
    echo 'spec: {ports: [{port: 80}]}'
}

deployment() {
    manifest apps/v1 Deployment "$@"
    cat <<EOF2
spec:
  selector: {matchLabels: {app: $2}}
  template:
    metadata: {labels: {app: $2}}
    spec:
      containers:
      - name: main
        image: nginx:1.25 # kpt-set: \${image}:\${tag}
EOF2
}

# vendored REF: the package `ingress` of the first generation, as it is before its function runs.
vendored() {
    local git="repo: 'https://example.org/nginx', directory: /deploy, ref: $1"
    write ingress/Kptfile <<EOF2
apiVersion: kpt.dev/v1alpha1
kind: Kptfile
metadata: {name: ingress}
dependencies:
- name: nginx
  git: {$git}
  updateStrategy: force-delete-replace
EOF2
    write ingress/nginx/Kptfile <<EOF2
apiVersion: kpt.dev/v1alpha1
kind: Kptfile
metadata: {name: nginx}
upstream: {type: git, git: {$git, commit: c0ffee$1}}
EOF2
    { deployment nginx controller && service nginx controller; } | write ingress/nginx/deploy.yaml
    printf 'resources: [nginx/deploy.yaml]\n' | write ingress/kustomization.yaml
    write ingress/remove.yaml <<EOF2
apiVersion: v1
kind: ConfigMap
metadata:
  name: remove-service
  annotations:
    config.kubernetes.io/function: |
      container: {image: "dustinspecker/kpt-remove-resource:latest"}
data: {kind: Service, name: controller, namespace: nginx}
EOF2
}

run_its_function() {
    deployment nginx controller | write ingress/nginx/deploy.yaml
}
