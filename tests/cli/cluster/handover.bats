# The daemon's hand-over, against a mock cluster.
load ../support/helpers
load ../support/servers
load ../support/cluster

setup() {
    new_cluster
}

teardown() {
    [[ -z ${DAEMON-} ]] || kill -9 -- "-$DAEMON"
    stop_servers
}

mirrored() {
    git -C "$MIRROR" rev-parse main
}

round() {
    custody retry -C "$SERVER" >/dev/null 2>&1 || true
    run custody-mirrord --once "$SERVER"
}

status_says() {
    run custody status -C "$SERVER"
    says "$1"
}

push_move() {
    git mv core/data.yaml infra/
    accepted
    says "will be handed over"
    MOVE=$(git rev-parse HEAD)
    round
}

# stays_pinned REASON
stays_pinned() {
    round
    pinned
    status_says "$1"
}

# kill_daemon_at FAULT
kill_daemon_at() {
    fault api "$1"
    setsid custody-mirrord --once "$SERVER" >/dev/null 2>&1 3>&- &
    DAEMON=$!
    disown "$DAEMON"
    eventually grep -q "$1" "$T/servers/api.log"
    kill -9 -- "-$DAEMON"
    eventually test ! -e "/proc/$DAEMON/cwd"
    DAEMON=
    heal api
}

@test "an unsafe move is accepted and pinned, and stays so until the old owner has let go and the new one has it" {
    push_move
    same "$(mirrored)" "$MOVE"
    pinned

    live_owner flux-system "$MOVE"
    live_owner infra "$MOVE" "$DATA_ENTRY"
    live "$DATA" infra
    stays_pinned "flux-system/core has not applied"
    live_owner core "$MOVE" "$DATA_ENTRY"
    stays_pinned "flux-system/core has not let go"
    live_owner core "$MOVE"
    live "$DATA" core
    stays_pinned "labels do not name flux-system/infra"

    flux_applies infra
    round
    unpinned
    same "$(handover_steps)" "pinning pinned unpinning unpinned"
    status_says "home +"
}

@test "a failing health check does not keep a pin, but a failing apply does, and status has Flux's error" {
    push_move
    flux_applies infra
    owner_fails infra ReconciliationFailed "admission webhook denied the request"
    stays_pinned "admission webhook denied the request"
    owner_fails infra HealthCheckFailed "timeout waiting for Deployment/default/web"
    round
    unpinned
}

@test "whoever may write the state directory may take the lock on pins" {
    chmod 770 "$SERVER/custody"
    push_move
    same "$(stat -c %a "$SERVER/custody/pins.lock")" 660
}

@test "an absent object needs no pin" {
    rm "$CLUSTER/$DATA"
    push_move
    same "$(mirrored)" "$MOVE"
    nothing_written
}

@test "a commit that cannot be pinned is held with nothing changed, and goes out once it can be" {
    helm_release default db | write core/db.yaml
    accepted
    round
    live helmreleases/default/db core
    echo 'patch helmreleases' >"$CLUSTER/denied"
    before=$(mirrored)
    git mv core/db.yaml infra/
    push_move
    same "$(mirrored)" "$before"
    nothing_written
    status_says 'cannot patch resource "helmreleases"'
    says "custody release"
    accepted
    says 'cannot patch resource "helmreleases"'

    : >"$CLUSTER/denied"
    round
    same "$(mirrored)" "$(git rev-parse HEAD)"
    pinned
    has_pin helmreleases/default/db
}

@test "a cluster that is down, or is another one, holds a stateful move but not a stateless one" {
    fault api down
    git mv infra/settings.yaml apps/infra.yaml
    config_map default other | write infra/other.yaml
    accepted
    round
    before=$(git rev-parse HEAD)
    same "$(mirrored)" "$before"
    push_move
    same "$(mirrored)" "$before"

    heal api
    rm "$CLUSTER/$DATA"
    edit_live kustomizations/flux-system/flux-system '.spec.path = "./clusters/office"'
    round
    same "$(mirrored)" "$before"
    status_says "no Kustomization has the path clusters/home"
}

