#!/usr/bin/env bats
# What a cluster holds after several pushes is not always what the last one says.

load ../support/helpers

setup() {
    new_server
    configure <<<'policy: {settle: 0s}'
}

# own_source NAME REF: a GitRepository for this repository.
own_source() {
    manifest source.toolkit.fluxcd.io/v1 GitRepository flux-system "$1"
    echo "spec: {interval: 1m, url: \"$FLEET_URL\", ref: {$2}}"
}

# The owner apps holds a claim, and reads it through a source with the given ref.
released_fleet() {
    bootstrap clusters/home
    {
        own_source release "$1"
        kustomization apps ./apps 'sourceRef: {kind: GitRepository, name: release}'
    } | write clusters/home/apps.yaml
    config_map default apps | write apps/settings.yaml
    claim default data >apps/data.yaml
    accepted
}

fleet_with_claim() {
    layered_fleet
    claim default data >apps/data.yaml
    accepted
}

# suspend PATH FILE
suspend() {
    sed -i "s|^  path: $1\$|&\n  suspend: true|" "$2"
}

# send STATUS GIT_PUSH_ARGUMENT...
send() {
    run "-$1" git push -q origin "${@:2}"
    lacks "could not run"
}

@test "a tag that is deleted and made again is judged against what it was" {
    released_fleet 'tag: v1'
    send 0 HEAD:refs/tags/v1
    rm apps/data.yaml
    accepted
    send 0 :refs/tags/v1
    send 1 HEAD:refs/tags/v1
    says "error[stateful-delete] PersistentVolumeClaim/default/data would be deleted"
    send 0 HEAD~:refs/tags/v1
    same "$output" ""
}

@test "a tag that comes after the source has turned to it is judged against the tag before" {
    released_fleet 'tag: v1'
    send 0 HEAD:refs/tags/v1
    rm apps/data.yaml
    sed -i 's/tag: v1/tag: v2/' clusters/home/apps.yaml
    accepted
    send 1 HEAD:refs/tags/v2
    says "error[stateful-delete] PersistentVolumeClaim/default/data would be deleted"
}

@test "repairing a mistyped sourceRef deletes what left meanwhile" {
    released_fleet 'branch: main'
    sed -i 's/name: release}/name: relaese}/' clusters/home/apps.yaml
    accepted
    rm apps/data.yaml
    accepted
    sed -i 's/relaese/release/' clusters/home/apps.yaml
    refused
    says "error[stateful-delete] PersistentVolumeClaim/default/data would be deleted"
}

@test "a commit that was never a tip is not what a failing owner holds" {
    fleet_with_claim
    rm apps/data.yaml
    commit
    echo 'a: [' >apps/broken.yaml
    accepted -o custody.allow=yaml
    rm apps/broken.yaml
    refused
    says "error[stateful-delete] PersistentVolumeClaim/default/data would be deleted"
}

@test "rewriting history does not hide what a suspended owner holds" {
    fleet_with_claim
    suspend ./apps clusters/home/layers.yaml
    accepted
    rm apps/data.yaml
    accepted
    git reset -q --soft "$(git commit-tree -m squashed 'HEAD^{tree}')"
    accepted --force
    sed -i /suspend/d clusters/home/layers.yaml
    refused
    says "error[stateful-delete] PersistentVolumeClaim/default/data would be deleted"
}

@test "a pin does not count until what its owner waits for is resumed" {
    fleet_with_claim
    suspend ./core clusters/home/layers.yaml
    accepted
    claim default data "$PIN" >apps/data.yaml
    accepted
    rm apps/data.yaml
    refused
    says "error[unsettled] PersistentVolumeClaim/default/data may be deleted: Flux cannot have applied its protection"
    says "because flux-system/core is suspended"
    lacks "orphan"

    git reset -q --hard HEAD~
    sed -i /suspend/d clusters/home/layers.yaml
    accepted
    rm apps/data.yaml
    accepted
}

@test "a pin does not count behind an owner that fails, even with a mirror" {
    printf 'policy: {settle: 0s}\nmirrors: [{name: m, url: "file://%s/m.git", known_as: ["%s"]}]\n' "$T" "$FLEET_URL" | configure
    fleet_with_claim
    echo 'a: [' >infra/broken.yaml
    accepted -o custody.allow=yaml
    claim default data "$PIN" >apps/data.yaml
    accepted
    rm apps/data.yaml infra/broken.yaml
    refused
    says "because flux-system/infra does not build"
}

