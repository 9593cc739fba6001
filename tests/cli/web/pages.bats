#!/usr/bin/env bats
# What the pages of `custody web` show. tests/conformance/browser looks at them in a browser.
# shellcheck disable=SC2034,SC2154 # variables are shared with support/web.bash

load ../support/helpers
load ../support/flux
load ../support/ledger
load ../support/servers
load ../support/mirrord
load ../support/web

teardown() {
    stop_web
}

@test "a refusal, an override, a hold and a release each show, and JSON and CSV are the commands'" {
    mirrored_fleet
    git mv core/influxdb.yaml infra/
    refused
    git reset -q --hard HEAD~
    helm_release assistant influxdb "$PIN" | sed s/1h/2h/ >core/influxdb.yaml
    claim media cache >apps/cache.yaml
    accepted
    git mv core/influxdb.yaml infra/
    GIT_AUTHOR_NAME=Grace GL_USER=ada accepted
    behind
    start_web "$SERVER"

    get 200 /
    says "is held back from mirror hub"
    says "unsafe-move"
    get 200 /r/fleet/pushes/2
    says "HelmRelease/assistant/influxdb would be deleted"
    says "Git keeps nothing of a refused push"
    get 200 "$(link "Why, and how")"
    says "kustomize.toolkit.fluxcd.io/prune: disabled"
    get 200 /r/fleet/pushes/3
    [[ $html == *"<del>  interval: <mark>1h</mark></del>"*"<ins>  interval: <mark>2h</mark></ins>"* ]]
    get 200 /r/fleet/pushes/4
    says "Not mirrored yet"
    says "What to do:"

    custody release -C "$SERVER" >/dev/null
    rm apps/cache.yaml
    up_to_date
    custody allow -C "$SERVER" stateful-delete --reason "only a cache"
    accepted
    get 200 /r/fleet/pushes/4
    [[ $(unwrapped) == *"Held"*"Released by $(id -un)"*"Mirrored"* ]]
    for page in "" /pushes /pushes/5 "/history?change=removed" /objects/PersistentVolumeClaim/media/cache; do
        get 200 "/r/fleet$page"
        says "Allowed by $(id -un) : only a cache"
    done
    says "Removed from flux-system/apps"
    get 200 /r/fleet/objects/HelmRelease/assistant/influxdb
    [[ $(unwrapped) == *"Owned by flux-system/infra"*"moved from flux-system/core → flux-system/infra kept"*"written by Grace"*"updated"*"refused"*"created"* ]]
    get 200 "/r/fleet/tree?owner=infra"
    says "waits for flux-system/core"
    get 200 "/search?q=CACH"
    says "media/ cache removed"
    get 302 "/r/fleet/commits/$(git rev-parse HEAD)"
    grep -q "^Location: /r/fleet/pushes/5" "$T/headers"

    same_as_command "/r/fleet/pushes?format=json&verdict=rejected" pushes --verdict rejected --format json
    same_as_command "/r/fleet/pushes/5?format=json" pushes 5 --format json
    same_as_command "/r/fleet/history?format=json" history --format json
    same_as_command "/r/fleet/history?format=csv&object=infl*&limit=2" history 'infl*' --limit 2 --format csv
    same_as_command "/r/fleet/objects/HelmRelease/assistant/influxdb?format=json" history HelmRelease/assistant/influxdb --change all --format json
    same_as_command "/r/fleet/tree?format=json" tree --format json
    same_as_command "/r/fleet/tree?format=json&at=today&cluster=home" tree --at today --cluster home --format json
    get 200 "/?format=json"
    same "$(jq -c '.[0] | del(.. | .lag_seconds?)' <<<"$html")" "$(custody status -C "$SERVER" --format json | jq -c 'del(.. | .lag_seconds?)')"
}

