#!/usr/bin/env bats
# A repository that a fleet reads is judged as part of that fleet.

load ../support/helpers
load ../support/admission
load ../support/flux
load ../support/ledger
load ../support/clock

TENANT_URL=https://git.example.org/acme/shop

# Each makes that repository's work tree the current directory, and its bare one $SERVER.
in_fleet() {
    cd "$T/work" || return
    SERVER=$T/fleet.git
}

in_tenant() {
    cd "$T/shop" || return
    SERVER=$T/shop.git
}

# reads REF [SPEC_LINE...]: the fleet's Kustomization shop builds ./deploy of the tenant, into a namespace.
reads() {
    in_fleet
    {
        git_source shop "$TENANT_URL" "ref: {$1}"
        kustomization shop ./deploy 'sourceRef: {kind: GitRepository, name: shop}' 'targetNamespace: shop' "${@:2}"
    } >clusters/home/shop.yaml
}

# settle DURATION: configures both.
settle() {
    echo "{sources: [{url: '$TENANT_URL', path: '$T/shop.git'}], policy: {settle: $1}}" >"$T/fleet.git/custody/config.yaml"
    echo "{read_by: ['$T/fleet.git'], policy: {settle: $1}}" >"$T/shop.git/custody/config.yaml"
}

CLAIM=PersistentVolumeClaim/shop/data

setup() {
    new_server
    git init -q --bare -b main "$T/shop.git"
    git init -q -b main "$T/shop"
    git -C "$T/shop" remote add origin "$T/shop.git"
    custody install -C "$T/shop.git" >/dev/null
    settle 0
    layered_fleet
    reads 'branch: main'
    accepted
    in_tenant
    claim '' data | write deploy/data.yaml
    config_map '' settings >deploy/settings.yaml
}