@test "the hook does not promise what a stateless object may not get, and the log tells" {
    live configmaps/default/core core
    echo 'patch configmaps' >"$CLUSTER/denied"
    git mv core/settings.yaml infra/core.yaml
    accepted
    says "ConfigMap/default/core will be handed over from flux-system/core to flux-system/infra in cluster home if it can be pinned"
    round
    same "$(mirrored)" "$(git rev-parse HEAD)"
    says 'msg="sending without a pin"'
    says "cluster home: ConfigMap/default/core: permission denied"
}

@test "a move between owners that apply to another cluster is refused" {
    sed -i -E '/path: ..(infra|apps)/a\  kubeConfig: {secretRef: {name: edge}}' clusters/home/layers.yaml
    claim default remote | write infra/remote.yaml
    accepted
    git mv infra/remote.yaml apps/
    refused
    says "error[unsafe-move] PersistentVolumeClaim/default/remote"
    lacks "handed over"
}

@test "every mirror that the cluster may read waits for the pin" {
    git init -q --bare "$T/standby.git"
    sed -i "/^mirrors/s|]\$|, {name: standby, url: \"file://$T/standby.git\", known_as: [\"$FLEET_URL\"]}]|" \
        "$SERVER/custody/config.yaml"
    round
    echo 'patch persistentvolumeclaims' >"$CLUSTER/denied"
    push_move
    same "$(mirrored) $(git -C "$T/standby.git" rev-parse main)" "$FIRST $FIRST"
}

@test "a revert in the middle keeps the pin until both owners have seen the revert" {
    push_move
    git revert --no-edit HEAD
    accepted
    stays_pinned "has not applied"
    flux_applies core
    live_owner infra "$MOVE"
    stays_pinned "flux-system/infra has not applied"
    flux_applies core
    round
    unpinned
}

@test "after a force push back, the state from before the move is not trusted until it has settled" {
    push_move
    git reset -q --hard "$FIRST"
    git push -qf origin main
    configure_cluster 1h
    stays_pinned "must settle for 1h"
    configure_cluster 0
    round
    unpinned
}

@test "a second move in the middle is waited for too" {
    push_move
    git mv infra/data.yaml apps/
    accepted
    round
    flux_applies apps
    live_owner infra "$MOVE" "$DATA_ENTRY"
    stays_pinned "flux-system/infra has not applied"
    flux_applies apps
    round
    unpinned
}

@test "a renamed Kustomization keeps its objects pinned until it is gone" {
    sed -i 's/name: core\b/name: base/' clusters/home/layers.yaml
    accepted
    round
    pinned
    flux_applies base
    edit_live kustomizations/flux-system/base '.spec.path = "./core"'
    edit_live kustomizations/flux-system/core '.metadata.deletionTimestamp = "2026-01-01T00:00:00Z"'
    stays_pinned "flux-system/core is still being deleted"
    rm "$CLUSTER/kustomizations/flux-system/core"
    round
    unpinned
}

@test "a daemon killed at any write picks up from the ledger" {
    git mv core/data.yaml infra/
    accepted
    kill_daemon_at hang-after-write
    pinned
    same "$(handover_steps)" pinning
    same "$(mirrored)" "$FIRST"
    round
    same "$(mirrored)" "$(git rev-parse HEAD)"

    flux_applies infra
    kill_daemon_at hang-before-write
    pinned
    round
    unpinned
    same "$(handover_steps)" "pinning pinning pinned unpinning unpinning unpinned"
}

@test "a pin for a commit that the mirror refuses stays while that commit is owed" {
    write "$MIRROR/hooks/pre-receive" <<<$'#!/bin/sh\nexit 1'
    chmod +x "$MIRROR/hooks/pre-receive"
    push_move
    same "$(mirrored)" "$FIRST"
    stays_pinned "is not on the mirror yet"
}

