#!/usr/bin/env bats
# What a verdict says about the effects that custody could not see.

load ../support/helpers
load ../support/flux
load ../support/rules

setup() {
    settled_fleet
    {
        git_source theirs https://git.example.org/other/repo
        kustomization crds ./crds 'sourceRef: {kind: GitRepository, name: theirs}' \
            'postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}'
    } | write clusters/home/theirs.yaml
    config_map flux-system settings | write core/shared.yaml
    helm_release default influxdb | write apps/influxdb.yaml
    manifest fluxcd.controlplane.io/v1 FluxInstance flux-system flux | write core/instance.yaml
    echo 'spec: {distribution: {version: 2.x, registry: example.org/flux}}' >>core/instance.yaml
    accepted
}

# The owners that the work tree's changes leave unchecked, on one line.
unseen() {
    custody check --format json | jq -r '[.unseen[].owner] | sort | join(" ")'
}

@test "each way of touching a hidden owner lists it, and nothing else does" {
    echo '# a comment' >>clusters/home/theirs.yaml
    config_map default more | write apps/more.yaml
    same "$(unseen)" ""
    sed -i 's,./crds,./config/crds,' clusters/home/theirs.yaml
    same "$(unseen)" flux-system/crds
    take_back
    sed -i 's,other/repo,other/fork,' clusters/home/theirs.yaml
    same "$(unseen)" flux-system/crds
    take_back
    sed -i 's/key: value/key: other/' core/shared.yaml
    same "$(unseen)" flux-system/crds
    take_back
    echo '  values: {persistence: {enabled: false}}' >>apps/influxdb.yaml
    rm core/instance.yaml
    same "$(unseen)" "FluxInstance/flux-system/flux HelmRelease/default/influxdb"
}

@test "it is one line and a row in the ledger, and blocks nothing" {
    sed -i 's,./crds,./config/crds,' clusters/home/theirs.yaml
    accepted
    silent
    says "not checked: flux-system/crds; custody can see its objects once you list its repository under"
    run -0 sqlite3 "$SERVER/custody/ledger.db" "SELECT cluster, owner FROM unseen WHERE commit_id = '$(git rev-parse HEAD)'"
    same "$output" "clusters/home|flux-system/crds"
}

@test "the policy can make it an error, which an allowance lifts" {
    configure <<<'policy: {rules: {unseen: error}}'
    sed -i 's,./crds,./config/crds,' clusters/home/theirs.yaml
    refused
    says "error[unseen] what this push does to the objects of flux-system/crds is not checked"
    accepted -o custody.allow=unseen:Kustomization/flux-system/crds
}

@test "an edit under an owner that does not build is not passed in silence" {
    echo 'resources: [missing.yaml, settings.yaml]' >infra/kustomization.yaml
    accepted -o custody.allow=build
    sed -i 's/key: value/key: other/' infra/settings.yaml
    accepted
    says "not checked: flux-system/infra"
}

@test "install and doctor say how much of a cluster is seen" {
    run -0 custody install -C "$SERVER"
    says "4 of"
    says "\`sources\`"
    run custody doctor -C "$SERVER"
    says "4 of"
}
