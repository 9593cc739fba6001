#!/usr/bin/env bats
# kpt packages: their Kptfiles and their built-in functions.

load ../support/helpers
load ../support/kpt

setup() {
    new_server
}

@test "an update that brings back what a function removed is refused until the function has run" {
    bootstrap clusters/home
    kustomization ingress ./ingress | write clusters/home/ingress.yaml
    vendored v1
    run_its_function
    accepted
    lacks "warning"
    vendored v2
    refused
    says "error[kpt-unrendered] the functions of package ingress would remove Service/nginx/controller"
    says "-kind: Service"
    says "kpt fn run ingress"
    run_its_function
    accepted
}

@test "a dependency that drifts or is missing is a warning, and a conflict is an error" {
    vendored v1
    run_its_function
    sed -i 's/ref: v1/ref: v0/' ingress/Kptfile
    accepted
    says "warning[kptfile] dependency nginx is declared with ref v0, but what was fetched records v1"
    sed -i 's/name: nginx/name: other/' ingress/Kptfile
    accepted
    says "dependency other is missing"
    printf 'a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> theirs\n' >ingress/nginx/values.yaml
    refused
    says "a merge conflict is not resolved --> ingress/nginx/values.yaml:2"
}

@test "each fault of a Kptfile is named with its line" {
    kptfile app 'pipline: {}' 'upstream: {updateStrategy: newest}' 'inventory: {name: app}' 'pipeline:' \
        '  mutators:' '  - {image: a, exec: b}' '  - {image: Not An Image}' '  - {image: a, configPath: ../x.yaml}'
    refused
    says "pipline is an unknown field --> app/Kptfile:6"
    says "or write pipeline"
    says "upstream.updateStrategy is 'newest'"
    says "inventory.inventoryID is missing"
    says "pipeline.mutators[0] has both image and exec"
    says "'Not An Image' is no image reference"
    says "configPath '../x.yaml' leaves the package"
}

@test "a parent's functions run after its subpackage's, on what they select" {
    mutators app 'image: "set-namespace:v0.4.1", configMap: {namespace: outer}, exclude: [{name: spared}]'
    mutators app/sub 'image: "gcr.io/kpt-fn/set-namespace:v0.4.1", configMap: {namespace: inner}'
    { config_map outer moved && config_map inner spared; } | write app/sub/maps.yaml
    accepted
    lacks "kpt-unrendered"
    config_map inner late >>app/sub/maps.yaml
    refused
    says "would change ConfigMap/inner/late"
    says "+ namespace: outer"
    says "kpt fn render app"
}

@test "setters are found in comments, and the rest of a pattern is kept" {
    mutators app 'image: apply-setters, configMap: {tag: "1.25"}'
    deployment default web | write app/web.yaml
    accepted
    mutators app 'image: apply-setters, configMap: {tag: "1.26"}'
    refused
    says "+ - image: nginx:1.26"
}

@test "only what a push introduces, in a package that it touches, is refused" {
    mutators app 'image: set-labels, configMap: {team: web}'
    config_map default old | write app/old.yaml
    accepted -o custody.allow=kpt-unrendered
    config_map default other | write elsewhere/other.yaml
    sed -i 's/key: value/key: edited/' app/old.yaml
    accepted
    config_map default new | write app/new.yaml
    refused
    says "ConfigMap/default/new"
    lacks "ConfigMap/default/old"
}

@test "a Secret's values are not shown in the difference" {
    mutators app 'image: search-replace, configMap: {by-value: hunter22, put-value: swordfish}'
    { manifest v1 Secret default login && echo 'stringData: {password: hunter22}'; } | write app/secret.yaml
    refused
    says "would change Secret/default/login"
    lacks hunter22
    lacks swordfish
}

@test "kubeval fails by custody's schemas" {
    kptfile app 'pipeline: {validators: [{image: "kubeval:v0.3", configMap: {strict: "true"}}]}'
    service default web | write app/web.yaml
    accepted
    sed -i 's/ports/prots/' app/web.yaml
    refused
    says "function kubeval:v0.3 of package app fails"
}

@test "a plugin of kustomize is not taken for a kpt function" {
    vendored v1
    echo 'transformers: [remove.yaml]' >>ingress/kustomization.yaml
    accepted
    lacks "kpt-unrendered"
}

@test "search-replace finds by file, path and pattern, and its comments reach apply-setters" {
    # shellcheck disable=SC2016 # the functions expand these
    mutators app \
        'image: search-replace, configMap: {by-file-path: "**/web.yaml", by-path: "**.containers[*].name", by-value-regex: "ma(.*)", put-value: "pla${1}"}' \
        'image: search-replace, configMap: {by-path: data.key, put-comment: "kpt-set: ${key}"}' \
        'image: apply-setters, configMap: {key: "set"}'
    deployment default web | write app/sub/web.yaml
    { deployment default spared && config_map default flow | sed 's/ {\(.*\)}/\n  \1/'; } | write app/other.yaml
    refused
    says "+ name: plain"
    says "+ key: set"
    lacks "Deployment/default/spared"
}

@test "a setter replaces a list, and text that looks like its comment is left alone" {
    mutators app 'image: apply-setters, configMap: {hosts: "[b, c]", word: new}'
    manifest example.org/v1 Site default site | write app/site.yaml
    cat >>app/site.yaml <<'EOF2'
hosts: # kpt-set: ${hosts}
- a
quoted: "old # kpt-set: ${word}"
EOF2
    refused
    says "-- a +- b +- c"
    lacks "+quoted"
}

@test "annotated functions run deepest first, and one in functions/ covers its parent" {
    annotated() {
        manifest v1 ConfigMap '' "$1" 'config.kubernetes.io/function: "container: {image: set-labels}"'
        printf '    config.kubernetes.io/local-config: "true"\ndata: {last: %s}\n' "$1"
    }
    printf 'apiVersion: kpt.dev/v1alpha1\nkind: Kptfile\n' | write app/Kptfile
    annotated outer | write app/functions/fn.yaml
    annotated inner | write app/a/fn.yaml
    config_map default inside | write app/a/map.yaml
    config_map default outside | write other/map.yaml
    refused
    says "+ last: outer"
    lacks "outside"
}

@test "a mistyped function config is one finding" {
    vendored v1
    run_its_function
    sed -i 's/^apiVersion/piVersion/; /name: remove-service/d' ingress/remove.yaml
    refused
    says "a function config has no apiVersion (but a field piVersion) and no metadata.name --> ingress/remove.yaml:1"
}
