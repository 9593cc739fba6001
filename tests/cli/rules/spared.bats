#!/usr/bin/env bats
# What leaves git and is not deleted: Flux's own objects under the operator, and what could never exist.

load ../support/helpers
load ../support/rules

setup() {
    settled_fleet
}

part_of_flux() {
    manifest "$@"
    echo '  labels: {app.kubernetes.io/part-of: flux, app.kubernetes.io/component: kustomize-controller}'
}

# The kinds in gotk-components.yaml that matter to the rules.
install_flux() {
    {
        part_of_flux v1 Namespace '' flux-system
        part_of_flux apps/v1 Deployment flux-system kustomize-controller
        echo 'spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}'
        for name in gadget widget; do
            part_of_flux apiextensions.k8s.io/v1 CustomResourceDefinition '' "${name}s.example.fluxcd.io"
            echo "spec: {group: example.fluxcd.io, scope: Namespaced, names: {kind: ${name^}, plural: ${name}s},"
            echo '  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}'
        done
    } >clusters/home/flux-system/gotk-components.yaml
    echo '- gotk-components.yaml' >>clusters/home/flux-system/kustomization.yaml
    claim default data >apps/data.yaml
    accepted
}

# flux_instance [ANNOTATION]
flux_instance() {
    manifest fluxcd.controlplane.io/v1 FluxInstance flux-system flux "$@" >clusters/home/flux.yaml
    cat >>clusters/home/flux.yaml <<EOF
spec:
  distribution: {version: 2.x, registry: ghcr.io/fluxcd}
  sync: {kind: GitRepository, url: "$FLEET_URL", ref: refs/heads/main, path: clusters/home}
EOF
}

@test "bootstrap's files may go after a FluxInstance, and going with it is one finding with the order" {
    install_flux
    flux_instance
    git rm -qr clusters/home/flux-system
    refused
    same "$(grep -c 'error\[' <<<"$output")" 1
    says "and with it Flux itself"
    says "PersistentVolumeClaim/default/data"
    says "2. push a FluxInstance"
    take_back
    flux_instance
    accepted
    git rm -qr clusters/home/flux-system
    accepted
    silent
    git rm -q apps/data.yaml
    refused
}

@test "a FluxInstance that is switched off takes nothing over" {
    install_flux
    flux_instance 'fluxcd.controlplane.io/reconcile: disabled'
    accepted
    git rm -qr clusters/home/flux-system
    refused
    says "and with it Flux itself"
}

@test "repairing a claim that could never exist deletes nothing, unlike renaming one that is invalid otherwise" {
    { claim '' first && claim default Second && claim default third && echo '  typo: 1'; } >apps/data.yaml
    accepted -o custody.allow=schema -o custody.allow=build
    { claim default first && claim default second && claim default third; } >apps/data.yaml
    run -0 custody check
    silent
    sed -i s/third/fourth/ apps/data.yaml
    refused
    same "$(findings stateful-delete)" 1
    says "PersistentVolumeClaim/default/third"
}
