#!/usr/bin/env bats
# What one Flux Kustomization renders.
# shellcheck disable=SC2016 # ${..} is for Flux

load ../support/helpers
load ../support/flux

setup() {
    new_work_tree
}

@test "a directory with no kustomization file is scanned in byte order, and not below one that has" {
    app
    for file in b.yaml B.yml .h.yaml a/z.yaml a-b.yaml skipped.json sub/listed.yaml sub/unlisted.yaml; do
        config_map default "n-${file//[.\/]/-}" | write "app/$file"
    done
    resources app/sub listed.yaml
    same "$(custody render flux-system/app | sed -n 's/^  name: n-//p' | xargs)" "-h-yaml B-yml a-z-yaml a-b-yaml b-yaml sub-listed-yaml"
}

@test "a scanned file that is no object fails the build, which says why Flux read it" {
    app
    echo 'replicas: 2' | write app/values.yaml
    run -1 custody render flux-system/app
    says "app/values.yaml:1"
    says "which has no kustomization file"
}

@test "the top kustomization file is read leniently, and those below it strictly" {
    app
    config_map default one | write app/one.yaml
    printf 'Resources: [one.yaml]\ncolour: blue\ncommonAnnotations: {count: 1}\n' >app/kustomization.yaml
    run -0 custody render app
    says 'count: "1"'
    run custody check --all
    says 'Flux silently ignores the unknown key "colour"'
    mv app sub
    mkdir app
    mv sub app
    run -1 custody render app
    says "app/sub/kustomization.yaml:2"
}

@test "a comment may stand above the top kustomization file's first ---" {
    app
    config_map default one | write app/one.yaml
    printf '# licence\n---\nresources: [one.yaml]\n' >app/kustomization.yaml
    run -0 custody render app
    says 'name: one'
}

@test "two kustomization files in the path are an error" {
    app
    resources app
    cp app/kustomization.yaml app/kustomization.yml
    run -1 custody render app
    says "only one kustomization file"
}

@test "the spec replaces the file's namespace and prefix, and adds to its patches and components" {
    app 'targetNamespace: spec' 'namePrefix: spec-' 'components: [../extra, ../absent]' 'ignoreMissingComponents: true' \
        'patches: [{target: {name: one}, patch: "- {op: add, path: /data/patched, value: x}"}]' \
        'commonMetadata: {labels: {team: "${a}"}}'
    config_map default one | write app/one.yaml
    printf 'resources: [one.yaml]\nnamespace: file\nnamePrefix: file-\n' >app/kustomization.yaml
    config_map default two | write extra/two.yaml
    printf 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [two.yaml]\n' >extra/kustomization.yaml
    run -0 custody render flux-system/app
    says "patched: x"
    says 'team: ${a} name: spec-one namespace: spec'
    says "name: spec-two namespace: spec"
    says "kustomize.toolkit.fluxcd.io/name: app"
}

@test "an image entry replaces the file's, but from Flux 2.9 merges with it" {
    app 'images: [{name: web, newTag: v2}]'
    { manifest v1 Pod default web && echo 'spec: {containers: [{name: web, image: web}]}'; } | write app/pod.yaml
    printf 'resources: [pod.yaml]\nimages: [{name: web, newName: mirror/web, newTag: v1}]\n' >app/kustomization.yaml
    run -0 custody render app
    says "image: web:v2"
    { manifest v1 Namespace "" flux-system && echo '  labels: {app.kubernetes.io/version: v2.9.4}'; } >clusters/home/flux.yaml
    run -0 custody render app
    says "image: mirror/web:v2"
}

@test "the patch fields of old API versions apply" {
    app 'patchesStrategicMerge: [{apiVersion: v1, kind: ConfigMap, metadata: {name: one, namespace: default}, data: {a: b}}]' \
        'patchesJson6902: [{target: {version: v1, kind: ConfigMap, name: one}, patch: [{op: remove, path: /data/key}]}]'
    sed -i 's|fluxcd.io/v1$|fluxcd.io/v1beta2|' clusters/home/app.yaml
    config_map default one | write app/one.yaml
    run -0 custody render app
    says "data: a: b kind:"
}

