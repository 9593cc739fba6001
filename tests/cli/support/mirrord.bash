# What the tests of custody-mirrord share. Load it after helpers and servers.
# shellcheck disable=SC2034,SC2154 # variables are shared with bats and with the tests

# mirrored_fleet [CONFIG_LINE...]: a guarded server with the layered fleet and a HelmRelease in core,
# all on the mirror `hub`, which Flux reads. MIRROR_KEYS adds keys to that mirror.
mirrored_fleet() {
    new_server
    new_mirror hub
    configure_hub "$@"
    layered_fleet
    helm_release assistant influxdb | write core/influxdb.yaml
    accepted
    up_to_date
}

configure_hub() {
    {
        echo "mirrors: [{name: hub, url: \"file://$MIRROR\", known_as: [\"$FLEET_URL\"]${MIRROR_KEYS:+, $MIRROR_KEYS}}]"
        printf '%s\n' "$@"
    } | configure
}

# Each runs the daemon once, and asserts its exit status. Its log is left in $output.
up_to_date() {
    run -0 custody-mirrord --once "$SERVER"
}

behind() {
    run -1 custody-mirrord --once "$SERVER"
}

# tip REPOSITORY [REF]: prints nothing if the ref is absent.
tip() {
    git -C "$1" rev-parse -q --verify "${2:-refs/heads/main}" || true
}

# holds REPOSITORY REV [REF]: whether its ref is at the work tree's REV.
holds() {
    [[ $(tip "$1" "${3-}") == "$(git rev-parse "$2")" ]]
}

mirror_at() {
    holds "$MIRROR" "$@" || flunk "the mirror is at $(tip "$MIRROR" "${2-}"), not at $1"
}

mirror_lacks() {
    ! git -C "$MIRROR" cat-file -e "$(git rev-parse "$1")" 2>/dev/null || flunk "$1 reached the mirror"
}

# edit TEXT: a harmless change.
edit() {
    config_map default "$1" | write "apps/$1.yaml"
}

# The two pushes of a safe move. Afterwards HEAD~ is the protection and HEAD the move.
protect_and_move() {
    helm_release assistant influxdb "$PIN" | write core/influxdb.yaml
    accepted
    git mv core/influxdb.yaml infra/
    accepted "$@"
}

# commit_on_mirror FILE: commits standard input as FILE on the mirror's main.
commit_on_mirror() {
    rm -rf "$T/robot"
    git clone -q "$MIRROR" "$T/robot"
    write "$T/robot/$1"
    (cd "$T/robot" && commit "made on the mirror" && git push -q origin HEAD)
}

# Moves the server's main to HEAD as a forge's API would: with no hook.
bypass() {
    commit
    git -C "$SERVER" fetch -q "$PWD" +HEAD:refs/heads/main
}

# ledger SQL
ledger() {
    sqlite3 -cmd '.timeout 10000' "$SERVER/custody/ledger.db" "$1"
}

# status_of JQ_FILTER
status_of() {
    custody status -C "$SERVER" --format json | jq -r "$1"
}

# start_daemon [ARGUMENT...]: serves $SERVER unless told otherwise. Sets DAEMON and METRICS_URL.
start_daemon() {
    DAEMON_LOG=$(mktemp "$T/daemon.XXXX")
    custody-mirrord --listen 127.0.0.1:0 "${@:-$SERVER}" </dev/null >"$DAEMON_LOG" 2>&1 3>&- &
    DAEMON=$!
    eventually logged 'msg.*started' || flunk "$(<"$DAEMON_LOG")" || return
    METRICS_URL=http://$(grep -m1 -oE '127\.0\.0\.1:[0-9]+' "$DAEMON_LOG")
}

logged() {
    grep -qE "$1" "$DAEMON_LOG"
}

# stop_daemon [SIGNAL]: returns its exit status.
stop_daemon() {
    local pid=${DAEMON-}
    DAEMON=
    [[ -n $pid ]] || return 0
    kill "-${1:-TERM}" "$pid"
    wait "$pid" 2>/dev/null
}

stop_everything() {
    stop_daemon KILL || true
    [[ -z ${T-} ]] || stop_servers
}
