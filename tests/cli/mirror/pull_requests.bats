#!/usr/bin/env bats
# The statuses and comments that the daemon posts to Gitea.

load ../support/helpers
load ../support/servers

setup() {
    new_server
    layered_fleet
    claim db data >core/data.yaml
    claim db logs >core/logs.yaml
    workload 1.25 secret-one >apps/web.yaml
    accepted
    secret_file "$T/token" madeUpGiteaToken
    start_server gitea statuses madeUpGiteaToken
    git checkout -q -b topic
}

teardown() {
    stop_servers
}

# workload VERSION PASSWORD
workload() {
    manifest v1 Pod default web
    echo "spec: {containers: [{name: web, image: 'registry.example.org:5000/web:$1'}]}"
    manifest v1 Secret default web
    echo "stringData: {password: $2}"
}

with_gitea() {
    configure <<EOF
daemon: {gitea: {url: "http://127.0.0.1:$PORT", repository: acme/fleet, token_file: "$T/token", ${1-}}}
web: {url: "https://custody.example.org", auth: {password_file: "$T/token"}}
EOF
}

# Pushes the branch, as the head of the pull request too, and lets the daemon work.
update() {
    accepted "$@"
    git -C "$SERVER" update-ref refs/pull/7/head topic
    custody-mirrord --once "$SERVER"
}

last_status() {
    custody-mirrord --once "$SERVER" 2>/dev/null || true
    calls gitea ".commit == \"$(git rev-parse topic)\"" | tail -n 1 | jq -r '.sent | "\(.state): \(.description)"'
}

@test "a status follows grants without a push, counts allowed errors as such, and links to the page" {
    with_gitea
    git rm -q core/data.yaml core/logs.yaml
    update
    [[ $(last_status) == "failure: 2 errors, 0 warnings"* ]]
    custody allow -C "$SERVER" stateful-delete --reason "both are empty"
    [[ $(last_status) == "success: 0 errors, 2 allowed (by "*": both are empty), 0 warnings"* ]]
    update
    custody allow -C "$SERVER" --revoke 1
    [[ $(last_status) == "failure: 2 errors"* ]]
    run calls gitea .commit
    says '"target_url":"https://custody.example.org/r/fleet/pushes/'
    prints_nothing calls gitea '.path | test("pulls|issues")'
}

@test "a pull request has one comment, edited in place, which is what check prints" {
    with_gitea 'comments: true'
    git rm -q core/data.yaml
    update
    workload 1.26 secret-two >apps/web.yaml
    update
    custody-mirrord --once "$SERVER"
    same "$(calls gitea .comment | jq -r '"\(.method) \(.comment.id)"' | xargs)" "POST 2 PATCH 2"
    output=$(calls gitea .comment | tail -n 1 | jq -r .comment.body)
    [[ $output == *"$(custody check -C "$SERVER" main...topic --format markdown)"* ]] || flunk "check differs"
    says "PersistentVolumeClaim/db/data would be deleted"
    says "| image | \`registry.example.org:5000/web\` | \`1.25\` | \`1.26\` |"
    says "<details>"
    lacks secret-one
    lacks secret-two
    custody allow -C "$SERVER" stateful-delete --reason "it is empty"
    custody-mirrord --once "$SERVER"
    output=$(calls gitea .comment | tail -n 1 | jq -r .comment.body)
    says "accepted (1 error allowed"
    says "it is empty"
}

@test "a status or a comment that Gitea refuses keeps back no other" {
    with_gitea 'comments: true'
    git rm -q core/logs.yaml
    commit
    git push -q origin topic:locked
    git -C "$SERVER" update-ref refs/pull/6/head locked
    git rev-parse HEAD >"$T/servers/gitea.fault"
    git rm -q core/data.yaml
    accepted
    git -C "$SERVER" update-ref refs/pull/7/head topic
    run custody-mirrord --once "$SERVER"
    says "status of $(git rev-parse --short=10 HEAD~)" 500
    same "$(calls gitea .comment | jq -r .comment.issue)" 7
    [[ $(last_status) == "failure: 2 errors"* ]]
    rm "$T/servers/gitea.fault"
    run custody-mirrord --once "$SERVER"
    says "pull request 6" 403 write:issue
    same "$(calls gitea .comment | jq -r .comment.issue)" 7
}

@test "a pull request from a fork gets a status, with comments off too" {
    with_gitea
    git rm -q core/data.yaml
    commit
    git -C "$SERVER" fetch -q "$PWD" topic:refs/pull/8/head
    [[ $(last_status) == "failure: 1 error, 0 warnings: [stateful-delete] PersistentVolumeClaim/db/data"* ]]
    custody allow -C "$SERVER" stateful-delete --reason "it is empty"
    [[ $(last_status) == "success: 0 errors, 1 allowed (by "*": it is empty)"* ]]
    custody-mirrord --once "$SERVER"
    same "$(calls gitea ".commit == \"$(git rev-parse topic)\"" | wc -l)" 2
    prints_nothing calls gitea '.path | test("issues")'
}

@test "a comment's tables and diff hide a Secret's value in the name of an object or an owner" {
    { manifest v1 Secret flux-system words && echo 'stringData: {WORD: swordfish}'; } >clusters/home/words.yaml
    kustomization named ./named 'postBuild: {substituteFrom: [{kind: Secret, name: words}]}' >clusters/home/named.yaml
    # shellcheck disable=SC2016 # the variable is Flux's
    kustomization 'of-${WORD}' ./inner | write named/inner.yaml
    config_map default inner | write inner/inner.yaml
    commit
    run -0 custody check main...topic --format markdown
    says "| created | \`Kustomization/flux-system/of-(hidden)\` |" "\`flux-system/of-(hidden)\`"
    lacks swordfish
    run -0 custody diff main...topic
    lacks swordfish
    run -0 custody diff main...topic --stat
    lacks swordfish
}

@test "a comment on a huge change fits every forge" {
    for number in $(seq 400); do
        manifest v1 ConfigMap default "$(printf 'n%0200d' "$number")"
        printf 'data: {key: %0300d}\nbogus: 1\n' 1
    done >apps/many.yaml
    commit
    run -1 custody check main...topic --format markdown
    ((${#output} > 30000 && ${#output} < 65000))
    says "more, which \`custody diff\` shows"
}

@test "a grant that another branch's merge has spent leaves only that branch green" {
    with_gitea
    custody allow -C "$SERVER" stateful-delete
    git rm -q core/data.yaml
    update
    git checkout -q -b other main
    git rm -q core/logs.yaml
    accepted
    git push -q origin other:main
    [[ $(last_status) == "failure: 1 error, 0 warnings"* ]]
    same "$(calls gitea ".commit == \"$(git rev-parse other)\"" | jq -r .sent.state | sort -u)" success
}

@test "a status is not green by a grant that lacks the reason which its cluster requires" {
    with_gitea
    echo 'clusters: [{path: clusters/home, policy: {require_reason: true}}]' >>"$SERVER/custody/config.yaml"
    git rm -q core/data.yaml
    update
    run -0 custody allow -C "$SERVER" stateful-delete
    says "requires a reason"
    [[ $(last_status) == failure* ]]
}

@test "a branch that a bulk push left unjudged is not called green" {
    with_gitea
    git rm -q core/data.yaml
    commit
    git push -q origin topic topic:refs/tags/copy-{1..20}
    [[ $(last_status) == "pending: not compared"* ]]
}
