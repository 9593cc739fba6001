#!/usr/bin/env bats
# What `custody install` makes of a repository's past.

load ../support/helpers
load ../support/ledger

setup() {
    new_work_tree
    SERVER=$T/fleet.git
    layered_fleet
    helm_release assistant influxdb | write core/influxdb.yaml
    commit "Start"
}

# Makes the unguarded server from the work tree.
publish() {
    git clone -q --bare . "$SERVER"
    git remote add origin "$SERVER"
}

move_down() {
    git mv core/influxdb.yaml infra/
    GIT_AUTHOR_NAME=Grace GIT_COMMITTER_DATE=2024-05-06T07:08:09Z commit "Move the database"
}

@test "the past is in history with its authors and times, and its refusals are shown" {
    move_down
    publish
    run -0 custody install -C "$SERVER"
    says "Imported 2 commits of refs/heads/main with 1 move"
    says "would have refused 1 (1 unsafe-move)"
    says "$(git rev-parse --short=10 HEAD) Move the database error[unsafe-move] HelmRelease/assistant/influxdb"
    same "$(history_json --pusher Grace | jq -c '.[] | [.time, .pusher, .imported, .outcome]')" \
        '["2024-05-06T07:08:09Z","Grace <ada@example.org>",true,"deleted"]'
    same "$(custody pushes -C "$SERVER" --format json)" "[]"
}

@test "installing again imports nothing twice, and does not bless a commit that went without the hook" {
    publish
    custody install -C "$SERVER"
    local before
    before=$(sql .dump)
    move_down
    git -C "$SERVER" fetch -q "$PWD" main:main
    run -0 custody install -C "$SERVER"
    lacks Imported
    same "$(sql .dump)" "$before"
    refused
}

@test "the past can be imported after pushes, and stays before them" {
    move_down
    git tag -a -m release v1
    git branch idea
    publish
    custody install -C "$SERVER" --no-import
    same "$(sql "SELECT ref, standing FROM pushes WHERE state = 'landed' ORDER BY ref" | xargs)" \
        "refs/heads/idea|advised refs/heads/main|enforced refs/tags/v1|ignored"
    prints_nothing changes --change all
    git mv infra/influxdb.yaml core/
    accepted
    custody install -C "$SERVER"
    same "$(history_json | jq -r 'map(.to) | join(" ")')" "flux-system/infra flux-system/core"
    same "$(sql "SELECT owner FROM owners WHERE name = 'influxdb'")" flux-system/core
    accepted
}

@test "a branch that a source follows is imported from where it left the main one" {
    {
        manifest source.toolkit.fluxcd.io/v1 GitRepository flux-system stable
        echo "spec: {interval: 1m, url: '$FLEET_URL', ref: {branch: stable}}"
        kustomization shop ./shop 'sourceRef: {kind: GitRepository, name: stable}'
    } | write clusters/home/shop.yaml
    config_map default till | write shop/till.yaml
    commit
    git checkout -q -b stable
    config_map default scale | write shop/scale.yaml
    commit
    git checkout -q main
    publish
    custody install -C "$SERVER"
    same "$(history_json --ref stable --change all | jq -r '.[] | "\(.change) \(.object.name) \(.commit)"')" \
        "created scale $(git rev-parse stable)"
}

@test "a branch that only its own root follows is imported, and one that nothing follows is not" {
    git branch idea
    git checkout -q -b lab
    sed -i 's/branch: main/branch: lab/' clusters/home/flux-system/gotk-sync.yaml
    commit
    git checkout -q main
    publish
    custody install -C "$SERVER"
    same "$(sql "SELECT ref, standing FROM push WHERE NOT past AND ref != 'refs/heads/main' ORDER BY ref")" \
        $'refs/heads/idea|advised\nrefs/heads/lab|enforced'
    same "$(sql "SELECT new_id FROM push WHERE past AND ref = 'refs/heads/lab'")" "$(git rev-parse lab)"
}

@test "a root that turns to the main branch changes nothing in a cluster that follows another" {
    bootstrap clusters/lab
    sed -i 's/branch: main/branch: lab/' clusters/lab/flux-system/gotk-sync.yaml
    sed -i 's/branch: main/branch: master/' clusters/home/flux-system/gotk-sync.yaml
    commit
    git branch lab
    claim default draft >clusters/lab/draft.yaml
    commit
    sed -i 's/branch: master/branch: main/' clusters/home/flux-system/gotk-sync.yaml
    commit
    config_map default last >core/last.yaml
    commit
    publish
    custody install -C "$SERVER"
    same "$(sql "SELECT change, name FROM changes WHERE commit_id = '$(git rev-parse HEAD)'")" "created|last"
}

@test "a shallow repository is imported as far as it goes" {
    commit
    move_down
    git clone -q --bare --depth 2 "file://$PWD" "$SERVER"
    run -0 custody install -C "$SERVER"
    says "Imported 2 commits of refs/heads/main with 1 move"
}