@test "a pin does not count while the source is suspended" {
    released_fleet 'branch: main'
    sed -i 's/{interval: 1m/{suspend: true, interval: 1m/' clusters/home/apps.yaml
    accepted
    claim default data "$PIN" >apps/data.yaml
    accepted
    rm apps/data.yaml
    refused
    says "because GitRepository/flux-system/release is suspended"
}

@test "protection from before a stall counts, and so does that of owners which run" {
    layered_fleet
    claim default data "$PIN" >apps/data.yaml
    claim default base >core/base.yaml
    accepted
    suspend ./infra clusters/home/layers.yaml
    accepted
    claim default base "$PIN" >core/base.yaml
    accepted
    rm apps/data.yaml core/base.yaml
    accepted
}

@test "under a suspended parent a new spec protects nothing, but a pin does" {
    fleet_with_claim
    suspend ./clusters/home clusters/home/flux-system/gotk-sync.yaml
    accepted
    sed -i 's/prune: true/prune: false/' clusters/home/layers.yaml
    accepted
    rm apps/data.yaml
    refused
    says "flux-system/apps has had no new spec"

    git reset -q --hard HEAD~
    claim default data "$PIN" >apps/data.yaml
    accepted
    rm apps/data.yaml
    accepted
}

@test "protection in the tag before has to settle too" {
    released_fleet 'semver: ">=1.0.0"'
    send 0 HEAD:refs/tags/1.0.0
    configure <<<'policy: {settle: 1h}'
    claim default data "$PIN" >apps/data.yaml
    accepted
    send 0 HEAD:refs/tags/1.1.0
    rm apps/data.yaml
    accepted
    send 1 HEAD:refs/tags/1.2.0
    says "error[unsettled] PersistentVolumeClaim/default/data"
    configure <<<'policy: {settle: 0s}'
    send 0 HEAD:refs/tags/1.2.0
}

@test "a tag brings the trailers of the commits since the tag before" {
    released_fleet 'semver: ">=1.0.0"'
    send 0 HEAD:refs/tags/1.0.0
    rm apps/data.yaml
    commit $'Drop the claim\n\nCustody-Allow: stateful-delete'
    claim default other >apps/other.yaml
    accepted
    send 0 HEAD:refs/tags/1.1.0
    says "(commit trailer) covers 1 error"
    rm apps/other.yaml
    accepted
    send 1 HEAD:refs/tags/1.2.0
}

@test "a cluster that returns without its claim is warned of" {
    fleet_with_claim
    mv clusters "$T/aside"
    accepted
    rm apps/data.yaml
    accepted
    mv "$T/aside" clusters
    accepted
    says "warning[stateful-delete] PersistentVolumeClaim/default/data would be deleted, if the cluster still runs"
}

@test "a config that is ahead of the repository refuses no first push" {
    configure <<<'clusters: [{name: home, path: clusters/home}]'
    echo fleet >README.md
    accepted
    says "cluster home is not checked: its root clusters/home, named in the server's config, does not exist"
    fleet_with_claim
    same "$output" ""
    rm -r clusters
    refused
    says "take it out of the config's"
}

# Staging follows main and production the branch prod; each has a claim of its own.
two_branches() {
    for name in staging production; do
        bootstrap "clusters/$name"
        claim default "$name" >"clusters/$name/data.yaml"
    done
    sed -i 's/branch: main/branch: prod/' clusters/production/flux-system/gotk-sync.yaml
    accepted
    send 0 main:prod
}

