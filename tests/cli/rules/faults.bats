#!/usr/bin/env bats
# yaml, ambiguous-yaml, build, substitution, dependency and plaintext-secret.
# shellcheck disable=SC2016 # ${..} is for Flux

load ../support/helpers
load ../support/rules

setup() {
    settled_fleet
    accepted
}

@test "YAML that an owner reads must parse, and other YAML need not" {
    echo 'a: {{ .Values.b }' | write charts/templates/a.yaml
    accepted
    silent
    printf 'a: b\n c: d\n' >apps/bad.yaml
    refused
    says "error[yaml]"
    says "apps/bad.yaml:2"
    config_map web good >apps/bad.yaml
    accepted
}

@test "a file that two owners read is one finding" {
    config_map web shared | write shared/shared.yaml
    echo '{namePrefix: a-, resources: [../shared/shared.yaml]}' >apps/kustomization.yaml
    echo '{namePrefix: b-, resources: [../shared/shared.yaml]}' >core/kustomization.yaml
    accepted
    echo 'a: [' >shared/shared.yaml
    refused
    same "$(findings yaml)" 1
}

@test "a missing resource or path fails the build, and deletes nothing" {
    echo 'resources: [settings.yaml, missing.yaml]' >apps/kustomization.yaml
    git rm -rq core
    refused
    same "$(findings build)" 2
    says "apps/kustomization.yaml:1"
    says "missing.yaml"
    lacks delete
}

@test "an old fault blocks neither other work nor its own repair" {
    echo 'a: [' | tee apps/first.yaml >apps/second.yaml
    accepted -o custody.allow=yaml
    config_map web more >apps/more.yaml
    accepted
    git rm -q apps/first.yaml
    accepted
    echo 'a: [' >apps/early.yaml
    refused
}

@test "a .sops.yaml and a Kustomization without a namespace are fine where Flux copes" {
    echo 'creation_rules: []' >apps/.sops.yaml
    kustomization web ./web | grep -v namespace: | write core/web.yaml
    echo '{namespace: flux-system, resources: [web.yaml]}' >core/kustomization.yaml
    config_map web settings | write web/settings.yaml
    accepted
    silent
}

@test "a wrong .custody.yaml is refused with its line" {
    echo 'clustres: []' >.custody.yaml
    refused
    says ".custody.yaml:1"
}

@test "a word that readers type differently warns once, until it is quoted" {
    config_map web flags | sed 's/value/yes/' >apps/flags.yaml
    accepted
    says "warning[ambiguous-yaml]"
    config_map web more >apps/more.yaml
    accepted
    silent
    config_map web others | sed 's/value/"yes"/' >apps/others.yaml
    accepted
    silent
}

@test "several findings in one file are not counted as files" {
    for name in a b c d; do
        config_map web $name | sed 's/value/yes/'
        echo ---
    done >apps/words.yaml
    accepted
    says "4 places may not be read as written"
}

@test "a patch's list entry without its merge key is flagged" {
    manifest v1 Pod web app >apps/pod.yaml
    echo 'spec: {containers: [{name: app, image: app, env: [{name: A, value: a}]}]}' >>apps/pod.yaml
    manifest v1 Pod web app >apps/patch.yaml
    echo 'spec: {containers: [{name: app, env: [{value: b}]}]}' >>apps/patch.yaml
    echo '{resources: [pod.yaml], patches: [{path: patch.yaml}]}' >apps/kustomization.yaml
    run push
    says "warning[ambiguous-yaml]"
    says "apps/patch.yaml:7"
}

script_using() {
    manifest v1 ConfigMap web script
    echo "data: {run: 'echo $1'}"
}

@test "an undefined variable warns, and from Flux 2.9 is refused until it is escaped" {
    add_owner web ./web 'postBuild: {substitute: {DOMAIN: example.org}}'
    script_using '${OLD}' | write web/script.yaml
    accepted
    says 'warning[substitution] ${OLD} is not defined'
    configure <<<'clusters: [{name: home, path: clusters/home, flux: "2.9"}]'
    script_using '${OLD} ${TOKEN}' | write web/script.yaml
    refused
    same "$(findings substitution)" 1
    script_using "\${OLD} $(fix_lines)" | write web/script.yaml
    accepted
    silent
}

@test "a variable whose source git lacks is unknown, not undefined" {
    configure <<<'clusters: [{name: home, path: clusters/home, flux: "2.9"}]'
    add_owner web ./web 'postBuild: {substituteFrom: [{kind: Secret, name: injected}]}'
    script_using '${TOKEN}' | write web/script.yaml
    accepted
    silent
}

@test "postBuild without variables warns until it has one" {
    add_owner web ./web 'postBuild: {substitute: {}}'
    script_using '${NAME:=web}' | write web/script.yaml
    accepted
    says '${NAME} stays as text'
    add_owner web ./web 'postBuild: {substitute: {OTHER: x}}'
    accepted
    silent
}

@test "a cycle is refused until one link goes" {
    sed -i 's|  path: ./core|&\n  dependsOn: [{name: apps}]|' clusters/home/layers.yaml
    refused
    says "error[dependency] Kustomization/flux-system/core would wait for itself"
    says "flux-system/apps waits for flux-system/infra"
    sed -i '/dependsOn: \[{name: infra}\]/d' clusters/home/layers.yaml
    accepted
    silent
}

@test "names that no inventory holds warn once" {
    add_owner web ./web 'dependsOn: [{name: infar}]'
    {
        manifest notification.toolkit.fluxcd.io/v1 Receiver flux-system hook
        echo 'spec: {type: generic, secretRef: {name: token}, resources: [{kind: GitRepository, name: home}]}'
    } | write web/receiver.yaml
    accepted
    says "waits for Kustomization/flux-system/infar, which no inventory holds"
    says "wakes GitRepository/flux-system/home, which no inventory holds"
    sed -i s/infar/infra/ clusters/home/web.yaml
    accepted
    silent
}

@test "removing a source that is still read warns" {
    helm_release web blog >apps/blog.yaml
    accepted
    silent
    sed -i 's/name: charts/name: catalogue/' clusters/home/layers.yaml
    accepted
    says "HelmRelease/web/blog reads HelmRepository/flux-system/charts, which this push removes"
    for name in a b c d; do helm_release web "$name"; done >apps/more.yaml
    accepted
    says "4 objects read HelmRepository/flux-system/charts, which no inventory holds"
}

@test "a Secret in the clear warns without showing it, and one from a variable does not" {
    { manifest v1 Secret web token && echo 'stringData: {password: hunter2}'; } | write web/token.yaml
    add_owner web ./web 'postBuild: {substituteFrom: [{kind: Secret, name: injected}], substitute: {USER: ada}}'
    accepted
    says "warning[plaintext-secret] Secret/web/token"
    lacks hunter2
    { manifest v1 Secret web other && echo 'stringData: {password: "${PASSWORD}", user: "${USER}"}'; } >web/other.yaml
    accepted
    silent
}
