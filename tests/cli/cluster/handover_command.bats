# `custody handover`, against a mock cluster.
load ../support/helpers
load ../support/servers
load ../support/cluster

setup() {
    new_cluster
}

teardown() {
    stop_servers
}

handover() {
    run custody handover -C "$SERVER" --timeout 0 "${OBJECT:-PersistentVolumeClaim/default/data}" "$@"
}

# The suspended owners, then the owner that the claim's label names.
cluster_is() {
    local suspended
    suspended=$(jq -r 'select(.spec.suspend) | .metadata.name' "$CLUSTER"/kustomizations/flux-system/* | xargs)
    same "$suspended: $(jq -r ".metadata.labels[\"$K/name\"]" "$CLUSTER/$DATA")" "$1"
}

push_move() {
    git mv core/data.yaml infra/
    accepted
}

@test "it suspends and relabels, resumes only when Flux has the commit, and records each step" {
    handover --to flux-system/infra
    same "$status" 1
    cluster_is "core infra: infra"
    push_move
    handover --to infra
    says "has no commit yet that moves it"
    cluster_is "core infra: infra"
    source_fetches
    live_owner flux-system "$(git rev-parse HEAD)"
    handover --to infra
    same "$status" 0
    cluster_is ": infra"
    same "$(handover_steps)" "suspend suspend relabel resume resume done"
}

@test "a dry run names the steps and changes nothing" {
    handover --to flux-system/infra --dry-run
    same "$status" 0
    says "would suspend flux-system/core would suspend flux-system/infra would relabel"
    nothing_written
    prints_nothing handover_steps
}

@test "it reads the deploy branch, even where HEAD names another that was never pushed" {
    git -C "$SERVER" symbolic-ref HEAD refs/heads/master
    handover --to infra
    cluster_is "core infra: infra"
    push_move
    handover --abort
    says "the move is pushed"
    run custody doctor -C "$SERVER"
    says "may pin every stateful kind"
}

@test "abort restores the label, and resumes only what was suspended by custody" {
    edit_live kustomizations/flux-system/infra '.spec.suspend = true'
    handover --to infra
    cluster_is "core infra: infra"
    handover --abort
    same "$status" 0
    cluster_is "infra: core"
    handover --abort
    says "no hand-over of PersistentVolumeClaim/default/data is in progress"
}

@test "abort is refused once the move is pushed" {
    handover --to infra
    push_move
    handover --abort
    same "$status" 2
    says "flux-system/core would prune"
    cluster_is "core infra: infra"
}

@test "of two hand-overs between the same owners, the last one resumes them" {
    live configmaps/default/core core
    handover --to infra
    OBJECT=ConfigMap/default/core handover --to infra
    handover --abort
    says "another hand-over still holds flux-system/core"
    cluster_is "core infra: core"
    OBJECT=ConfigMap/default/core handover --abort
    cluster_is ": core"
}

@test "bad input gets a clear message and changes nothing" {
    OBJECT=PersistentVolumeClaim/default/dta handover --to infra
    says "did you mean PersistentVolumeClaim/default/data?"
    handover --to flux-system/infr
    says "did you mean flux-system/infra?"
    handover --to core
    says "belongs to flux-system/core already"
    handover
    says "needs --to OWNER"
    OBJECT=ConfigMap/default/core handover --to infra
    says "does not exist in cluster home"
    echo 'patch persistentvolumeclaims' >"$CLUSTER/denied"
    handover --to infra
    same "$status" 2
    says 'cannot patch resource "persistentvolumeclaims"'
    nothing_written
    prints_nothing handover_steps
}

@test "an owner whose suspension git would undo is refused" {
    sed -i 's|^  path: ./core|&\n  suspend: false|' clusters/home/layers.yaml
    accepted
    handover --to infra
    says "flux-system/flux-system would undo a suspension"
    nothing_written
}
