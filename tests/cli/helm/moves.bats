# Objects that move into a release, out of one, and between two.

load ../support/helpers
load ../support/rules
load ../support/releases

setup() { chart_fleet; }

OFF='values: {persistence: {enabled: false}}'

@test "a claim moves from a Kustomization to a chart only with prune: disabled" {
    claim app notes "$KEEP" >core/claim.yaml
    accepted
    rm core/claim.yaml
    release notes
    refused
    says "error[unsafe-move] PersistentVolumeClaim/app/notes would be deleted and made anew"
    same "$(fix_lines)" "$PIN"
    take_back
    claim app notes "$PIN" >core/claim.yaml
    accepted
    rm core/claim.yaml
    release notes 'install: {disableTakeOwnership: true}'
    run -0 custody check
    says "HelmRelease/app/notes would refuse to take it over"
    release notes
    accepted
    silent
    run -0 custody history -C "$SERVER" PersistentVolumeClaim/app/notes --change moved --format csv
    says "flux-system/core,HelmRelease/app/notes"
}

@test "a claim moves from a chart to a Kustomization only with keep" {
    release notes "values: {persistence: {annotations: {$PIN}}}"
    accepted
    release notes "$OFF"
    claim app notes "$PIN" >core/claim.yaml
    refused
    says "error[unsafe-move]"
    same "$(fix_lines)" "$KEEP"
    take_back
    release notes "values: {persistence: {annotations: {$KEEP}}}"
    accepted
    release notes "$OFF"
    claim app notes >core/claim.yaml
    accepted
    silent
}

@test "between two releases an upgrade needs keep in both, and an uninstall in the old one" {
    release notes "values: {persistence: {annotations: {$KEEP}}}"
    accepted
    release diary 'values: {fullnameOverride: notes}'
    rm apps/notes.yaml
    run -0 custody check
    silent
    release notes "$OFF"
    refused
    says "it takes the annotation that protects it off the live object"
    release diary "values: {fullnameOverride: notes, persistence: {annotations: {$KEEP}}}"
    accepted
    silent
}

@test "a renamed HelmRelease loses its release in one finding, unless it was suspended first" {
    release notes
    accepted
    rm apps/notes.yaml
    release diary 'releaseName: notes'
    refused
    same "$(findings stateful-delete) $(findings unsafe-move)" "1 0"
    take_back
    release notes 'suspend: true'
    accepted
    rm apps/notes.yaml
    release diary 'releaseName: notes'
    accepted
    silent
}
