#!/usr/bin/env bats
# The questions that history, pushes and tree --at answer in one command.

load ../support/helpers
load ../support/ledger

setup() {
    new_server
    for name in prod preprod; do
        bootstrap "clusters/$name"
        kustomization apps ./apps >"clusters/$name/apps.yaml"
    done
    { helm_release assistant influxdb && config_map assistant influxdb && claim media cache; } | write apps/all.yaml
    accepted
}

listed() {
    history_json "$@" | jq -r 'map("\(.change):\(.object.kind)/\(.object.name)") | join(" ")'
}

@test "history finds changes by push, commit, bare name, glob, namespace, kind and a part of a cluster's name" {
    config_map default first | write apps/first.yaml
    commit
    local inner
    inner=$(git rev-parse HEAD)
    sed -i 's/value/other/' apps/all.yaml
    accepted
    while IFS='|' read -r filter wanted; do
        read -ra words <<<"$filter"
        same "$filter: $(listed --cluster prod "${words[@]}")" "$filter: $wanted"
    done <<EOF
--push 2|updated:ConfigMap/influxdb created:ConfigMap/first
--push 2 --change created|created:ConfigMap/first
--commit main|updated:ConfigMap/influxdb created:ConfigMap/first
--commit ${inner:0:8}|updated:ConfigMap/influxdb created:ConfigMap/first
--commit 0123abcd|
influxdb|created:ConfigMap/influxdb created:HelmRelease/influxdb updated:ConfigMap/influxdb
inf* --kind helmrelease|created:HelmRelease/influxdb
*ach?|created:PersistentVolumeClaim/cache
Config*/def*/*|created:ConfigMap/first
--namespace media --change all|created:PersistentVolumeClaim/cache
ConfigMap/influxdb|
EOF
    same "$(history_json --cluster pre --push 2 | jq -r 'map(.cluster) | unique[]')" clusters/preprod
    run -2 custody history -C "$SERVER" --cluster rod
    says "write clusters/preprod or clusters/prod"
    run -2 custody history -C "$SERVER" --commit nowhere
    says "names no commit"
    run -0 custody owner -C "$SERVER" ConfigMap/first --cluster pre
    says clusters/preprod
}

@test "a merge has the author of what it brings, and pushes N shows the whole push" {
    git checkout -q -b idea
    sed -i 's/name: cache/name: other/' apps/all.yaml
    GIT_AUTHOR_NAME=Grace commit "Rename the claim"
    git checkout -q main
    git merge -q --no-ff -m "Merge the rename" idea
    custody allow -C "$SERVER" "stateful-delete@*" --reason "only a cache"
    GL_USER=ada git push -q origin main
    same "$(history_json cache --cluster prod --limit 1 | jq -r '.[] | [.change, .author, .pusher] | join(",")')" \
        "removed,Grace <ada@example.org>,ada"
    run -0 custody pushes -C "$SERVER" 2 --cluster pre
    says "push 2: overridden, landed"
    says "Merge the rename author: Grace"
    says "error stateful-delete clusters/preprod"
    says "only a cache"
    says "removed PersistentVolumeClaim/media/cache clusters/preprod"
    lacks clusters/prod
    same "$(custody pushes -C "$SERVER" 2 --format json | jq -r 'map(.reason) | unique[]')" "only a cache"
    run -0 custody pushes -C "$SERVER" --verdict overridden
    says ": only a cache) Merge the rename"
    for filter in --rule=schema --verdict=rejected --pusher=grace --until=2001; do
        same "$filter $(custody pushes -C "$SERVER" 2 --format json "$filter")" "$filter []"
    done
}

@test "tree --at shows who owned what, also after git has lost the commit" {
    config_map default brief | write apps/brief.yaml
    accepted
    local brief
    brief=$(custody tree -C "$SERVER" --format tsv 2>/dev/null)
    git reset -q --hard HEAD~
    git push -qf origin main
    sqlite3 "$SERVER/custody/ledger.db" "UPDATE push SET time = 1000 * strftime('%s', '2020-0' || id || '-15')"
    same "$(custody tree -C "$SERVER" --at 2020-02 --format tsv 2>/dev/null)" "$brief"
    run -0 custody tree -C "$SERVER" --at 2020-02-14 --cluster prod
    says "from push 1"
    lacks brief
    run -2 custody tree -C "$SERVER" --at 2019
    says "give a later time"

    git -C "$SERVER" gc -q --prune=now
    rm -rf "$SERVER/custody/kept"
    same "$(custody tree -C "$SERVER" --at 2020-02 --format tsv 2>/dev/null)" "$brief"
    run -0 custody tree -C "$SERVER" --at 2020-02 --compact
    says "what the ledger recorded"
    says "└── Kustomization/flux-system/apps"
}

@test "the lists of several repositories are merged by time, under one limit" {
    git clone -q --bare "$SERVER" "$T/second.git"
    custody install -C "$T/second.git" >/dev/null
    sqlite3 "$T/second.git/custody/ledger.db" "UPDATE push SET time = 0"
    echo "repositories: ['$T/*.git']" >"$CUSTODY_CONFIG"
    local all
    all=$(custody history --all-repositories influxdb --format json)
    same "$(jq -r 'map(.repository | sub(".*/"; "")[:1]) | join("")' <<<"$all")" ssssffff
    for limit in 1 5 9; do
        same "$(custody history --all-repositories influxdb --format json --limit $limit | jq -c .)" "$(jq -c ".[-$limit:]" <<<"$all")"
    done
}

@test "a chart bump through an OCIRepository is in its release's history, also when imported" {
    {
        manifest source.toolkit.fluxcd.io/v1 OCIRepository web nginx
        echo 'spec: {interval: 1h, url: "oci://registry.example.org/nginx", ref: {tag: 1.0.0}}'
        manifest helm.toolkit.fluxcd.io/v2 HelmRelease web front
        echo 'spec: {interval: 2h, chartRef: {kind: OCIRepository, name: nginx}}'
    } >apps/front.yaml
    accepted
    sed -i s/1h/3h/ apps/front.yaml
    accepted
    sed -i s/1.0.0/1.1.0/ apps/front.yaml
    accepted
    for _ in pushed imported; do
        same "$(history_json front --cluster prod | jq -c 'map([.change, .reason, .to])')" \
            '[["created",null,"flux-system/apps"],["updated","chart-changed","flux-system/apps"]]'
        rm -r "$SERVER/custody"
        custody install -C "$SERVER" >/dev/null
    done
}
