#!/usr/bin/env bats
# A cluster's history is one, whatever happens to its name and its root.

load ../support/helpers
load ../support/ledger

DATA=PersistentVolumeClaim/default/data

setup() {
    new_server
    echo 'policy: {settle: 0}' >"$CUSTODY_CONFIG"
    layered_fleet
    claim default data | write core/data.yaml
    accepted
    FIRST=$(git rev-parse HEAD)
}

since() {
    custody owner -C "$SERVER" --format json "$@" | jq -r 'map(.cluster + " " + .commit) | join(",")'
}

@test "a cluster that the config names keeps its history, with no push and after one" {
    name_clusters prod=home
    same "$(read_only custody owner -C "$SERVER" --format json $DATA | jq -r '.[] | .cluster + " " + .commit')" "prod $FIRST"
    same "$(history_of $DATA)" created@prod
    same "$(since $DATA --cluster clusters/home)" "prod $FIRST"
    name_clusters live=home
    rm core/data.yaml
    refused
    accepted -o "custody.allow=stateful-delete:$DATA@clusters/home"
    same "$(owned)" live=9
    same "$(sql 'SELECT DISTINCT cluster, cluster_id FROM findings UNION SELECT cluster, cluster_id FROM changes')" "live|1"
    for name in clusters/home prod live; do
        same "$(history_of $DATA --cluster $name)" "created@live removed@live"
        run -0 custody tree -C "$SERVER" --cluster $name
    done
    run -0 custody history -C "$SERVER" --cluster other
    says "try clusters/home, live or prod"
}

@test "a repointed cluster has its new name once the push lands, and a newcomer at its old path is another" {
    turn_root home prod
    accepted
    same "$(owned)" clusters/prod=10
    leave_root home prod
    accepted
    same "$(since $DATA)" "clusters/prod $FIRST"
    same "$(history_of $DATA --cluster clusters/home)" created@clusters/prod
    small_cluster home
    accepted
    same "$(owned)" "clusters/home=3 clusters/prod=10"
    prints_nothing history_of $DATA --cluster clusters/home
    rm core/data.yaml
    refused -o "custody.allow=stateful-delete:$DATA@clusters/home"
}

@test "a push that does not land renames nothing" {
    printf '#!/bin/sh\nexit 1\n' >"$SERVER/hooks/update"
    chmod +x "$SERVER/hooks/update"
    turn_root home prod
    small_cluster edge
    run ! push
    same "$(history_of $DATA)" created@clusters/home
    same "$(sql 'SELECT name FROM cluster_names')" clusters/home
    rm "$SERVER/hooks/update"
    accepted
    same "$(owned)" "clusters/edge=3 clusters/prod=10"
}

@test "clusters that swap names keep their histories and their grants" {
    small_cluster edge
    accepted
    name_clusters a=home b=edge
    custody allow -C "$SERVER" stateful-delete@b
    custody allow -C "$SERVER" stateful-delete@a
    name_clusters b=home a=edge
    rm core/data.yaml
    accepted
    same "$(sql 'SELECT allowance FROM grants WHERE used_by_push')" stateful-delete@a
    same "$(owned)" "a=3 b=9"
    same "$(history_of $DATA --cluster b)" "created@b removed@b"
    prints_nothing history_of $DATA --cluster a
}

@test "a name from .custody.yaml counts once its push lands, and may pass to a new cluster" {
    small_cluster edge
    echo 'clusters: [{name: home, path: clusters/home}, {name: lab, path: clusters/edge}]' >.custody.yaml
    accepted
    same "$(owned)" "home=10 lab=3"
    git rm -qr clusters/edge
    echo 'clusters: [{name: home, path: clusters/home}]' >.custody.yaml
    accepted -o custody.allow=orphan
    small_cluster attic
    echo 'clusters: [{name: home, path: clusters/home}, {name: lab, path: clusters/attic}]' >.custody.yaml
    accepted
    same "$(history_of ConfigMap/default/edge)" "created@clusters/edge removed@clusters/edge"
    same "$(history_json --change all --cluster lab | jq length)" 3
}

@test "a cluster that is reached through a kubeconfig is renamed with its hub" {
    kustomization far ./far 'kubeConfig: {secretRef: {name: far}}' | write clusters/home/far.yaml
    config_map default far | write far/settings.yaml
    accepted
    name_clusters hub=home
    rm far/settings.yaml
    touch far/.keep
    accepted
    same "$(history_of ConfigMap/default/far --cluster clusters/home+flux-system/far)" \
        "created@hub+flux-system/far removed@hub+flux-system/far"
    same "$(owned)" hub=11
}

@test "an import follows repointings, before and after later pushes" {
    repoint home prod
    small_cluster home
    accepted
    for options in "" --no-import; do
        rm -r "$SERVER/custody"
        custody install -C "$SERVER" $options
        if [[ $options ]]; then
            repoint prod live
            small_cluster prod
            accepted
            custody install -C "$SERVER"
        fi
        same "$(history_of $DATA)" "created@clusters/$([[ $options ]] && echo live || echo prod)"
        same "$(history_of ConfigMap/default/home)" created@clusters/home
        same "$(sql "SELECT commit_id FROM owners WHERE name = 'data'")" "$FIRST"
    done
    same "$(sql 'SELECT count(DISTINCT cluster), count(DISTINCT cluster_id) FROM changes')" "3|3"
    same "$(sql 'SELECT count(*) FROM owners')" 16
}

@test "branches that give one path different names are different clusters" {
    echo 'branches: [main, staging]' | configure
    echo 'clusters: [{name: prod, path: clusters/home}]' >.custody.yaml
    accepted
    git checkout -q --orphan staging
    sed -i 's/branch: main/branch: staging/' clusters/home/flux-system/gotk-sync.yaml
    echo 'clusters: [{name: staging, path: clusters/home}]' >.custody.yaml
    accepted
    git checkout -q main
    config_map default more | write apps/more.yaml
    accepted
    same "$(history_of $DATA)" "created@prod created@staging"
    same "$(owned)" "prod=11 staging=10"
}

@test "an earlier name also lifts a finding about an earlier commit" {
    rm "$CUSTODY_CONFIG"
    turn_root home prod
    claim default data "$PIN" | write core/data.yaml
    accepted
    rm core/data.yaml
    refused
    says unsettled
    accepted -o "custody.allow=unsettled:$DATA@clusters/home"
}
