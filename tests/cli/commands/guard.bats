#!/usr/bin/env bats
# That a guard which is absent, or switched off by a slip, never goes unsaid.
load ../support/helpers
load ../support/servers
load ../support/mirrord

teardown() {
    stop_everything
}

# bare_server PATH: an unguarded repository as the origin of a work tree with a claim.
bare_server() {
    new_work_tree
    SERVER=$1
    git init -q --bare -b main "$SERVER"
    git remote add origin "$SERVER"
    layered_fleet
    claim default data >apps/data.yaml
}

# central_hooks HOME: pushes run as under Forgejo 16, whose own hooks run the repository's HOOK.d and no other.
central_hooks() {
    for hook in pre-receive post-receive; do
        write "$1/hooks/$hook.d/gitea" </dev/null
        write "$1/hooks/$hook" <<EOF
#!/bin/sh
refs=\$(cat)
for file in hooks/$hook.d/*; do
    if test -x "\$file"; then echo "\$refs" | "\$file" || exit; fi
done
EOF
        chmod +x "$1/hooks/$hook"
    done
    git config remote.origin.receivepack "git -c core.hooksPath=$1/hooks receive-pack"
}

guards_the_claim() {
    accepted
    git rm -q apps/data.yaml
    refused
    same "$(grep -c 'error\[stateful-delete\]' <<<"$output")" 1
    git reset -q --hard HEAD^
}

@test "Forgejo's central hooks run custody, whether or not its home is found" {
    bare_server "$BATS_TEST_TMPDIR/data/git/repositories/acme/fleet.git"
    central_hooks "$T/elsewhere"
    run -0 custody install -C "$SERVER"
    says "(plain git)"
    guards_the_claim
    central_hooks "$T/data/gitea/home"
    run -0 custody install -C "$SERVER"
    says "(Forgejo)"
    guards_the_claim
    git config --unset remote.origin.receivepack
    guards_the_claim
    custody uninstall -C "$SERVER"
    prints_nothing find "$SERVER/hooks" -mindepth 1 ! -name '*.sample'
}

@test "a hook that never runs is noticed by doctor and the daemon, until --host has put it right" {
    bare_server "$BATS_TEST_TMPDIR/fleet.git"
    central_hooks "$T/elsewhere"
    custody install --host git -C "$SERVER"
    accepted
    run -1 custody doctor -C "$SERVER"
    says "refs/heads/main has moved without the hook, which has not run since"
    run custody-mirrord --once "$SERVER"
    says "has moved without the hook"
    run -1 custody doctor -C "$SERVER"
    run -1 custody status --check -C "$SERVER"
    custody install -C "$SERVER"
    run -1 custody doctor -C "$SERVER"
    custody install --host forgejo -C "$SERVER"
    run -0 custody doctor -C "$SERVER"
    says "(Forgejo)"
    guards_the_claim
}

@test "post-receive alone is no sign of life, and a forge's tags and renamed branches are no fault" {
    mirrored_fleet
    start_receiver generic
    configure_hub "daemon: {alerts: {url: \"$ALERTS_URL\"}}"
    git push -q origin main:old
    git -C "$SERVER" branch -m old new
    git -C "$SERVER" tag v1 main
    up_to_date
    run -0 custody doctor -C "$SERVER"
    chmod -x "$SERVER/hooks/pre-receive"
    edit a
    accepted
    up_to_date
    says "has moved without the hook"
    up_to_date
    same "$(calls receiver .sent | jq -r .sent.event | xargs)" broken
    chmod +x "$SERVER/hooks/pre-receive"
    edit b
    accepted
    run -0 custody doctor -C "$SERVER"
}

@test "doctor names each setting that matches nothing, and each file that is not read" {
    new_server
    layered_fleet
    manifest example.org/v1 Vault default vault >apps/vault.yaml
    echo 'unapplied: [/old/]' >.custody.yml
    accepted
    configure <<'EOF'
branches: [origin/main]
clusters: [{name: clusters/hom, flux: "2.7"}]
policy: {stateful: [vaults.example.org, Vault], stateless: [ConfigMap]}
EOF
    touch "$SERVER/custody/config.yml"
    run -0 custody doctor -C "$SERVER"
    says "lists origin/main, which does not exist fix: correct it; the nearest branch is main"
    says "custody/config.yml is never read"
    sed -i 1d "$SERVER/custody/config.yaml"
    run -0 custody doctor -C "$SERVER"
    says "lists vaults.example.org, which is the kind of no object in git fix: write Vault.example.org"
    says "the nearest cluster is clusters/home"
    says "mv .custody.yml .custody.yaml"
    same "$(grep -c ^warning <<<"$output")" 4
}

@test "doctor finds a disk that takes no write" {
    new_server
    # shellcheck disable=SC2016 # the inner shell expands it
    run -1 bash -c 'ulimit -f 100 && exec custody doctor -C "$0"' "$SERVER"
    says "broken disk: cannot write in $SERVER/custody"
}

@test "a ledger that vanishes is told of until an admin has installed again" {
    new_server
    layered_fleet
    accepted
    rm "$SERVER"/custody/ledger.db*
    run -1 custody doctor -C "$SERVER"
    says "has vanished; restore a backup"
    edit a
    accepted
    says "the ledger had vanished, and was made anew"
    run -1 custody doctor -C "$SERVER"
    says "the ledger had vanished"
    custody install -C "$SERVER"
    run -0 custody doctor -C "$SERVER"
}

@test "the daemon reports a new repository, serves it once installed, and guards it if asked" {
    mirrored_fleet
    mkdir "$T/forge"
    echo "{repositories: [$T/forge], daemon: {poll: 100ms}}" >"$CUSTODY_CONFIG"
    start_daemon --log text
    git clone -q --bare . "$T/forge/one.git"
    git init -q --bare "$T/forge/one.wiki.git"
    eventually logged 'not guarded" repository=.*/one.git'
    custody install -C "$T/forge/one.git"
    git init -q --bare "$T/copy"
    echo "mirrors: [{name: hub, url: \"file://$T/copy\"}]" >"$T/forge/one.git/custody/config.yaml"
    eventually holds "$T/copy" HEAD
    same "$(grep -c 'not guarded' "$DAEMON_LOG")" 1
    stop_daemon

    custody uninstall -C "$T/forge/one.git"
    git clone -q --bare . "$T/forge/two.git"
    sed -i 's/poll: 100ms/guard_new: true/' "$CUSTODY_CONFIG"
    run -0 custody-mirrord --once
    same "$(cd "$T/forge" && echo */custody/installed)" two.git/custody/installed
}

