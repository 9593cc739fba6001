#!/usr/bin/env bats
# What `status` says of a commit that a source, or an artifact between source and owner, keeps from a cluster.
load ../support/helpers
load ../support/servers
load ../support/cluster

teardown() {
    stop_servers
}

# rollout_is STATE [MESSAGE]: the last that the daemon has recorded.
rollout_is() {
    custody-mirrord --once "$SERVER" 2>/dev/null || true
    same "$(sqlite3 -separator ' ' "$SERVER/custody/ledger.db" \
        "SELECT trim(state || ' ' || coalesce(message, '')) FROM rollout ORDER BY id DESC LIMIT 1")" "$*"
}

# not_ready PLURAL/NAMESPACE/NAME MESSAGE
not_ready() {
    edit_live "$1" ".status.conditions = [{type: \"Ready\", status: \"False\", observedGeneration: 1, message: \"$2\"}]"
}

# artifact DIGEST COMMIT
artifact() {
    live externalartifacts/flux-system/apps flux-system '' '"spec": {"sourceRef": {"kind": "ArtifactGenerator", "name": "split"}},
        "status": {"artifact": {"revision": "latest@sha256:'"$1"'", "metadata": {"org.opencontainers.image.revision": "main@sha1:'"$2"'"}}}'
}

# apps_runs DIGEST: apps has applied that artifact, which was made from the first commit.
apps_runs() {
    edit_live kustomizations/flux-system/apps ".spec.sourceRef = {kind: \"ExternalArtifact\", name: \"apps\"} | .status += {
        lastAttemptedRevision: \"latest@sha256:$1\", lastAppliedRevision: \"latest@sha256:$1\",
        lastAppliedOriginRevision: \"main@sha1:$FIRST\"}"
}

@test "a source that makes no artifact is the reason that a commit is not applied" {
    new_cluster
    accepted
    rollout_is pending
    not_ready gitrepositories/flux-system/flux-system "signature verification failed"
    rollout_is failed "GitRepository/flux-system/flux-system: signature verification failed"
    flux_applies core
    rollout_is applied
}

@test "an owner behind an ExternalArtifact counts, with its failures and its generator's" {
    new_cluster
    accepted
    flux_applies core
    apps_runs aa
    artifact aa "$FIRST"
    rollout_is pending
    live artifactgenerators/flux-system/split flux-system
    not_ready artifactgenerators/flux-system/split "no files match"
    rollout_is failed "ArtifactGenerator/flux-system/split: no files match"
    live artifactgenerators/flux-system/split flux-system
    artifact bb "$(git rev-parse HEAD)"
    apps_runs bb
    owner_fails apps BuildFailed "kustomize build failed"
    rollout_is failed "flux-system/apps: kustomize build failed"
    flux_applies core
    apps_runs bb
    rollout_is applied
}