@test "the pin is a label where the annotation has another value" {
    live "$DATA" core "\"annotations\": {\"$K/prune\": \"enabled\"}"
    push_move
    same "$(jq -c .metadata.labels "$CLUSTER/$DATA.applied")" "{\"$K/prune\":\"disabled\"}"
}

@test "an object that was replaced meanwhile is left alone" {
    push_move
    rm "$CLUSTER/$DATA.applied"
    edit_live "$DATA" '.metadata.uid = "another"'
    round
    [[ ! -e $CLUSTER/$DATA.applied ]]
    same "$(handover_steps)" "pinning pinned gone"
}

@test "a barrier opens once the protection is live, though a health check fails" {
    configure_cluster 1h
    claim default data "$PIN" | write core/data.yaml
    accepted
    round
    protected=$(git rev-parse HEAD)
    git rm -q core/data.yaml
    accepted
    round
    same "$(mirrored)" "$protected"

    live_owner flux-system "$protected"
    live_owner core "$protected" "$DATA_ENTRY"
    owner_fails core HealthCheckFailed "timeout waiting for Deployment/default/web"
    round
    same "$(mirrored)" "$(git rev-parse HEAD)"
}

@test "a cluster that has applied the commit is not asked again" {
    round
    : >"$T/servers/api.log"
    round
    same "$(count_calls api)" 0
}

# layers_follow SELECTOR: the root stays on main, and the layers get a source of their own.
layers_follow() {
    sed -i 's/kind: GitRepository, name: flux-system/kind: GitRepository, name: layers/' clusters/home/layers.yaml
    manifest source.toolkit.fluxcd.io/v1 GitRepository flux-system layers >clusters/home/source.yaml
    echo "spec: {interval: 1m, url: \"$FLEET_URL\", ref: {$1}}" >>clusters/home/source.yaml
    accepted
    round
}

# layers_apply NAME HOLDER: they have applied the branch or tag NAME, and HOLDER has the claim.
layers_apply() {
    local owner commit
    commit=$(git -C "$SERVER" rev-parse "$1")
    live_owner flux-system "$(git -C "$SERVER" rev-parse main)"
    for owner in core infra apps; do
        REF=$1 live_owner "$owner" "$commit"
    done
    REF=$1 live_owner "$2" "$commit" "$DATA_ENTRY"
    live "$DATA" "$2"
}

@test "a move on a branch that holds no root is pinned and unpinned" {
    git checkout -q -b release
    git rm -qr clusters
    accepted
    git checkout -q main
    layers_follow 'branch: release'
    git checkout -q release
    push_move
    pinned
    layers_apply release infra
    round
    unpinned
}

@test "the first tag after a source begins to select tags is pinned, and so is the way back by deleting it" {
    git push -q origin HEAD:refs/tags/v1.0.0
    sed -i /dependsOn/d clusters/home/layers.yaml
    layers_follow 'semver: ">=1.0.0"'
    git mv core/data.yaml infra/
    commit
    run -0 git push -q origin HEAD:refs/tags/v1.1.0
    says "will be handed over"
    round
    pinned
    layers_apply v1.1.0 infra
    round
    unpinned

    echo 'patch persistentvolumeclaims' >"$CLUSTER/denied"
    run -0 git push -q origin :v1.1.0
    says "will be handed over from flux-system/infra to flux-system/core"
    round
    status_says "the deletion of refs/tags/v1.1.0 is held back"
    run -0 custody release -C "$SERVER" --dry-run v1.1.0
    says "would release the deletion of refs/tags/v1.1.0"
    : >"$CLUSTER/denied"
    round
    same "$(git -C "$MIRROR" tag)" v1.0.0
    stays_pinned "flux-system/core has not taken it yet"
    layers_apply v1.0.0 core
    round
    unpinned
}
