#!/usr/bin/env bats
# history, owner and pushes, and the views behind them.

load ../support/helpers
load ../support/ledger

DB=HelmRelease/assistant/influxdb

setup() {
    new_server
    layered_fleet
    helm_release assistant influxdb | write apps/influxdb.yaml
    accepted
}

# The safe move, from apps up to infra.
move_up() {
    git mv apps/influxdb.yaml infra/
    accepted
}

@test "history shows a move with its commit, pusher and both owners" {
    GL_USER=grace move_up
    run -0 custody history -C "$SERVER"
    says "moved $DB clusters/home flux-system/apps flux-system/infra kept $(git rev-parse --short=10 HEAD) grace"
    same "$(history_json | jq -c '.[] | [.change, .cluster, .object, .from, .to, .outcome, .commit, .ref, .pusher]')" \
        '["moved","clusters/home",{"group":"helm.toolkit.fluxcd.io","kind":"HelmRelease","namespace":"assistant","name":"influxdb"},"flux-system/apps","flux-system/infra","kept","'"$(git rev-parse HEAD)"'","refs/heads/main","grace"]'
}

@test "every filter of history narrows it" {
    GL_USER=grace move_up
    same "$(changes "$DB" --change all)" "created moved"
    same "$(changes helmrelease.helm.toolkit.fluxcd.io/influxdb --change created --change removed)" created
    same "$(changes "$DB" --change all --limit 1)" moved
    for filter in "--cluster ./clusters/home" "--owner flux-system/apps" "--owner infra" "--pusher grace" \
        "--ref main" "--since yesterday" "--until today"; do
        # shellcheck disable=SC2086 # an option and its value
        same "$filter: $(changes $filter)" "$filter: moved"
    done
    for filter in "--cluster other" "--owner core" "--pusher gra" "--ref next" "--since 2999" "--until yesterday" \
        HelmRelease/other/influxdb; do
        # shellcheck disable=SC2086
        same "$filter: $(changes $filter)" "$filter: "
    done
    prints_nothing changes --pusher "' OR 1 --"
}

@test "a wrong filter, date or object name says what is accepted" {
    run -2 custody history -C "$SERVER" --since "a while"
    says "--since"
    says "3 days ago"
    run -2 custody history -C "$SERVER" --since 2026-02 --until 2026-01
    says "is later than --until"
    run -2 custody history -C "$SERVER" --change renamed
    says "removed"
    run -2 custody history -C "$SERVER" --limit 0
    says "from 1 up"
    run -2 custody owner -C "$SERVER" influxdb
    says "KIND[.GROUP]/[NAMESPACE/]NAME"
    run -2 custody pushes -C "$SERVER" --rule move
    says "unsafe-move"
    run -2 custody pushes -C "$SERVER" HEAD
    says "write a number"
    run -0 custody history -C "$SERVER" --cluster hone
    says "knows no cluster 'hone'; try clusters/home"
    run -0 custody history -C "$SERVER" --owner flux-system/cor
    says "knows no owner 'flux-system/cor'"
    run -2 custody history
    says "custody install"
}

@test "a pusher's name is no formula in CSV" {
    GL_USER='=cmd|calc' move_up
    run -0 custody history -C "$SERVER" --format csv
    says ",'=cmd|calc,"
}

@test "a push shows even if post-receive never ran" {
    rm "$SERVER/hooks/post-receive"
    move_up
    git mv infra/influxdb.yaml core/
    accepted
    same "$(history_json | jq -r 'map(.to) | join(" ")')" "flux-system/infra flux-system/core"
}

@test "what is accepted but does not land, and advice, stay out of history" {
    git mv apps/influxdb.yaml infra/
    printf '#!/bin/sh\nexit 1\n' >"$SERVER/hooks/update"
    chmod +x "$SERVER/hooks/update"
    run ! push
    rm "$SERVER/hooks/update"
    git push -q origin HEAD:refs/heads/idea
    prints_nothing changes
    same "$(sql 'SELECT state FROM pushes')" $'landed\npending\nlanded'
    accepted
    same "$(changes)" moved
    same "$(sql 'SELECT state FROM pushes WHERE push = 2')" superseded
}

@test "rewritten history keeps its record" {
    move_up
    local lost
    lost=$(git rev-parse HEAD)
    git reset -q --hard HEAD~
    accepted --force -o custody.allow=unsafe-move
    git -C "$SERVER" gc -q --prune=now
    same "$(history_json | jq -r 'map(.commit) | join(" ")')" "$lost $(git rev-parse HEAD)"
}

@test "pushes lists rejected and overridden verdicts, and their findings" {
    git rm -q apps/settings.yaml
    claim default data | write core/data.yaml
    accepted
    rm core/data.yaml
    refused
    GL_USER=grace accepted -o custody.allow=stateful-delete
    run -0 custody pushes -C "$SERVER" --verdict overridden
    says "grace overridden landed 1 0 stateful-delete stateful-delete"
    same "$(custody pushes -C "$SERVER" --rule stateful-delete --format json | jq -c 'map(.accepted)')" "[false,true]"
    run -0 custody pushes -C "$SERVER" 3
    says "error stateful-delete clusters/home core/data.yaml"
}