@test "a tenant cannot delete a claim, and its ledger has only its own objects" {
    accepted
    same "$output" ""
    rm deploy/data.yaml
    refused
    says "error[stateful-delete] $CLAIM would be deleted --> deploy/data.yaml:2, cluster fleet:clusters/home"
    accepted -o "custody.allow=stateful-delete:$CLAIM@fleet:clusters/home"
    run -0 custody history -C "$SERVER" --change created --change removed --format json
    same "$(jq -r '.[] | "\(.change) \(.object.name) \(.to // .from)"' <<<"$output" | xargs)" \
        "created settings flux-system/shop created data flux-system/shop removed data flux-system/shop"
    run -1 custody check -C "$SERVER" main~2..main
    says "$CLAIM"
}

@test "a tenant's Kustomizations are the fleet's, and make no cluster of their own" {
    echo 'kind: [' | write examples/broken/kustomization.yaml
    kustomization sample ./nowhere >examples/sample.yaml
    accepted
    kustomization db ./db 'sourceRef: {kind: GitRepository, name: shop, namespace: flux-system}' 'targetNamespace: shop' >deploy/db.yaml
    mkdir db
    mv deploy/data.yaml db
    refused
    says "error[unsafe-move] $CLAIM"
    same "$(clusters -C "$SERVER")" fleet:clusters/home
}

@test "a tenant keeps a cluster of its own, but cannot take the name of the fleet's" {
    FLEET_URL=$TENANT_URL bootstrap own
    claim default own >own/claim.yaml
    echo 'clusters: [{name: "fleet:clusters/home", path: ./other}]' >.custody.yaml
    config_map default other | write other/other.yaml
    accepted
    rm own/claim.yaml deploy/data.yaml
    refused
    says "PersistentVolumeClaim/default/own"
    says "$CLAIM"
}

@test "a tenant cannot claim what the fleet holds, nor drop the link" {
    in_fleet
    claim shop held >core/held.yaml
    accepted
    in_tenant
    accepted
    claim shop held >deploy/held.yaml
    refused
    says "error[duplicate-owner]"
    rm deploy/held.yaml
    echo 'read_by: []' >.custody.yaml
    refused
    says "only the server's config may set 'read_by'"
}

@test "only the refs that the fleet selects are enforced" {
    commit
    git tag v1.0.0
    accepted --tags
    reads 'semver: 1.x'
    accepted
    in_tenant
    rm deploy/data.yaml
    accepted
    git tag v2.0.0
    git push -q origin v2.0.0
    git tag v1.1.0
    run -1 git push -q origin v1.1.0
    says "$CLAIM"
}

@test "another branch gets advice" {
    accepted
    git checkout -q -b topic
    rm deploy/data.yaml
    accepted
    says "$CLAIM would be deleted"
}

@test "a tenant needs no main branch" {
    reads 'branch: live'
    accepted
    in_tenant
    git checkout -q -b live
    accepted
    rm deploy/data.yaml
    refused
    says "$CLAIM"
}

@test "a cluster on another deploy branch of the fleet counts, once" {
    accepted
    in_fleet
    git checkout -q -b edge
    sed -i 's/branch: main/branch: edge/' clusters/home/flux-system/gotk-sync.yaml
    accepted
    in_tenant
    rm deploy/data.yaml
    refused
    says "(2 errors)"
    says "fleet/edge:clusters/home"
}

@test "the fleet counts as it was last accepted, with its own stateful kinds" {
    accepted
    sed -i 's/policy: {/&stateful: [ConfigMap], /' "$T/fleet.git/custody/config.yaml"
    reads 'branch: main' 'prune: false'
    commit
    git -C "$SERVER" fetch -q "$PWD" main:main
    in_tenant
    rm deploy/settings.yaml
    refused
    says "ConfigMap/shop/settings would be deleted"
}

@test "protection that the fleet gave has to settle before the tenant relies on it" {
    accepted
    reads 'branch: main' 'prune: false'
    accepted
    settle 1h
    in_tenant
    rm deploy/data.yaml
    refused
    says "error[unsettled] $CLAIM"
    says "may still be running $(git -C "$T/work" rev-parse --short=12 HEAD~)"
    settle 0
    accepted
}

@test "protection that the tenant gave has to settle before the fleet relies on it" {
    accepted
    claim '' data "$PIN" >deploy/data.yaml
    accepted
    settle 1h
    in_fleet
    rm clusters/home/shop.yaml
    refused
    says "error[unsettled]"
    settle 0
    accepted
}

# Each gets a mirror, which the cluster reads, and which is up to date.
mirror_both() {
    accepted
    for name in fleet shop; do git init -q --bare -b main "$T/$name-mirror.git"; done
    echo "{sources: [{url: '$TENANT_URL', path: '$T/shop.git'}],
          mirrors: [{name: hub, url: 'file://$T/fleet-mirror.git', known_as: ['$FLEET_URL']}]}" >"$T/fleet.git/custody/config.yaml"
    echo "{read_by: ['$T/fleet.git'],
          mirrors: [{name: hub, url: 'file://$T/shop-mirror.git', known_as: ['$TENANT_URL']}]}" >"$T/shop.git/custody/config.yaml"
    sync_mirror 0 fleet
    sync_mirror 0 shop
}

# sync_mirror STATUS NAME
sync_mirror() {
    run "-$1" custody-mirrord --once "$T/$2.git"
}

@test "behind mirrors a tenant's push is held until the fleet's protection has settled on its mirror" {
    mirror_both
    reads 'branch: main' 'prune: false'
    accepted
    in_tenant
    rm deploy/data.yaml
    accepted
    says "is held back from mirror hub"
    says "wait for refs/heads/main of fleet.git to reach its mirror"
    an_hour_passes
    sync_mirror 1 shop
    sync_mirror 0 fleet
    sync_mirror 1 shop
    same "$(git -C "$T/shop-mirror.git" rev-parse main)" "$(git rev-parse HEAD~)"
    an_hour_passes
    sync_mirror 0 shop
}

