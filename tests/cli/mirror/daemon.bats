# custody-mirrord as a service: wake-ups, signals, isolation, monitoring and alerts.
load ../support/helpers
load ../support/servers
load ../support/mirrord

teardown() {
    stop_everything
}

get() {
    curl -sS --noproxy '*' "$METRICS_URL$1"
}

page_has() {
    get "$1" | grep -qE "$2"
}

called() {
    (($(count_calls "$@") > 0))
}

@test "a push wakes it, a second daemon is refused, and SIGTERM stops it cleanly" {
    mirrored_fleet 'daemon: {poll: 1h, log: json}'
    start_daemon
    run -2 custody-mirrord --once "$SERVER/."
    says "already running on this repository, as process $DAEMON"
    edit a
    accepted
    lacks "not running"
    eventually holds "$MIRROR" HEAD
    eventually page_has /metrics '^custody_mirror_up_to_date\{repository=".*",mirror="hub"\} 1$'
    same "$(get /healthz)" ok
    stop_daemon
    same "$(jq -r 'select(.msg == "mirrored") | .commit' "$DAEMON_LOG")" "$(tip .)"
    same "$(status_of .daemon_running)" false
}

@test "a ref that moves with no wake-up is found by polling" {
    mirrored_fleet 'daemon: {poll: 100ms}'
    start_daemon
    eventually page_has /metrics 'job_seconds_count\{kind="mirror"\} 1'
    edit a
    bypass
    eventually holds "$MIRROR" HEAD
}

@test "a remote and a receiver that hang delay no other, and are stopped at the deadline" {
    mirrored_fleet
    start_https
    start_receiver generic-hmac stuck
    local stuck=$RECEIVER
    start_receiver
    fault https hang
    fault stuck hang
    git init -q --bare "$T/slow.git"
    configure <<EOF
mirrors:
  - {name: slow, url: "$HTTPS_URL/slow.git", timeout: 1h, $HTTPS_CREDENTIALS}
  - {name: hub, url: "file://$MIRROR", notify: [$stuck, $RECEIVER]}
EOF
    start_daemon
    edit a
    accepted
    eventually called receiver ".mirror == \"$(tip .)\""
    stop_daemon

    echo "daemon: {deadline: 1s}" >>"$SERVER/custody/config.yaml"
    behind
    same "$(status_of '.mirrors[0].error.message')" "it was stopped at its deadline, after 1s"
}

@test "with no REPO it serves the listed ones, and SIGHUP takes in a new one but no broken config" {
    mirrored_fleet
    run -2 custody-mirrord --once
    says "name a repository"
    echo "repositories: [\"$T/*.git\"]" >"$CUSTODY_CONFIG"
    start_daemon --log text
    git clone -q --bare . "$T/second.git"
    git init -q --bare "$T/second-mirror"
    custody install -C "$T/second.git"
    echo "mirrors: [{name: hub, url: \"file://$T/second-mirror\"}]" >"$T/second.git/custody/config.yaml"
    kill -HUP "$DAEMON"
    eventually holds "$T/second-mirror" HEAD

    echo "daemon: {pol: 1s}" >"$CUSTODY_CONFIG"
    kill -HUP "$DAEMON"
    eventually logged 'msg="cannot reload".*poll'
    stop_daemon
}

@test "a listed repository whose config is broken at the start is unhealthy until that is mended" {
    mirrored_fleet
    edit a
    accepted
    echo "{repositories: [\"$SERVER\"], daemon: {poll: 100ms}}" >"$CUSTODY_CONFIG"
    configure <<<'mirror: []'
    start_daemon --log text
    eventually page_has /healthz 'cannot be served'
    configure_hub
    eventually holds "$MIRROR" HEAD
    eventually page_has /healthz '^ok$'
}

@test "what cannot run says why, with status 2" {
    new_server
    run -2 custody-mirrord --once "$T/work"
    says "custody install"
    run -2 custody-mirrord --listen nowhere:1 "$SERVER"
    says "cannot listen on nowhere:1"
    echo "daemon: {alerts: {url: 'http://127.0.0.1/', events: [hold]}}" | configure
    run -2 custody-mirrord --once "$SERVER"
    says "config.yaml:1: unknown event 'hold'"
}