@test "the line to paste carries the options that served, and every ref" {
    two_branches
    claim default more >clusters/staging/more.yaml
    accepted
    rm clusters/*/data.yaml clusters/staging/more.yaml
    commit
    send 1 main main:prod -o custody.allow=stateful-delete:PersistentVolumeClaim/default/more
    read -ra options < <(sed -n 's/.*to go ahead anyway: git push//p' <<<"$output")
    same "${#options[@]}" 6
    send 0 main main:prod "${options[@]}"
}

@test "check on a branch leaves out the clusters that follow another, as the hook does" {
    two_branches
    rm clusters/production/data.yaml
    run -0 custody check
    accepted
    git checkout -q --detach
    run -1 custody check HEAD~..HEAD
}

@test "a rule that is named alone is named once for all clusters" {
    for name in east west; do
        bootstrap "clusters/$name"
        for i in 1 2 3 4 5; do claim default "data$i"; done >"clusters/$name/data.yaml"
    done
    accepted
    rm clusters/*/data.yaml
    refused
    same "$(grep -o 'custody.allow=[^ ]*' <<<"$output" | tr -d "'")" 'custody.allow=stateful-delete@*'
    accepted -o 'custody.allow=stateful-delete@*'
}

@test "installing again says that the next push answers for what came meanwhile" {
    fleet_with_claim
    custody uninstall -C "$SERVER"
    rm apps/data.yaml
    accepted
    run -0 custody install -C "$SERVER"
    says "refs/heads/main has moved without the hook"
    refused
    says "has moved without the hook"
}

# The Kustomization db, which apps applies, holds a claim. Arguments are lines of its spec.
add_child() {
    kustomization db ./db "$@" >apps/db.yaml
    config_map default db | write db/settings.yaml
    claim default logs >db/logs.yaml
}

@test "the children of a failing owner run on, and are judged" {
    layered_fleet
    add_child
    accepted
    echo 'a: [' >apps/broken.yaml
    accepted -o custody.allow=yaml
    sed -i s/value/other/ db/settings.yaml
    accepted
    says "accepted; not checked: flux-system/apps"
    rm db/logs.yaml
    refused
    says "error[stateful-delete] PersistentVolumeClaim/default/logs would be deleted"

    claim default logs "$PIN" >db/logs.yaml
    accepted
    configure <<<'policy: {settle: 1h}'
    rm db/logs.yaml
    refused
    says "error[unsettled] PersistentVolumeClaim/default/logs"
}

@test "a file that a hidden child shares with an owner in sight is judged for both" {
    layered_fleet
    add_child
    kustomization copy ./db 'targetNamespace: copy' >core/copy.yaml
    accepted
    echo 'a: [' >apps/broken.yaml
    accepted -o custody.allow=yaml
    rm db/logs.yaml
    refused
    says "PersistentVolumeClaim/copy/logs"
    says "PersistentVolumeClaim/default/logs"
}

@test "a tag that is made again is judged for the children of its owner too" {
    released_fleet 'tag: v1'
    add_child 'sourceRef: {kind: GitRepository, name: release}'
    accepted
    send 0 HEAD:refs/tags/v1
    rm db/logs.yaml
    accepted
    send 0 :refs/tags/v1
    send 1 HEAD:refs/tags/v1
    says "error[stateful-delete] PersistentVolumeClaim/default/logs would be deleted"
    send 0 HEAD~:refs/tags/v1
    same "$output" ""
}

@test "a pin from during a stall has to settle from the end of the stall, even with a mirror" {
    fleet_with_claim
    suspend ./core clusters/home/layers.yaml
    accepted
    claim default data "$PIN" >apps/data.yaml
    accepted
    sqlite3 "$SERVER/custody/ledger.db" 'UPDATE landing SET time = time - 86400000'
    configure <<<"{policy: {settle: 1h}, mirrors: [{name: m, url: 'file://$T/mirror.git', known_as: '$FLEET_URL'}]}"
    sed -i /suspend/d clusters/home/layers.yaml
    accepted
    rm apps/data.yaml
    refused
    says "error[unsettled] PersistentVolumeClaim/default/data may be deleted: its protection is too new to be live"
    says "flux-system/apps has only just become able to run"
    configure <<<'policy: {settle: 0s}'
    accepted
}

@test "a root that a patch of its own spec broke is judged against what it applied before the patch" {
    layered_fleet
    claim db data >clusters/home/data.yaml
    accepted
    overlay=clusters/home/flux-system/kustomization.yaml
    echo 'patches: [{target: {kind: Kustomization}, patch: "- {op: add, path: /spec/components, value: [gone]}"}]' \
        >>"$overlay"
    accepted -o custody.allow=build
    sed -i '$d' "$overlay"
    rm clusters/home/data.yaml
    refused
    says "PersistentVolumeClaim/db/data would be deleted"
}
