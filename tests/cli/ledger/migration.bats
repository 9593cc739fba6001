#!/usr/bin/env bats
# From format 1 to the current one: for writers and readers, when it is killed or raced, and for split histories.

load ../support/helpers
load ../support/ledger

DATA=PersistentVolumeClaim/default/data

setup() {
    new_server
    echo 'policy: {settle: 0}' >"$CUSTODY_CONFIG"
    LEDGER=$SERVER/custody/ledger.db
    sqlite3 "$T/released.db" <"$PROJECT/tests/formats/ledger-1.sql"
}

restore() {
    rm -f "$LEDGER"*
    cp "$1" "$LEDGER"
}

# released_views FILE: every row of each view, in the columns that format 1 has.
released_views() {
    sqlite3 "$T/released.db" "SELECT 'SELECT ' || group_concat(c.name) || ' FROM ' || v.name || ';'
        FROM sqlite_master v, pragma_table_info(v.name) c WHERE v.type = 'view' GROUP BY v.name" | sqlite3 -bail "$1"
}

@test "readers see a format 1 ledger whole, with or without the right to write, and leave it as it is" {
    restore "$T/released.db"
    for how in command read_only; do
        run -0 $how custody history -C "$SERVER" --change all --cluster home --format json
        same "$(jq length <<<"$output")" "$(sqlite3 "$T/released.db" 'SELECT count(*) FROM changes')"
        same "$(jq -c 'map([.subject, .author, .reason, .forced]) | unique' <<<"$output")" "[[null,null,null,null]]"
        run -0 $how custody pushes -C "$SERVER" --limit 20
        says rejected
    done
    run custody doctor -C "$SERVER"
    says "format 1, undamaged"
    cmp "$LEDGER" "$T/released.db"
    custody backup -C "$SERVER" "$T/backup.db"
    same "$(sqlite3 "$T/backup.db" 'PRAGMA user_version')" 1
    same "$(released_views "$T/backup.db")" "$(released_views "$T/released.db")"
}

@test "a migration that is killed, or finds the disk full, loses nothing and is made again" {
    ! readelf -d "$(command -v custody)" | grep -q asan || skip "the sanitizer's library has to be loaded first"
    sqlite3 "$T/released.db" 'PRAGMA journal_mode = WAL'
    local wanted steps shim
    shim=$(dirname "$(command -v custody)")/fault-shim.so
    wanted=$(released_views "$T/released.db")
    restore "$T/released.db"
    steps=$(LD_PRELOAD=$shim FAULT=kill FAULT_AT=0 custody allow -C "$SERVER" --revoke 99 2>&1 | sed -n 's/^unhurt after \([0-9]*\).*/\1/p')
    ((steps > 20))
    # Most steps write one more page. EVERY_STEP=1 leaves none out.
    for ((at = 1; at <= steps; at += ${EVERY_STEP:-(at < 6 || at > steps - 6) ? 1 : 13})); do
        restore "$T/released.db"
        LD_PRELOAD=$shim FAULT=$([[ ${EVERY_STEP-} || $((at % 3)) != 0 ]] && echo kill || echo disk) FAULT_AT=$at \
            run ! custody allow -C "$SERVER" --revoke 99
        [[ $output != *unhurt* ]]
        run -2 custody allow -C "$SERVER" --revoke 99
        says "no open grant has the number 99"
        same "$(sqlite3 "$LEDGER" 'PRAGMA integrity_check; PRAGMA foreign_key_check; PRAGMA user_version' | xargs)" "ok 2"
        same "$(released_views "$LEDGER")" "$wanted"
    done
}

@test "processes that find a format 1 ledger at once migrate it once" {
    restore "$T/released.db"
    local pids=() grants
    grants=$(sql 'SELECT count(*) FROM grants')
    for _ in {1..6}; do
        custody allow -C "$SERVER" orphan >/dev/null 3>&- &
        pids+=($!)
        custody history -C "$SERVER" >/dev/null 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    same "$(sql 'SELECT count(*) FROM grants')" $((grants + 6))
    same "$(sql 'SELECT count(*) FROM owners')" "$(sqlite3 "$T/released.db" 'SELECT count(*) FROM owners')"
    same "$(sql 'SELECT name FROM cluster_names')" home
}

@test "histories that format 1 split are joined, and those of other clusters are not" {
    layered_fleet
    claim default data | write core/data.yaml
    kustomization far ./far 'kubeConfig: {secretRef: {name: far}}' | write clusters/home/far.yaml
    config_map default far | write far/settings.yaml
    small_cluster edge
    accepted
    first=$(git rev-parse HEAD)
    repoint home mid
    repoint mid prod
    name_clusters one=prod lab=edge
    rm core/data.yaml
    accepted -o custody.allow=stateful-delete
    name_clusters two=prod lab=edge
    downgrade
    same "$(sql 'SELECT count(DISTINCT cluster) FROM changes')" 5

    same "$(history_of $DATA --cluster clusters/mid)" "created@two removed@two"
    same "$(sql 'PRAGMA user_version')" 1
    config_map default more | write far/more.yaml
    accepted
    same "$(owned)" "lab=3 two+flux-system/far=2 two=10"
    same "$(sql "SELECT commit_id FROM owners WHERE object = 'ConfigMap/default/core'")" "$first"
}

@test "the first push after the upgrade joins a history whose commits are gone, by its name" {
    layered_fleet
    accepted
    downgrade
    sqlite3 "$LEDGER" "UPDATE push SET base = '$(printf '1%.0s' {1..40})'"
    name_clusters prod=home
    rm apps/settings.yaml
    config_map default other | write apps/other.yaml
    accepted
    same "$(owned)" prod=9
}