@test "a broken mirror shows in health and metrics, and is retried until it works" {
    mirrored_fleet 'daemon: {first_retry: 10ms, longest_retry: 200ms}'
    mv "$MIRROR" "$T/away"
    start_daemon
    edit a
    accepted
    eventually page_has /metrics '^custody_mirror_failures.* ([2-9]|[0-9]{2,})$'
    page_has /healthz 'mirror hub: failing'
    same "$(curl -s --noproxy '*' -o /dev/null -w '%{http_code}' "$METRICS_URL/healthz")" 503
    mv "$T/away" "$MIRROR"
    eventually holds "$MIRROR" HEAD
    eventually page_has /healthz '^ok$'
}

@test "systemd hears that it is ready, alive and stopping" {
    mirrored_fleet
    run -0 python3 - "$SERVER" <<'EOF'
import os, socket, subprocess, sys
manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
manager.bind(f"\0custody-test-{os.getpid()}")
manager.settimeout(30)
settings = {"NOTIFY_SOCKET": f"@custody-test-{os.getpid()}", "WATCHDOG_USEC": "60000000"}
daemon = subprocess.Popen(["custody-mirrord", "--listen", "off", sys.argv[1]], env=os.environ | settings,
                          stderr=subprocess.DEVNULL)
try:
    heard = [manager.recv(100), manager.recv(100)]
finally:
    daemon.terminate()
print(b" ".join(heard + [manager.recv(100)]).decode(), daemon.wait())
EOF
    same "$output" "READY=1 WATCHDOG=1 STOPPING=1 0"
}

@test "the admin's webhook hears once of a refusal, an allowance, a long hold and a broken mirror" {
    mirrored_fleet
    start_receiver generic
    secret_file "$T/alerts-url" "$ALERTS_URL"
    configure_hub "daemon: {alerts: {url_file: \"$T/alerts-url\", held_after: 0, broken_after: 0}}"
    claim default data | write apps/data.yaml
    accepted
    git rm -q apps/data.yaml
    refused
    git push -q -o custody.allow=stateful-delete origin HEAD
    protect_and_move
    fault receiver down
    behind
    heal receiver
    behind
    mv "$MIRROR" "$T/away"
    behind
    behind
    same "$(calls receiver .sent | jq -r .sent.event | xargs)" "refused allowed held broken"
    run calls receiver '.sent.event == "refused"'
    says "error[stateful-delete]"
}

@test "an alert is signed with the secret, and its secret path is never logged" {
    mirrored_fleet
    start_receiver generic-hmac
    secret_file "$T/alert-secret" someOtherSecret
    configure_hub "daemon: {alerts: {url: \"$RECEIVER_URL\", secret_file: \"$T/alert-secret\"}}"
    git mv core/influxdb.yaml infra/
    refused
    up_to_date
    says "the webhook answered HTTP 400"
    lacks "/hook/"
    cp "$TOKEN_FILE" "$T/alert-secret"
    up_to_date
    same "$(calls receiver | jq -r .status | xargs)" "400 200"
}

@test "a branch's findings become its commit status in Gitea, once" {
    mirrored_fleet
    secret_file "$T/gitea-token" madeUpGiteaToken
    start_server gitea statuses madeUpGiteaToken
    configure_hub "daemon: {gitea: {url: \"http://127.0.0.1:$PORT\", repository: acme/fleet, token_file: \"$T/gitea-token\"}}"
    git checkout -q -b topic
    git mv core/influxdb.yaml infra/
    accepted
    up_to_date
    up_to_date
    same "$(calls gitea | jq -r '[.status, .commit, .sent.state] | join(" ")' | xargs)" \
        "201 $(tip .) success 201 $(git rev-parse topic) failure"
    run calls gitea '.sent.state == "failure"'
    says "1 error, 0 warnings: [unsafe-move] HelmRelease/assistant/influxdb"
}
