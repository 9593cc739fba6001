# Where barriers, releases and pins meet, against a mock cluster.
load helpers
load servers
load cluster
load mirrord

setup() {
    new_cluster
    configure_cluster 1h
    helm_release default db | write core/db.yaml
    claim default data "$PIN" | write core/data.yaml
    accepted
    up_to_date
    live helmreleases/default/db core
    echo 'patch helmreleases' >"$CLUSTER/denied"
}

teardown() {
    stop_everything
}

@test "a barrier that the cluster opens does not waive a pin" {
    live_owner flux-system "$(tip .)"
    live_owner core "$(tip .)" "$DATA_ENTRY"
    git rm -q core/data.yaml
    git mv core/db.yaml infra/
    accepted
    behind
    says "protection is live"
    says "cannot be pinned"
    mirror_lacks HEAD
}

@test "the pushes after a released move are not held for its pin" {
    git mv core/db.yaml infra/
    accepted -o custody.release
    up_to_date
    edit later
    accepted
    up_to_date
    mirror_at HEAD
}
