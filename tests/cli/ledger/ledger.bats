#!/usr/bin/env bats
# The ledger under load, its backup and its versions; grants; explain.

load ../support/helpers
load ../support/ledger

setup() {
    new_server
    layered_fleet
    claim default data | write core/data.yaml
    accepted
}

# Starts COUNT pushers at once, each with a commit of its own, to the ref TARGET; a % in it is the pusher's number.
start_pushers() {
    local n commits=()
    for ((n = 0; n < $1; n++)); do
        config_map default "race-$n" | write "apps/race-$n.yaml"
        commit
        commits+=("$(git rev-parse HEAD)")
        git reset -q --hard HEAD~
    done
    PUSHERS=()
    for n in "${!commits[@]}"; do
        git push -q origin "${commits[n]}:${2/\%/$n}" 2>"$T/pusher-$n.log" 3>&- &
        PUSHERS+=($!)
    done
}

# Leaves in $WON how many succeeded.
await_pushers() {
    WON=0
    for pid in "${PUSHERS[@]}"; do
        if wait "$pid"; then WON=$((WON + 1)); fi
    done
}

@test "32 pushers at once lose no row, and every backup taken meanwhile is whole" {
    start_pushers 32 refs/heads/topic-%
    for n in 1 2 3; do
        custody backup -C "$SERVER" "$T/backup-$n.db"
        same "$(sqlite3 "$T/backup-$n.db" 'PRAGMA integrity_check; PRAGMA foreign_key_check')" ok
        same "$(sqlite3 "$T/backup-$n.db" "SELECT count(*) FROM pushes WHERE state NOT IN ('landed', 'pending')")" 0
    done
    await_pushers
    same "$WON" 32
    same "$(sql "SELECT count(*), count(DISTINCT ref) FROM pushes WHERE state = 'landed'")" "33|33"
}

@test "of pushers who race for one branch, only the winner is in history" {
    start_pushers 8 refs/heads/main
    await_pushers
    same "$WON" 1
    same "$(history_json --change all | jq -r '.[] | select(.object.name | startswith("race")) | .commit')" \
        "$(git -C "$SERVER" rev-parse main)"
}

@test "a backup restored as the manual says guards and records again" {
    export BACKUP=$T/backup.db
    custody backup -C "$SERVER" "$BACKUP"
    run -2 custody backup -C "$SERVER" "$BACKUP"
    says "exists already"
    run -2 custody backup -C "$SERVER" "$T/absent/backup.db"
    says "cannot write"
    git mv apps/settings.yaml infra/apps.yaml
    config_map default other | write apps/other.yaml
    accepted
    # shellcheck disable=SC2016 # Markdown's backticks
    (cd "$SERVER" && sed -n '/^## Backup/,$ {/^```sh$/,/^```$/{/^```/!p}}' "$PROJECT/docs/operations.md" | sh -e)
    prints_nothing changes
    accepted
    same "$(changes)" moved
    same "$(sql 'PRAGMA journal_mode')" wal
    rm core/data.yaml
    refused
}

@test "a ledger from a newer release is refused, byte for byte untouched" {
    sqlite3 "$SERVER/custody/ledger.db" 'PRAGMA user_version = 999'
    local before
    before=$(sha256sum "$SERVER"/custody/ledger.db*)
    for command in history pushes "allow orphan" "backup $T/copy.db" install; do
        # shellcheck disable=SC2086 # a command and its argument
        run -2 custody $command -C "$SERVER"
        says "format version 999"
    done
    run -1 push
    says "format version 999"
    same "$(sha256sum "$SERVER"/custody/ledger.db*)" "$before"
}

@test "a grant lets one push through, and advice does not spend it" {
    run -0 custody allow -C "$SERVER" stateful-delete:PersistentVolumeClaim/default/data --reason "not needed"
    rm core/data.yaml
    commit
    git push -q origin HEAD:refs/heads/proposal
    run -0 custody allow -C "$SERVER"
    says "not needed"
    accepted
    says "granted on the server"
    same "$(custody allow -C "$SERVER" --format json)" "[]"
    same "$(custody allow -C "$SERVER" --all --format json | jq '.[].used_by_push')" 3
}

@test "a grant that is revoked, expired or another's lets nothing through" {
    custody allow -C "$SERVER" stateful-delete
    custody allow -C "$SERVER" --revoke 1
    custody allow -C "$SERVER" stateful-delete --expires 1ms
    custody allow -C "$SERVER" stateful-delete --pusher grace
    rm core/data.yaml
    GL_USER=ada refused
    GL_USER=grace accepted
}

@test "a wrong grant says what is accepted, and grants nothing" {
    run -2 custody allow -C "$SERVER" orphan stateful-delet
    says "did you mean 'stateful-delete'"
    run -2 custody allow -C "$SERVER" stateful-delete:data
    says "KIND[.GROUP]/[NAMESPACE/]NAME"
    run -2 custody allow -C "$SERVER" orphan --expires soon
    says "such as 30m"
    run -2 custody allow -C "$SERVER" --revoke 7
    says "no open grant has the number 7"
    same "$(sql 'SELECT count(*) FROM grants')" 0
}

@test "explain prints the page of every rule that it lists, and suggests the nearest" {
    local rules
    rules=$(custody explain | grep -o '^[a-z-]\+')
    [[ $rules == *unsafe-move* ]]
    for rule in $rules; do
        custody explain "$rule" | cmp - "$PROJECT/docs/rules/$rule.md"
    done
    run -2 custody explain unsafe-moves
    says "did you mean unsafe-move?"
}
