# Where barriers, releases and pins meet, against a mock cluster.
load ../support/helpers
load ../support/servers
load ../support/cluster
load ../support/mirrord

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

@test "the deletion of a tag can be released like a commit" {
    sed -i 's|branch: main|semver: ">=1.0.0"|' clusters/home/flux-system/gotk-sync.yaml
    commit
    git push -q origin HEAD HEAD:refs/tags/v1.0.0
    git mv core/db.yaml infra/
    accepted -o custody.release
    git push -q -o custody.release origin HEAD:refs/tags/v1.1.0
    git mv infra/db.yaml core/
    commit
    git push -q -o custody.release origin HEAD:refs/tags/v1.2.0
    up_to_date
    git push -q origin :v1.2.0
    behind
    says "cannot be pinned"
    run -0 custody release -C "$SERVER"
    up_to_date
    same "$(git -C "$MIRROR" tag | xargs)" "v1.0.0 v1.1.0"
}
