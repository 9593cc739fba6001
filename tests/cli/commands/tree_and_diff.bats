#!/usr/bin/env bats
# shellcheck disable=SC2016 # ${..} is for Flux

load ../support/helpers
load ../support/flux

setup() {
    new_work_tree
    layered_fleet
    commit
}

secret() {
    manifest v1 Secret flux-system vars
    echo "stringData: {TOKEN: $1, SAME: constant-value}"
}

@test "tree nests each owner under its parent, and sums up" {
    run -0 custody tree
    says "├── Kustomization/flux-system/core (./core, 1 object) │ └── ConfigMap/default/core"
    says "1 cluster, 9 objects, from 4 Kustomizations"
    run -0 custody tree --compact
    lacks ConfigMap
}

@test "tree as TSV and JSON has every object, and drops a cluster-scoped kind's namespace" {
    manifest storage.k8s.io/v1 StorageClass stamped fast >core/class.yaml
    same "$(custody tree --format tsv 2>/dev/null | grep fast)" $'clusters/home\tflux-system/core\tstorage.k8s.io\tStorageClass\t\tfast'
    same "$(custody tree --format json | jq -c '.clusters[0].owners[2] | [.name, .parent, .depends_on, .objects[0].file]')" \
        '["flux-system/infra","flux-system/flux-system",["flux-system/core"],"infra/settings.yaml"]'
}

@test "the pictures have dependsOn edges, and pushed names stay text in them" {
    kustomization '"a\"]; <b>\e"' ./core >>clusters/home/layers.yaml
    run -0 custody tree --format dot
    says "c0_2 -> c0_1 [style=dashed"
    says 'label="flux-system/a\"]; <b>\\x1b'
    run -0 custody tree --format mermaid
    says "c0_2 -.-> c0_1"
    says 'flux-system/a#34;]; #60;b#62;'
    lacks $'\e'
}

@test "tree shows what it can of a fleet that does not build, and exits with 1" {
    echo 'a: [' >core/settings.yaml
    run -1 custody tree
    says "./core, failing to build"
    says "ConfigMap/default/apps"
    run -0 custody tree --rev HEAD
}

@test "diff shows updates, moves and removals by owner" {
    sed -i 's/key: value/key: other/' core/settings.yaml
    mv apps/settings.yaml infra/settings.yaml
    config_map default new >apps/new.yaml
    commit
    run -0 custody diff HEAD~..HEAD
    says "=== flux-system/core in clusters/home ConfigMap/default/core updated"
    says "- key: value + key: other"
    says "ConfigMap/default/apps moved from flux-system/apps"
    says "1 created, 1 updated, 1 moved, 1 removed"
    prints_nothing custody diff
}

@test "diff shows no Secret value, be it in a Secret, a patch or a substituted object" {
    config_map default user 'token: x-${TOKEN}' | write app/user.yaml
    for token in first-token second-token; do
        app 'postBuild: {substituteFrom: [{kind: Secret, name: vars}]}' \
            "patches: [{target: {kind: Secret}, patch: '- {op: add, path: /stringData/x, value: patched-${token%-*}}'}]"
        secret "$token" >core/secret.yaml
        commit
    done
    run -0 custody diff HEAD~..HEAD
    says "TOKEN: (hidden, changed)"
    says "only hidden values differ"
    output+=$(custody diff HEAD~2..HEAD 2>&1)
    for value in -token constant-value patched-; do
        lacks "$value"
    done
}

@test "diff does not take a failed owner's objects, or its children's, for removed" {
    echo 'a: [' >clusters/home/broken.yaml
    run -1 custody diff
    says "not compared"
    says "0 removed"
}

@test "diff OLD...NEW leaves out what happened to OLD meanwhile" {
    git branch side
    config_map default theirs >core/theirs.yaml
    commit
    git checkout -q side
    config_map default ours >core/ours.yaml
    commit
    run -0 custody diff main...side
    says "1 created, 0 updated, 0 moved, 0 removed"
    run -0 custody diff main..side
    says "1 created, 0 updated, 0 moved, 1 removed"
}

@test "diff hides a value that holds another, and one that comes in three cases" {
    app 'postBuild: {substituteFrom: [{kind: Secret, name: vars}]}'
    secret 'Mixed, URL: Mixed-sesame' >core/secret.yaml
    config_map default user 'token: ${TOKEN} ${TOKEN^^} ${TOKEN,,} ${URL}' | write app/user.yaml
    run -0 custody diff
    says "token: (hidden) (hidden) (hidden) (hidden)"
    lacks sesame
}

@test "diff narrows to a cluster, counts lines, and groups clusters in Markdown" {
    git rm -rqf --ignore-unmatch .
    git clean -fdq
    for name in prod preprod; do
        bootstrap "clusters/$name"
        kustomization apps ./apps >"clusters/$name/apps.yaml"
    done
    config_map default web | write apps/web.yaml
    commit
    sed -i 's/value/"``` <b>"/' apps/web.yaml
    run -0 custody diff --cluster prod --stat
    says "clusters/prod flux-system/apps ConfigMap/default/web updated +1 -1"
    lacks preprod
    says "0 created, 1 updated"
    run -2 custody diff --cluster rod
    says "write clusters/preprod or clusters/prod"
    run -0 custody diff --format markdown
    says "<summary><code>ConfigMap/default/web</code> updated by <code>flux-system/apps</code>, in <code>clusters/preprod</code>, <code>clusters/prod</code> (+1 -1)</summary> \`\`\`\`diff"
    same "$(grep -c '<details>' <<<"$output")" 1

    for number in $(seq 900); do config_map default "many-$number"; done >apps/many.yaml
    run -0 --separate-stderr custody diff --format markdown
    ((${#output} <= 65000))
    says "more, which \`custody diff\` shows"
}
