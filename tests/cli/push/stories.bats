#!/usr/bin/env bats
# The main job from end to end: a push is judged, recorded, mirrored and announced.

load ../support/helpers
load ../support/servers

setup() {
    new_server
}

teardown() {
    stop_servers
}

mirrored_and_announced() {
    custody-mirrord --once "$SERVER"
    local tip
    tip=$(git -C "$SERVER" rev-parse main)
    same "$(git -C "$MIRROR" rev-parse main)" "$tip"
    same "$(calls receiver | tail -n 1 | jq -r '"\(.status) \(.mirror)"')" "200 $tip"
}

# move_story MIRROR_KEYS
move_story() {
    configure <<<"{policy: {settle: 0s}, mirrors: [{name: m, $1, notify: [$RECEIVER]}]}"
    layered_fleet
    helm_release assistant influxdb >core/influxdb.yaml
    helm_release assistant grafana >apps/grafana.yaml
    accepted

    git mv core/influxdb.yaml infra/
    refused
    says "error[unsafe-move] HelmRelease/assistant/influxdb would be deleted and installed anew"
    says "infra/influxdb.yaml:2 (was core/influxdb.yaml), cluster clusters/home"
    says "infra waits for core, so core prunes it first"
    local rejected
    rejected=$(git rev-parse HEAD)
    mirrored_and_announced
    run ! git -C "$MIRROR" cat-file -e "$rejected"

    git reset -q --hard HEAD~
    helm_release assistant influxdb "$PIN" >core/influxdb.yaml
    accepted
    git mv core/influxdb.yaml infra/
    accepted
    mirrored_and_announced
    same "$(custody history -C "$SERVER" --format json | jq -r '.[] | [.object.name, .from, .to, .outcome, .pusher, .commit] | join(" ")')" \
        "influxdb flux-system/core flux-system/infra kept $(id -un) $(git rev-parse HEAD)"

    git mv apps/grafana.yaml infra/
    accepted
    lacks "unsafe-move"
}

@test "an unsafe move is refused, and its safe form is recorded, mirrored and announced" {
    new_mirror m
    start_receiver
    move_story "url: \"file://$MIRROR\""
}

@test "the same holds when both the push and the mirror go over SSH" {
    new_mirror m
    start_receiver
    start_sshd
    git remote set-url origin "$SSH_URL$SERVER"
    move_story "url: \"$SSH_URL$MIRROR\", $SSH_CREDENTIALS"
}

@test "a file beside the root's path is never applied, and the push says why" {
    bootstrap clusters/my-cluster clusters/my-cluster/flux-system
    accepted
    config_map default nginx | write clusters/my-cluster/demo/nginx.yaml
    accepted
    says "warning[never-applied]"
    says "clusters/my-cluster/demo/nginx.yaml"
    says "clusters/my-cluster/flux-system"
}

@test "a file under the root's path is applied, and nothing is said" {
    bootstrap clusters/my-cluster
    accepted
    config_map default nginx | write clusters/my-cluster/demo/nginx.yaml
    accepted
    same "$output" ""
}

@test "the demo prints what the manual quotes, and leaves nothing behind" {
    mkdir "$T/scratch"
    TMPDIR=$T/scratch run -0 "$PROJECT/contrib/demo/run" "$(dirname "$(command -v custody)")"
    says "signature valid"
    mapfile -t quoted < <(sed -n 's/^remote: *//p' "$PROJECT"/{README,docs/helm}.md)
    says "error[unsafe-move]" "error[stateful-delete]" "${quoted[@]}"
    prints_nothing ls -A "$T/scratch"
}
