#!/usr/bin/env bats
# Roots in repositories where no bootstrap file says which source is the repository itself.

load ../support/helpers
load ../support/flux
load ../support/rules

setup() {
    new_server
}

# loses_claim DIR: the claim that leaves DIR is missed.
loses_claim() {
    claim db data | write "$1/claim.yaml"
    config_map db settings | write "$1/settings.yaml"
    accepted
    rm "$1/claim.yaml"
    refused
    says "PersistentVolumeClaim/db/data would be deleted"
}

@test "a child that is named flux-system is followed" {
    { kustomization flux-system ./controllers && kustomization apps ./apps; } | write start/owners.yaml
    config_map default one | write apps/one.yaml
    loses_claim controllers
    says "flux-system/flux-system prunes it"
}

@test "an artifact is made from the directory in which its paths exist" {
    source='sourceRef: {kind: OCIRepository, name: flux-system}'
    kustomization infra ./infra "$source" | write k8s/clusters/prod/infra.yaml
    kustomization tenant ./tenant 'sourceRef: {kind: OCIRepository, name: tenant}' | write k8s/infra/tenant/sync.yaml
    loses_claim k8s/infra
    same "$(clusters)" k8s/clusters/prod
}

@test "a Kustomization of a twin repository is not taken for the root" {
    {
        git_source public "$FLEET_URL"
        git_source private "$FLEET_URL-private"
        kustomization a-private ./cluster 'sourceRef: {kind: GitRepository, name: private}'
        kustomization public ./cluster 'sourceRef: {kind: GitRepository, name: public}'
        kustomization app ./app 'sourceRef: {kind: GitRepository, name: public}'
    } | write cluster/sync.yaml
    loses_claim app
    same "$(clusters)" cluster
}

@test "two readings that both stand are both judged, until the printed line chooses" {
    for name in red blue; do
        git_source "$name" "$FLEET_URL-$name"
        kustomization "$name" "./$name" "sourceRef: {kind: GitRepository, name: $name}"
    done | write cluster/sync.yaml
    claim db other | write blue/claim.yaml
    config_map db other | write blue/settings.yaml
    loses_claim red
    line='clusters: [{path: cluster, source: GitRepository/flux-system/red}]'
    says "$line"
    take_back
    rm blue/claim.yaml
    refused
    configure <<<"$line"
    accepted
}

@test "a cluster that is mostly foreign, though its paths are here, is warned of" {
    bootstrap clusters/home
    git_source alias https://alias.example.org/fleet 'ref: {branch: main}' >clusters/home/alias.yaml
    for name in one two three; do
        add_owner "$name" "./$name" 'sourceRef: {kind: GitRepository, name: alias}'
        config_map default "$name" | write "$name/settings.yaml"
    done
    accepted
    says "warning[root] cluster clusters/home is mostly not checked: 3 of its 4 owners"
    configure <<<'clusters: [{path: clusters/home, source: GitRepository/flux-system/alias}]'
    loses_claim one
    lacks "[root]"
}

@test "--root with a path that does not exist is an error" {
    app
    config_map default one | write app/one.yaml
    commit
    for command in check tree diff; do
        run -2 custody "$command" --root clusters/hoem
        says clusters/hoem
    done
}

@test "a finding that is the same in several clusters is printed once" {
    for name in east west; do
        bootstrap "clusters/$name"
        kustomization app ./app | write "clusters/$name/app.yaml"
    done
    loses_claim app
    same "$(findings stateful-delete)" 1
    says "clusters/east, clusters/west"
    same "$(custody check origin/main..HEAD --format json | jq '.findings | length')" 2
}

@test "a root that applies itself from a subdirectory outranks that directory, and an archive" {
    source='sourceRef: {kind: GitRepository, name: home}'
    { git_source home "$FLEET_URL" 'ref: {branch: main}' && kustomization cluster ./flux "$source"; } |
        write flux/config/cluster.yaml
    resources flux/config cluster.yaml
    kustomization apps ./apps "$source" >flux/apps.yaml
    kustomization old ./apps/old "$source" | write archive/old/ks.yaml
    loses_claim apps
    same "$(clusters)" flux
}
