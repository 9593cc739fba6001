#!/usr/bin/env bats
# The never-applied rule, and `why`, which shares its explanations.

load ../support/helpers
load ../support/flux

setup() {
    new_server
}

listed_app() {
    app
    config_map default one | write app/one.yaml
    resources app one.yaml
}

@test "a file beside a root that builds only flux-system is never applied, and the push says why" {
    bootstrap clusters/my-cluster clusters/my-cluster/flux-system
    accepted
    config_map default nginx | write clusters/my-cluster/demo/nginx.yaml
    accepted
    says "warning[never-applied] clusters/my-cluster/demo/nginx.yaml"
    says "whose path is ./clusters/my-cluster/flux-system"
    says "path: ./clusters/my-cluster"
    bootstrap clusters/my-cluster
    accepted
    lacks warning
}

@test "the same file under a root that builds its directory is applied in silence" {
    bootstrap clusters/my-cluster
    accepted
    config_map default nginx | write clusters/my-cluster/demo/nginx.yaml
    accepted
    lacks warning
    same "$(owned_by flux-system)" "nginx flux-system flux-system"
}

@test "an unlisted file warns when it is added or edited, and not otherwise" {
    listed_app
    config_map default two >app/two.yaml
    accepted
    says "add it to the resources of app/kustomization.yaml: - two.yaml"
    echo '# edited' >>app/one.yaml
    accepted
    lacks never-applied
    echo '# edited' >>app/two.yaml
    accepted
    says never-applied
    says "If it is switched off on purpose, list it under \`unapplied\`"
}

@test "the break is found at a Flux Kustomization that is itself unlisted" {
    listed_app
    kustomization web ./app/web/files | write app/web/ks.yaml
    config_map default web | write app/web/files/web.yaml
    run -0 custody why app/web/files/web.yaml
    says "in app/web/ks.yaml, is not applied itself"
    says "- web/ks.yaml"
}

@test "a file that is switched off warns when it is added, and not when a bot edits it" {
    listed_app
    echo '# - two.yaml' >>app/kustomization.yaml
    config_map default two >app/two.yaml
    kustomization web ./app/web/files | write app/web/ks.yaml
    config_map default web | write app/web/files/web.yaml
    accepted
    says never-applied
    echo '# edited' | tee -a app/two.yaml app/web/ks.yaml >>app/web/files/web.yaml
    accepted
    lacks never-applied
}

@test "a symlink and a JSON file in a scanned directory are never applied" {
    app
    config_map default one | write app/one.yaml
    ln -s one.yaml app/link.yaml
    echo '{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}' >app/namespace.json
    accepted
    says "leaves symlinks out"
    says "only those that end in .yaml or .yml"
}

@test "patches, templates, other tools' files, and ignored or unapplied paths make no noise" {
    listed_app
    config_map default one | write unused/bigger.yaml
    echo 'patches: [{path: ../unused/bigger.yaml}]' | write spare/kustomization.yaml
    { manifest apps/v1 Deployment default web && echo 'spec: {replicas: 3}'; } >unused/replicas.yaml
    echo 'name: chart' | write chart/Chart.yaml
    config_map default one | write chart/templates/one.yaml
    manifest backstage.io/v1alpha1 Component "" fleet >catalog-info.yaml
    config_map default one | write ignored/one.yaml
    echo /ignored/ >.sourceignore
    config_map default one | write examples/one.yaml
    echo 'unapplied: [examples/]' >.custody.yaml
    accepted
    lacks never-applied
    run -0 custody why ignored/one.yaml
    says 'The rule "/ignored/" at .sourceignore:1'
}

@test "nothing is said where a foreign owner or a ResourceSet might apply the file" {
    app 'sourceRef: {kind: OCIRepository, name: image}'
    config_map default one | write deploy/app/one.yaml
    { manifest fluxcd.controlplane.io/v1 ResourceSet flux-system teams && echo 'spec: {inputsFrom: [{name: teams}], resources: [{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: << inputs.team >>}, spec: {path: "./teams/<< inputs.team >>"}}]}'; } >clusters/home/teams.yaml
    config_map default two | write teams/red/two.yaml
    accepted
    lacks never-applied
    run -0 custody why deploy/app/one.yaml
    says "flux-system/app is not visible to custody, and might apply it"
}

@test "nothing is said behind a build that fails" {
    listed_app
    resources app absent.yaml ../base
    config_map default two | write base/two.yaml
    refused
    lacks never-applied
}

@test "nothing is said of a file that only waits for the tag that its source follows" {
    app 'sourceRef: {kind: GitRepository, name: released}'
    git_source released "$FLEET_URL" 'ref: {tag: v1}' >clusters/home/source.yaml
    config_map default one | write app/one.yaml
    accepted
    git tag v1
    git push -q origin v1
    config_map default two >app/two.yaml
    accepted
    lacks never-applied
}

@test "why gives the chain from the root to the object" {
    listed_app
    resources app one.yaml ../base
    config_map default two | write base/two.yaml
    resources base two.yaml
    run -0 custody why ./base/two.yaml
    says "reaches cluster clusters/home through flux-system/app"
    says "Flux takes clusters/home/app.yaml"
    says "app/kustomization.yaml:1 names base base/kustomization.yaml:1 names base/two.yaml the file defines ConfigMap/default/two"
    run -2 custody why ../outside.yaml
}