@test "owner says who, from which file and since when" {
    GL_USER=grace move_up
    run -0 custody owner -C "$SERVER" "$DB"
    says "owner: flux-system/infra file: infra/influxdb.yaml:"
    says "moved from flux-system/apps by grace in $(git rev-parse --short=10 HEAD)"
    same "$(custody owner "$DB" --format json | jq -c '.[] | [.owner, .since]')" '["flux-system/infra",null]'
}

@test "owner says where an object went" {
    rm apps/influxdb.yaml
    accepted
    run -1 custody owner -C "$SERVER" "$DB"
    says "it was removed from flux-system/apps"
    run -1 custody owner -C "$SERVER" Secret/default/core
    says "there is ConfigMap/default/core"
}

@test "one query covers all repositories, and names one that it cannot read" {
    run -2 custody history --all-repositories
    says "repositories: ["
    move_up
    for name in broken second; do
        git clone -q --bare "$SERVER" "$T/$name.git"
        custody install -C "$T/$name.git" >/dev/null
    done
    echo "repositories: ['$T/*.git']" >"$CUSTODY_CONFIG"
    sqlite3 "$T/broken.git/custody/ledger.db" 'PRAGMA user_version = 999'
    run -2 --separate-stderr custody history --all-repositories --format json
    same "$(jq -r 'map(.repository | sub(".*/"; "")) | sort | join(" ")' <<<"$output")" "fleet.git second.git"
    # shellcheck disable=SC2154 # set by run
    [[ $stderr == *"left out $T/broken.git"* ]]
}

@test "no Secret value reaches the ledger" {
    {
        manifest v1 Secret default token
        echo 'stringData: {token: correct-horse-battery}'
    } | write apps/token.yaml
    accepted
    echo 'data: {other: correct-horse-battery!}' >>apps/token.yaml
    run push
    same "$(sql "SELECT DISTINCT name FROM findings WHERE rule = 'plaintext-secret'")" token
    run -1 grep -ra correct-horse "$SERVER/custody" --include='ledger.db*'
}

@test "the manual's commands and queries run, and it names every column" {
    git mv apps/influxdb.yaml core/
    accepted
    git mv core/influxdb.yaml infra/
    refused
    accepted -o custody.allow=unsafe-move
    echo "repositories: ['$SERVER']" >"$CUSTODY_CONFIG"
    cd "$SERVER"
    local page=$PROJECT/docs/history.md
    # shellcheck disable=SC2016 # Markdown's backticks
    sed -n 's/^|.*| `\(custody .*\)` |$/\1/p' "$page" | bash -e >/dev/null
    awk -v dir="$T" '/^```/ {file = ""} file {print > file} /^```sql/ {file = dir "/query" ++n ".sql"}' "$page"
    for query in "$T"/query*.sql; do
        [[ -n $(sql <"$query") ]] || flunk "no rows from $(cat "$query")"
    done
    for view in changes moves owners pushes findings grants upstreams deliveries handovers allowances unseen cluster_names; do
        output=$(awk -v view="\`$view\`" '/^#/ {inside = index($0, view)} inside' "$PROJECT/docs/reference/formats.md")
        for column in $(sql "SELECT name FROM pragma_table_info('$view')"); do
            says "\`$column\`"
        done
    done
}

@test "history says who wrote a change, why it had its outcome and whether it was forced, after the released columns" {
    config_map default extra | write apps/extra.yaml
    GIT_AUTHOR_NAME=Grace commit "Add extra"
    git push -q origin HEAD
    git reset -q --hard HEAD~
    git push -qf origin HEAD
    same "$(history_json --change all ConfigMap/default/extra | jq -c '.[] | [.change, .forced, .reason != null]' | xargs)" \
        "[created,false,false] [removed,true,true]"
    local said='.[] | [.subject, .author, .forced] | join(",")'
    same "$(history_json --change created --limit 1 | jq -r "$said")" "Add extra,Grace <ada@example.org>,false"
    same "$(sql "SELECT DISTINCT to_owner_kind FROM changes WHERE to_owner NOT NULL")" Kustomization
    same "$(history_json --change all --owner Kustomization/flux-system/apps)" "$(history_json --change all --owner apps)"
    echo "repositories: [$SERVER]" >"$CUSTODY_CONFIG"
    run -0 custody history --all-repositories --format csv
    says ",to_file,push,repository,subject,author,reason,forced"

    config_map default extra | write apps/extra.yaml
    commit "Keep extra"
    git push -q origin HEAD
    rm -r "$SERVER/custody"
    custody install -C "$SERVER"
    same "$(history_json --change all ConfigMap/default/extra | jq -r "$said")" "Keep extra,Ada <ada@example.org>,false"
    for limit in 1 2 5; do
        same "$(history_json --change all --limit $limit | jq -c .)" "$(history_json --change all | jq -c ".[-$limit:]")"
    done
}
