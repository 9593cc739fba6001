#!/usr/bin/env bats
# Severities, audit mode, allowances, limits, and a config that is wrong.

load ../support/helpers

ALLOW=stateful-delete:PersistentVolumeClaim/default/data

setup() {
    new_server
    layered_fleet
    claim default data >core/data.yaml
    accepted
    rm core/data.yaml
}

@test "a rule can be made a warning or turned off" {
    configure <<<'policy: {rules: {stateful-delete: warning}}'
    accepted
    says "warning[stateful-delete]"
    configure <<<'policy: {rules: {stateful-delete: off}}'
    run -0 custody check -C "$SERVER"
    lacks "stateful-delete"
}

@test "the repository's config lies over the server's" {
    echo 'policy: {mode: audit, rules: {never-applied: error}}' >"$CUSTODY_CONFIG"
    accepted
    says "stateful-delete"
    configure <<<'policy: {mode: enforce}'
    config_map default stray | write stray/settings.yaml
    refused
    says "error[never-applied]"
}

@test "the admin's lists say what is stateful" {
    configure <<<'policy: {stateful: [ConfigMap], stateless: [PersistentVolumeClaim, postgresql.acid.zalan.do]}'
    accepted
    rm apps/settings.yaml
    config_map default other >apps/other.yaml
    sed -i 's/value/different/' apps/other.yaml
    refused
    says "ConfigMap/default/apps"
}

@test "the line that a refusal prints lets exactly that push through, on record" {
    claim default more >core/more.yaml
    git checkout -q core/data.yaml
    accepted
    rm core/data.yaml core/more.yaml
    refused
    pasted=$(sed -n 's/.*to go ahead anyway: //p' <<<"$output")
    refused -o "custody.allow=$ALLOW"
    eval "CUSTODY_PUSHER=kim $pasted origin main"
    run custody pushes -C "$SERVER"
    says "kim"
    says "$ALLOW"
}

@test "a trailer counts only in the push that brings it" {
    commit $'Drop the claim\n\ncustody-allow: stateful-delete'
    accepted
    claim default data >core/data.yaml
    accepted
    rm core/data.yaml
    refused
}

@test "a grant lets a push through that carries nothing" {
    custody allow -C "$SERVER" "$ALLOW"
    accepted
}

@test "policy says who may allow which rule" {
    configure <<<'policy: {allow: {"*": [], stateful-delete: [kim]}}'
    CUSTODY_PUSHER=lee refused -o "custody.allow=$ALLOW"
    says "lee may not allow stateful-delete; only kim can"
    CUSTODY_PUSHER=kim accepted -o "custody.allow=$ALLOW"
}

@test "an allowance must name the cluster where it would match in several" {
    git checkout -q core/data.yaml
    bootstrap clusters/lab
    cp clusters/home/layers.yaml clusters/lab/
    accepted
    rm core/data.yaml
    refused -o "custody.allow=$ALLOW"
    says "matches in several clusters (clusters/home, clusters/lab)"
    says "custody.allow=$ALLOW@clusters/lab"
    refused -o "custody.allow=$ALLOW@clusters/lab"
    accepted -o "custody.allow=$ALLOW@*"
}

@test "a wrong allowance or push option says what is accepted" {
    refused -o custody.allow=statefull-delete -o custody.alow=x -o custody.allow=stateful-delete:Secret/default/data
    says "did you mean 'stateful-delete'?"
    says "unknown push option 'custody.alow=x'"
    says "stateful-delete:Secret/default/data (push option) matched nothing"
}

@test "a wrong config names file, line and cause, and the ref stays" {
    printf 'policy:\n  setle: 1m\n' | configure
    run -1 push
    says "$SERVER/custody/config.yaml:2: unknown key 'setle' in policy; did you mean 'settle'?"
    same "$(git -C "$SERVER" rev-parse main)" "$(git rev-parse HEAD~)"
}

@test "a hook that cannot run refuses, unless on_error says accept" {
    rm "$SERVER"/custody/ledger.db*
    echo "this is no database, whatever its name may say" >"$SERVER/custody/ledger.db"
    run -1 push
    says "could not run"
    configure <<<'on_error: accept'
    accepted
    says "accepted unjudged"
}

@test ".custody.yaml cannot weaken policy" {
    echo 'policy: {mode: audit}' >.custody.yaml
    refused
    says ".custody.yaml:1"
    says "only the server's config may set 'policy'"
    says "error[stateful-delete]"
}

@test "a passed limit names the file and is no reason to accept" {
    git checkout -q core/data.yaml
    configure <<<'{on_error: accept, limits: {file_size: 4K, refs: 2}}'
    { config_map default big && seq -f '# %g' 2000; } >core/big.yaml
    refused
    says "error[limit]"
    says "core/big.yaml"
    run -1 git push origin HEAD~:refs/tags/a HEAD~:refs/tags/b HEAD~:refs/tags/c
    says "limits.refs"
}
