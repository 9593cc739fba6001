#!/usr/bin/env bats
# How remote charts reach a push: by the commands, by the hook itself, and late.
# shellcheck disable=SC2154 # variables come from the helpers

load ../support/helpers
load ../support/servers
load ../support/mirrord
load ../support/charts

setup() {
    new_server
    start_charts
    publish web 1.0.0
    publish web 1.1.0
    publish web 2.0.0 renamed
    layered_fleet
    web_release 1.0.0 | write apps/web.yaml
    CHARTS="charts: {allow: [$REPOSITORY, $REGISTRY]}"
}

teardown() {
    stop_everything
}

upgrade() {
    web_release "$@" | write apps/web.yaml
}

downloads() {
    calls charts '.path | endswith(".tgz")' | jq -r .path | sort | xargs
}

@test "install prints the list to paste and fetches nothing; then a push fetches both its sides and no more" {
    custody uninstall -C "$SERVER"
    rm -r "$SERVER/custody"
    upgrade 1.1.0
    push
    upgrade 1.0.0
    push
    run -0 custody install -C "$SERVER"
    sed -n '/^charts:/,$p' <<<"$output" | configure
    run -0 custody install -C "$SERVER"
    lacks "allow:"
    same "$(count_calls charts)" 0

    upgrade 2.0.0
    refused
    says "error[stateful-delete]"
    same "$(downloads)" "/repo/web-1.0.0.tgz /repo/web-2.0.0.tgz"
    same "$(ledger 'SELECT digest FROM charts WHERE push = (SELECT max(push) FROM pushes)' | xargs)" \
        "$(digest_of web 1.0.0) $(digest_of web 2.0.0)"

    : >"$T/servers/charts.log"
    upgrade 1.0.0 'values: {suffix: b}'
    accepted
    same "$output$(count_calls charts)" 0
    upgrade 3.0.0
    refused
    says "error[build]"
    says "the index has no such version"
    web_release_from_registry x | sed 's/tag:/digest:/' >apps/web.yaml
    accepted
    run -0 custody charts -C "$SERVER"
    says "its digest is no SHA-256"
}

@test "a repository that is slow or refuses costs a push its wait at most, and no refusal" {
    configure <<<"$CHARTS"
    accepted
    configure <<<"${CHARTS%\}}, wait: 500ms}"
    fault charts hang
    upgrade 2.0.0
    accepted
    says "not checked: HelmRelease/default/web"
    says "the chart web 2.0.0 from $REPOSITORY could not be fetched"
    lacks charts.allow
    : >"$T/servers/charts.log"
    edit other
    accepted
    same "$output$(count_calls charts)" 0

    fault charts 403
    upgrade 1.1.0
    accepted
    run -0 custody charts -C "$SERVER"
    says "answers 403"
}

@test "waiting for a chart does not count towards limits.seconds" {
    printf '%s\n' "$CHARTS" 'limits: {seconds: 3}' | configure
    fault charts slow 3
    accepted
    same "$output" ""
}

@test "what a range selects is recorded, and a move upstream is reported but not blamed on the push" {
    configure <<<"$CHARTS"
    upgrade 1.x
    accepted
    says "was judged as 1.1.0"
    publish web 1.2.0 renamed
    upgrade 1.x 'values: {suffix: b}'
    accepted
    says "has moved upstream from 1.1.0"
    says "to 1.2.0"
    lacks stateful-delete

    publish web 1.3.0
    run -0 custody charts fetch -C "$SERVER"
    says "has moved upstream from 1.2.0"
    fault charts down
    upgrade 1.x 'values: {suffix: c}'
    accepted
    says "to 1.3.0"
    upgrade 1.x 'values: {suffix: d}'
    accepted
    says "was judged as 1.3.0"
    says "since then no answer"
}

@test "a clone lists, fetches and checks, and a damaged archive is fetched again" {
    commit
    web_release_from_registry 2.0.0 | write apps/web.yaml
    state() { custody charts --format json "$@" | jq -r '.[] | "\(.state) \(.allowed) \(.stored) \(.digest)"'; }
    same "$(state)" "not-allowed false false null"
    run -0 custody charts
    says "- \"$REGISTRY/\""
    custody charts fetch --allow "$REGISTRY"
    same "$(state)" "stored false true $(digest_of web 2.0.0)"
    [[ ! -e .git/custody ]]
    run -0 custody check
    says "not checked"

    custody charts add "$T/published/web-1.0.0.tgz" --url "$REPOSITORY"
    run -1 custody check
    says "error[stateful-delete]"

    printf damaged | dd of=".git/custody-charts/archives/$(digest_of web 2.0.0 | cut -d: -f2)" conv=notrunc
    run -0 custody check
    says "not checked"
    fault charts 503
    run -1 custody charts fetch --allow "$REGISTRY"
    says "answers 503"
    heal charts
    custody charts fetch --allow "$REGISTRY"
    run -1 custody check
}

# Leaves the upgrade that loses the claim on the server, as its repository was down, and HEAD~ on the mirror.
land_late() {
    new_mirror hub
    configure_hub "$CHARTS" "$@"
    accepted
    up_to_date
    fault charts down
    upgrade 2.0.0
    accepted
    says "has yet to be judged again"
}

@test "a late chart's error holds the push and those after it, until a revert" {
    land_late
    heal charts
    behind
    says "error[stateful-delete]"
    edit other
    accepted
    says "a chart was late"
    behind
    mirror_at HEAD~2
    upgrade 1.1.0
    accepted
    up_to_date
    mirror_at HEAD
}

@test "a grant ends a late hold and is spent by it, and so does a release" {
    land_late
    heal charts
    behind
    custody allow -C "$SERVER" stateful-delete
    up_to_date
    mirror_at HEAD
    same "$(ledger 'SELECT count(*) FROM grants WHERE used_by_push NOT NULL')" 1

    publish web 3.0.0 again
    fault charts down
    upgrade 3.0.0
    accepted
    heal charts
    behind
    run -0 custody release -C "$SERVER"
    says "error[stateful-delete]"
    up_to_date
    mirror_at HEAD
}

@test "a chart that stays missing is mirrored with an alert, unless unseen is an error" {
    start_receiver generic
    land_late "daemon: {alerts: {url: \"$ALERTS_URL\"}}"
    up_to_date
    mirror_at HEAD
    output=$(calls receiver | jq -r '.sent | "\(.event) \(.text)"')
    says "late custody:"
    says "could not be fetched"

    upgrade 1.1.0
    accepted
    configure_hub "$CHARTS" 'policy: {rules: {unseen: error}}'
    behind
    mirror_at HEAD~
    says "error[unseen]"
}

@test "with no mirror, status has the late verdict, in which the push's own allowance counts" {
    configure <<<"${CHARTS%\}}, wait: 0}"
    accepted
    upgrade 2.0.0
    accepted
    upgrade 1.1.0
    accepted -o custody.allow=stateful-delete
    same "$(count_calls charts)" 0
    up_to_date
    same "$(status_of '.late[] | .error // "none"' | cut -d' ' -f1 | xargs)" "none error[stateful-delete] none"
    run -0 custody status -C "$SERVER"
    says "judged again, it has an error"
}

@test "a newly named version that does not exist is a build error, and an old one blocks nothing" {
    configure <<<"$CHARTS"
    accepted
    upgrade 9.0.0
    refused
    says "error[build] the chart web 9.0.0 from $REPOSITORY does not exist"
    accepted -o custody.allow=build
    config_map default other >apps/other.yaml
    accepted
    upgrade 1.1.0
    accepted
}
