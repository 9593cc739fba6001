#!/usr/bin/env bats

load ../support/helpers
load ../support/rules
load ../support/schema

FORCE='kustomize.toolkit.fluxcd.io/force: enabled'

setup() {
    new_server
    layered_fleet
}

# job IMAGE [SPEC_LINE]
job() {
    manifest batch/v1 Job default migrate
    printf 'spec:\n  template: {spec: {restartPolicy: Never, containers: [{name: run, image: %s}]}}\n  %s\n' "$1" "${2-}"
}

@test "a new selector is refused, and accepted with the annotation that the fix names" {
    deployment web old | write apps/web.yaml
    accepted
    deployment web new | write apps/web.yaml
    refused
    says 'error[immutable] Deployment/default/web would fail to update: spec.selector is immutable'
    says "apps/web.yaml:10"
    says "$FORCE"
    deployment web new "$FORCE" | write apps/web.yaml
    accepted
    lacks "[immutable]"
}

@test "a claim may grow or be respelled, but not shrink" {
    claim default data | write apps/data.yaml
    accepted
    sed -i 's/1Gi/1024Mi/' apps/data.yaml
    accepted
    sed -i 's/1024Mi/1G/' apps/data.yaml
    refused
    says "ask for 1024Mi or more"
    sed -i 's/1G/2Gi/' apps/data.yaml
    accepted
}

@test "force would recreate a claim, which is refused, and a Job, which is not" {
    extra_owner 'force: true'
    claim default data | write extra/data.yaml
    job one | write extra/job.yaml
    accepted
    job two | write extra/job.yaml
    accepted
    lacks "[immutable]"
    sed -i 's/ReadWriteOnce/ReadWriteMany/' extra/data.yaml
    refused
    says "PersistentVolumeClaim/default/data would be deleted and recreated"
}

@test "a Job's template may change with a warning once the live Job has a time to live" {
    job one | write apps/job.yaml
    accepted
    job two 'ttlSecondsAfterFinished: 60' | write apps/job.yaml
    refused
    job one 'ttlSecondsAfterFinished: 60' | write apps/job.yaml
    accepted
    job two 'ttlSecondsAfterFinished: 60' | write apps/job.yaml
    accepted
    says "warning[immutable]"
}

@test "undoing a change that the server refused is a warning, also after other edits and a broken build" {
    deployment web old | write apps/web.yaml
    accepted
    deployment web new | write apps/web.yaml
    accepted -o custody.allow=immutable:Deployment/default/web
    deployment web third | write apps/web.yaml
    refused
    take_back
    echo 'broken: [' >apps/broken.yaml
    accepted -o custody.allow=yaml -o custody.allow=build
    rm apps/broken.yaml
    accepted
    deployment web old 'example.org/note: later' | write apps/web.yaml
    accepted
    says "warning[immutable]" "undoes a recent change"
}

@test "undoing a change that the cluster took is refused" {
    claim default data | write apps/data.yaml
    deployment web old | write apps/web.yaml
    accepted
    sed -i -E 's/storage: [0-9]+Gi/storage: 50Gi/' apps/data.yaml
    deployment web new 'kustomize.toolkit.fluxcd.io/force: enabled' | write apps/web.yaml
    accepted
    deployment web new | write apps/web.yaml
    accepted
    git checkout -q HEAD~2 apps
    refused
    says "error[immutable] PersistentVolumeClaim/default/data" "error[immutable] Deployment/default/web"
}

@test "what only an invalid Kustomization has held so far may change" {
    accepted
    deployment web old | write late/web.yaml
    add_owner late ./late 'timeout: soon'
    accepted -o custody.allow=schema
    add_owner late ./late
    deployment web new | write late/web.yaml
    accepted
    says "warning[immutable]" "never had a valid spec"
    deployment web third | write late/web.yaml
    refused
}

@test "of two owners' versions, git does not show which one the cluster has" {
    deployment web one | write apps/web.yaml
    accepted
    deployment web two | write core/web.yaml
    accepted -o custody.allow=duplicate-owner -o custody.allow=immutable
    deployment web third | tee apps/web.yaml >core/web.yaml
    refused
    says "error[immutable]"
    take_back
    deployment web one >core/web.yaml
    accepted
    says "warning[immutable]" "flux-system/apps has applied it too"
}

@test "mending a selector that the server never took is a warning" {
    deployment web web | sed 's/matchLabels: {app: web}/matchLabels: {app: wbe}/' | write apps/web.yaml
    accepted -o custody.allow=schema
    deployment web web | write apps/web.yaml
    accepted
    says "warning[immutable]"
}

@test "an object that Flux never updates is not judged" {
    local once='kustomize.toolkit.fluxcd.io/ssa: IfNotPresent'
    deployment web old "$once" | write apps/web.yaml
    accepted
    deployment web new "$once" | write apps/web.yaml
    accepted
    lacks "[immutable]"
}

@test "a CRD's rule on oldSelf holds" {
    widget_crd '{type: integer, x-kubernetes-validations: [{rule: self == oldSelf, message: size is fixed}]}' | write core/crd.yaml
    widget 1 | write apps/widget.yaml
    accepted
    widget 2 | write apps/widget.yaml
    refused
    says "size is fixed"
}