@test "a renamed repository is served under its lock, and an uninstalled one is left alone" {
    mirrored_fleet
    start_daemon
    mv "$SERVER" "$T/renamed.git"
    SERVER=$T/renamed.git
    git remote set-url origin "$SERVER"
    edit a
    accepted
    eventually holds "$MIRROR" HEAD
    kill -HUP "$DAEMON"
    eventually logged reloaded
    run -0 custody status -C "$SERVER"
    says "custody-mirrord is running"
    run -2 custody-mirrord --once "$SERVER"
    says "already running"
    custody uninstall -C "$SERVER"
    eventually logged 'no longer serving'
    run -2 custody-mirrord --once "$SERVER"
    says "was uninstalled"
}

@test "status and doctor cover all repositories, and --check fails while one is behind" {
    mirrored_fleet
    git init -q --bare "$T/other.git"
    git init -q --bare "$T/third.git"
    custody install -C "$T/third.git"
    echo "repositories: [$SERVER, $T/other.git, $T/third.git, $T/typo]" >"$CUSTODY_CONFIG"
    run -0 custody status --all-repositories --check
    says "== $SERVER"
    edit a
    accepted
    run -0 custody status --all-repositories
    run -1 custody status --all-repositories --check --format json
    same "$(jq -c 'map(.up_to_date)' <<<"$output")" '[false,true]'
    run -0 custody doctor --all-repositories
    says "lists $T/typo, where there is no repository"
    says "== $T/other.git warning hooks: the repository is not guarded"
    rm "$T/third.git/hooks/pre-receive"
    run -1 custody doctor --all-repositories --format json
    same "$(jq -r '.[] | select(.health == "broken") | .repository' <<<"$output")" "$T/third.git"
}

@test "the command for a diverged ref can be pasted, whatever the ref's name" {
    mirrored_fleet
    ref="refs/heads/a\$(b);c'd"
    git push -q origin "main:$ref"
    up_to_date
    edit a
    commit
    git push -q "$MIRROR" "main:$ref"
    behind
    command=$(custody status -C "$SERVER" | grep -o 'git push --force-with-lease[^`]*')
    (cd "$SERVER" && eval "${command/MIRROR_URL/$MIRROR}")
    mirror_at HEAD^ "$ref"
}