@test "substitution is done on text, so a value may change its type" {
    app 'postBuild: {substitute: {NUMBER: "12", FLAG: "on", MAP: "{a: 1}"}}'
    { manifest example.org/v1 Thing default one && echo 'spec: {a: "${NUMBER}", b: "${FLAG}", c: "${MAP}", d: "$${NUMBER}"}'; } | write app/one.yaml
    { manifest example.org/v1 Thing default two 'kustomize.toolkit.fluxcd.io/substitute: disabled' && echo 'spec: {e: "${NUMBER}"}'; } >app/two.yaml
    run -0 custody render app
    says 'a: 12 b: true c: a: 1 d: ${NUMBER}'
    says 'e: ${NUMBER}'
}

@test "later sources win, inline variables win over all, and the owner may apply its own source" {
    app 'postBuild: {substitute: {C: inline}, substituteFrom: [{kind: ConfigMap, name: first}, {kind: Secret, name: second}]}'
    { manifest v1 ConfigMap flux-system first && echo 'data: {A: first, B: first, C: first}'; } | write app/first.yaml
    { manifest v1 Secret flux-system second && echo "data: {B: $(echo second | base64)}"; } >app/second.yaml
    config_map default '${A}-${B}-${C}' >app/user.yaml
    same "$(owned_by app)" "first-second-inline first second"
}

@test "a variable that git cannot know stays as text until the config gives it" {
    app 'decryption: {provider: sops}' 'postBuild: {substituteFrom: [{kind: Secret, name: vars}]}'
    { manifest v1 Secret flux-system vars && printf 'stringData:\n  HOST: ENC[AES256_GCM,data:x]\nsops: {mac: x}\n'; } >clusters/home/vars.yaml
    config_map default '${HOST:=default}-x${ABSENT}' | write app/one.yaml
    same "$(owned_by app)" '${HOST}-x'
    rm clusters/home/vars.yaml
    same "$(owned_by app)" 'default-x${ABSENT}'
    echo 'vars: {HOST: repository, ABSENT: repository}' >.custody.yaml
    echo 'vars: {HOST: server}' >"$CUSTODY_CONFIG"
    same "$(owned_by app)" 'server-xrepository'
}

@test "a path that needs an unknown variable is foreign, not failed" {
    app 'postBuild: {substituteFrom: [{kind: ConfigMap, name: absent}]}'
    kustomization child './stages/${STAGE}' | write app/child.yaml
    run -0 custody tree
    says "needs a variable that git does not hold"
}

@test "with no variables nothing is substituted" {
    app 'postBuild: {}'
    config_map default '${A:=a}' | write app/one.yaml
    same "$(owned_by app)" '${A:=a}'
    app 'postBuild: {substituteStrategy: Always}'
    same "$(owned_by app)" a
}

@test "what substitution cannot do is an error at its line" {
    app 'postBuild: {substitute: {A: same}}'
    { manifest v1 ConfigMap default one && printf 'data:\n  script: |\n    echo\n    echo ${list[@]}\n'; } | write app/one.yaml
    run -1 custody render app
    says 'app/one.yaml:10: postBuild cannot substitute: ${list...}'
    { config_map default same && config_map default '${A}'; } >app/one.yaml
    run -1 custody render app
    says "two of ConfigMap/default/same"
    app 'postBuild: {substitute: {a-b: c}}'
    run -1 custody render app
    says 'variable name "a-b"'
}

@test "an object whose name substitution empties is dropped, with a warning" {
    app 'postBuild: {substitute: {A: ""}}'
    { config_map default kept && config_map default '${A}'; } | write app/one.yaml
    same "$(owned_by app)" kept
    run custody check --all
    says "silently left out by Flux"
}

@test "a remote base makes an inventory partial" {
    app
    resources app '"https://example.org/base?ref=v1"'
    run -0 custody tree
    says "from 2 Kustomizations (1 only partly visible to custody)"
}

@test "render asks which cluster where several have the owner" {
    app
    cp -r clusters/home clusters/work
    bootstrap clusters/work
    config_map default one | write app/one.yaml
    run -2 custody render flux-system/app
    says "--cluster"
    run -0 custody render flux-system/app --cluster clusters/work
    run -2 custody render flux-system/ap
    says "the nearest is flux-system/app"
}