@test "only first parents count" {
    git checkout -q -b topic
    move_down
    git mv infra/influxdb.yaml apps/
    commit
    git checkout -q main
    git merge -q --no-ff -m Merge topic
    publish
    custody install -C "$SERVER"
    same "$(history_json | jq -r '.[] | "\(.from) \(.to) \(.commit)"')" \
        "flux-system/core flux-system/apps $(git rev-parse HEAD)"
}

@test "a move into an owner that did not build is found, and other commits keep their changes" {
    echo 'a: [' >infra/broken.yaml
    move_down
    local mover
    mover=$(git rev-parse HEAD)
    config_map default extra | write apps/extra.yaml
    commit
    rm infra/broken.yaml
    commit
    publish
    custody install -C "$SERVER"
    same "$(history_json HelmRelease/influxdb --change all --since 2024 --until 2024 | jq -r '.[] | "\(.change) \(.commit)"')" \
        "moved $mover"
    same "$(sql "SELECT change FROM changes WHERE name = 'influxdb' ORDER BY sequence" | xargs)" "created moved"
    same "$(sql "SELECT commit_id FROM changes WHERE name = 'extra'")" "$(git rev-parse HEAD~)"
}

@test "a commit past a limit stops nothing and loses no move" {
    echo 'limits: {file_size: 4K}' >"$CUSTODY_CONFIG"
    printf '# %08000d\n' 0 >apps/large.yaml
    move_down
    rm apps/large.yaml
    commit
    publish
    run -0 custody install -C "$SERVER"
    says "1 of them could not be read"
    same "$(history_json | jq -r '.[].commit')" "$(git rev-parse HEAD)"
}

# Adds COUNT commits, each of which moves one ConfigMap between core and infra.
shuttle() {
    local n layers=(core infra) manifest
    manifest=$(config_map default shuttle)
    for ((n = 0; n < $1; n++)); do
        printf 'commit refs/heads/main\ncommitter Ada <ada@example.org> %d +0000\ndata 0\n' $((1700000000 + n))
        ((n > 0)) || echo 'from refs/heads/main^0'
        printf 'D %s/shuttle.yaml\n' "${layers[1 - n % 2]}"
        printf 'M 644 inline %s/shuttle.yaml\ndata %d\n%s\n' "${layers[n % 2]}" "${#manifest}" "$manifest"
    done | git fast-import --quiet
}

has_moves() {
    [[ $(sql 'SELECT count(*) FROM moves' 2>/dev/null) -gt 0 ]]
}

@test "an import that is killed goes on where it was" {
    shuttle 500
    publish
    custody install -C "$SERVER" >/dev/null 3>&- &
    local pid=$!
    eventually has_moves
    kill -9 "$pid" 2>/dev/null || true
    wait "$pid" || true
    custody install -C "$SERVER"
    same "$(sql 'SELECT count(*), count(DISTINCT commit_id) FROM moves')" "499|499"
}

# Adds COUNT commits. Every so often an owner stops building for a while, and the shuttle moves meanwhile.
stormy_past() {
    local n layers=(core infra) text
    for ((n = 0; n < $1; n++)); do
        printf 'commit refs/heads/main\ncommitter Ada <ada@example.org> %d +0000\ndata 0\n' $((1700000000 + n))
        ((n > 0)) || echo 'from refs/heads/main^0'
        text="{apiVersion: v1, kind: ConfigMap, metadata: {name: shuttle, namespace: default}, data: {n: '$n'}}"
        printf 'D %s/shuttle.yaml\n' "${layers[1 - n / 4 % 2]}"
        printf 'M 644 inline %s/shuttle.yaml\ndata %d\n%s\n' "${layers[n / 4 % 2]}" "${#text}" "$text"
        ((n % 19 != 0)) || printf 'M 644 inline infra/broken.yaml\ndata 1\n[\n'
        ((n % 19 != 11)) || echo 'D infra/broken.yaml'
    done | git fast-import --quiet
}

@test "the past is the same on one core with no short cuts as on all with them" {
    stormy_past 320
    publish
    local rows='SELECT commit_id, change, outcome, object, from_owner, to_owner FROM changes ORDER BY sequence'
    custody install -C "$SERVER"
    local quick
    quick=$(sql "$rows")
    (($(grep -c moved <<<"$quick") > 30))
    rm -r "$SERVER/custody"
    CUSTODY_CACHE=off taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" custody install -C "$SERVER"
    same "$(sql "$rows")" "$quick"
}

@test "the progress bar is drawn on a terminal only" {
    publish
    cp -r "$SERVER" "$T/second.git"
    run -0 custody install -C "$SERVER"
    lacks "0/1"
    TERM=xterm run -0 python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' custody install -C "$T/second.git" </dev/null
    says "importing refs/heads/main [---"
}