@test "empty pages say what to do, and paging loses and repeats no row" {
    new_server
    start_web -C "$SERVER"
    get 200 /r/fleet
    says "No push yet"
    get 200 /r/fleet/tree
    says "No cluster was found"
    get 200 "/r/fleet/history?change=all"
    says "Nothing has changed yet"
    get 404 /r/fleet/objects/Namespace/-/shop
    says "Search for names like it"
    get 400 "/r/fleet/history?since=soon"
    says "3 days ago"
    get 400 "/r/fleet/tree?at=1999"
    says "give a later time"

    layered_fleet
    accepted
    manifest v1 Namespace "" shop >apps/shop.yaml
    accepted
    get 200 /r/fleet/objects/Namespace/-/shop
    local query="?change=all&limit=4" seen=
    while [[ $query ]]; do
        get 200 "/r/fleet/history$query"
        seen+=$(grep -oP 'class="object" href="[^"]*/\K[^"]*' <<<"$html" | tr '\n' ' ')
        query=$(link Older || true)
    done
    same "$seen" "$(history_json --change all | jq -j 'reverse[] | .object.name + " "')"
}

@test "what a pusher wrote stays text, and a Secret's value is on no page" {
    new_server
    layered_fleet
    local name="<i x=\"'>/?#%&" key
    config_map default "\"${name//\"/\\\"}\"" | write "apps/<i x>.yaml"
    { manifest v1 Secret default token && echo 'stringData: {token: correct-horse}'; } >apps/token.yaml
    GIT_AUTHOR_NAME='a"b' commit "$name"
    GL_USER=$name git push -q -o custody.allow=schema origin HEAD HEAD:"refs/heads/<i>"
    key=$(jq -rn --arg name "$name" '$name | @uri')
    start_web "$SERVER"
    for page in "" /pushes /pushes/1 /pushes/2 "/history?change=all&pusher=$key" /tree "/search?q=%3Ci" \
        "/objects/ConfigMap/default/$key"; do
        get 200 "/r/fleet$page"
        [[ $html == *"&lt;i x=&quot;&#39;&gt;/?#%&amp;"* ]] || flunk "$page lacks the name"
        [[ $html != *"<i x"* && $html != *'a"b'* && $html != *correct-horse* ]] || flunk "$page: $html"
    done
    says "created in flux-system/apps"
    get 404 "/r/fleet/pushes/$key"
    [[ $html != *"<i x"* ]]
    grep -q "^Content-Security-Policy: default-src 'none'; style-src 'self';" "$T/headers"
}

@test "repositories are named by as many parents as they need, a broken one spoils no other, and a tenant sees only its own" {
    new_server
    layered_fleet
    {
        git_source shop https://git.example.org/shop 'ref: {branch: main}'
        kustomization shop ./deploy 'sourceRef: {kind: GitRepository, name: shop}'
    } >clusters/home/shop.yaml
    for name in a/shop b/shop; do
        git init -q --bare -b main "$T/$name.git"
        custody install -C "$T/$name.git" >/dev/null
    done
    configure <<<"sources: [{url: 'https://git.example.org/shop', path: '$T/a/shop.git'}]"
    echo "read_by: ['$SERVER']" >"$T/a/shop.git/custody/config.yaml"
    accepted
    git init -q -b main "$T/tenant"
    cd "$T/tenant"
    config_map shop prices | write deploy/prices.yaml
    commit
    git push -q "$T/a/shop.git" main
    sqlite3 "$T/b/shop.git/custody/ledger.db" 'PRAGMA user_version = 999'
    echo "repositories: ['$SERVER', '$T/a', '$T/b']" >"$CUSTODY_CONFIG"
    start_web

    get 200 /
    says "b/shop Pushes History Owners This repository cannot be read"
    says "a/shop Pushes History Owners Last push"
    get 500 /r/b/shop/pushes
    says "upgrade custody"
    get 404 /r/shop/pushes/1
    same "$(link a/shop)" /r/a/shop/pushes/1
    for page in tree "tree?format=json" "tree?at=today" pushes/1 "history?change=all"; do
        get 200 "/r/a/shop/$page"
        says prices
        lacks infra
        lacks HelmRepository
    done
}