@test "behind mirrors a fleet's push waits for its tenant's protection, and for nothing else" {
    mirror_both
    claim '' data "$PIN" >deploy/data.yaml
    accepted
    in_fleet
    rm core/settings.yaml
    config_map default other >core/other.yaml
    accepted
    sync_mirror 0 fleet
    rm clusters/home/shop.yaml
    accepted
    an_hour_passes
    sync_mirror 1 fleet
    sync_mirror 0 shop
    sync_mirror 1 fleet
    says "$CLAIM in clusters/home would be deleted"
    an_hour_passes
    sync_mirror 0 fleet
}

@test "what a tenant removed while it was suspended is judged when the fleet resumes it" {
    accepted
    reads 'branch: main' 'suspend: true'
    accepted
    in_tenant
    rm deploy/data.yaml
    accepted
    reads 'branch: main'
    refused
    says "$CLAIM would be deleted"
}

@test "one server config can link all, and a fleet that cannot be read refuses the push" {
    rm "$T"/{fleet,shop}.git/custody/config.yaml
    echo "{sources: [{url: '$TENANT_URL', path: shop.git}], read_by: fleet.git}" >"$CUSTODY_CONFIG"
    accepted
    rm deploy/data.yaml
    refused
    run -0 custody doctor -C "$T/fleet.git"
    lacks warning
    mv "$T/fleet.git" "$T/moved.git"
    run -1 push
    says "could not run: cannot read the fleet that read_by names: $T/fleet.git is no directory"
    run -1 custody doctor -C "$SERVER"
    says "broken read_by"
}

@test "doctor and install name a source that is not guarded, and the fix" {
    accepted
    run -0 custody doctor -C "$T/fleet.git"
    says "ok sources: pushes to $T/shop.git are judged against this fleet"
    rm "$SERVER/custody/config.yaml"
    custody uninstall -C "$SERVER"
    for command in doctor install; do
        run -0 custody "$command" -C "$T/fleet.git"
        says "pushes to $T/shop.git are not judged against this fleet"
        says "fix: run \`custody install -C $T/shop.git\`, and add \`read_by: [$T/fleet.git]\` to $T/shop.git/custody/config.yaml"
    done
}

@test "a tenant's past is imported as the fleet reads it" {
    custody uninstall -C "$SERVER"
    rm "$SERVER"/custody/ledger.db*
    push
    rm deploy/data.yaml
    push
    run -0 custody install -C "$SERVER"
    says "error[stateful-delete] $CLAIM"
    run -0 custody history -C "$SERVER" --change removed
    says "$CLAIM fleet:clusters/home flux-system/shop"
}

@test "a tenant that is out of order does not stop the fleet" {
    accepted
    settle 1h
    echo damaged | tee "$SERVER"/custody/ledger.db* >/dev/null
    in_fleet
    rm apps/settings.yaml
    touch apps/.keep
    accepted
    echo 'typo: 1' >"$T/shop.git/custody/config.yaml"
    rm infra/settings.yaml
    touch infra/.keep
    accepted
    run -0 custody doctor -C "$SERVER"
    says "warning sources: $T/shop.git/custody/config.yaml:1: unknown key 'typo'"
}

@test "a tenant's push reads its fleet's format 1 ledger, and leaves it as it is" {
    accepted
    in_fleet
    downgrade
    cp "$SERVER/custody/ledger.db" "$T/before.db"
    in_tenant
    rm deploy/data.yaml
    refused
    says "$CLAIM"
    cmp "$T/fleet.git/custody/ledger.db" "$T/before.db"
}

@test "a fleet's admission policies and protected objects bind a tenant, whose own policies read nothing" {
    accepted
    in_fleet
    policy named CREATE "object.metadata.name != 'odd'" >core/policy.yaml
    accepted
    echo "{sources: [{url: '$TENANT_URL', path: '$T/shop.git'}], policy: {protect: ['*/shop/settings']}}" | configure
    in_tenant
    policy curious UPDATE false '  messageExpression: object.data.key' >deploy/policy.yaml
    config_map '' odd | sed s/value/odd/ >deploy/settings.yaml
    refused
    says "error[admission] ConfigMap/shop/odd would be refused by the policy named"
    says "error[stateful-delete] ConfigMap/shop/settings"
    says "a tenant's own admission policies are not run"
    lacks curious
}
