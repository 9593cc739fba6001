# The fault test: pushes go on while remotes, the receiver and the daemon fail in every way that we
# know. Load it after mirrord. tests/cli runs a short form, and tests/conformance/mirror-faults the long.
# shellcheck disable=SC2034,SC2154 # variables are shared with bats and with the tests

OUTAGES=(https:down https:hang https:cut "https:429 1" https:cut-answer host-key receiver:down ssh:down kill)

begin_outage() {
    case $1 in
    kill) ;;
    host-key) echo "[127.0.0.1]:$SSH_PORT $(<"$SSH_KEY.pub")" >"$KNOWN_HOSTS" ;;
    *) fault "${1%%:*}" "${1#*:}" ;;
    esac
}

end_outage() {
    case $1 in
    kill) ;;
    host-key) echo "[127.0.0.1]:$SSH_PORT $(<"$T/host_key.pub")" >"$KNOWN_HOSTS" ;;
    *) heal "${1%%:*}" ;;
    esac
}

failures() {
    ledger "SELECT count(*) FROM deliveries WHERE event = 'failed'"
}

failed_more_than() {
    (($(failures) > $1))
}

all_current() {
    [[ $(status_of '[.mirrors[] | .state, .receivers[].state] | unique | join(" ")') == current ]]
}

three_mirrors() {
    new_server
    new_mirror over-ssh
    new_mirror local
    new_mirror over-https
    start_sshd
    start_https
    start_receiver github
    configure <<EOF
daemon: {first_retry: 20ms, longest_retry: 300ms}
mirrors:
  - {name: https, url: "$HTTPS_URL/over-https.git", timeout: $SILENCE, $HTTPS_CREDENTIALS, notify: [$RECEIVER]}
  - {name: ssh, url: "$SSH_URL$T/over-ssh.git", $SSH_CREDENTIALS}
  - {name: local, url: "file://$T/local.git"}
EOF
    layered_fleet
    accepted
}

# Every tenth push is preceded by one that is refused.
push_numbered() {
    if (($1 % 10 == 0)); then
        echo 'broken: [' >apps/broken.yaml
        refused
        git rev-parse HEAD >>"$T/rejected"
        git reset -q --hard HEAD~
    fi
    edit "change-$1"
    accepted
}

# No call may name a commit that the mirror did not hold at that moment.
no_call_was_early() {
    local named held
    while read -r named held; do
        git merge-base --is-ancestor "$named" "$held" || flunk "called for $named while the mirror had $held" || return
    done < <(calls receiver .sent | jq -r '.sent.after + " " + .mirror')
    same "$(calls receiver '.status == 200' | tail -1 | jq -r .sent.after)" "$(tip .)"
}

mirrors_equal_server() {
    local name rejected
    for name in over-https over-ssh local; do
        same "$(git -C "$T/$name.git" for-each-ref)" "$(git -C "$SERVER" for-each-ref)" || return
        git -C "$T/$name.git" fsck --no-dangling || return
        while read -r rejected; do
            MIRROR=$T/$name.git mirror_lacks "$rejected" || return
        done <"$T/rejected"
    done
}

# survive_outages PUSHES: spreads them over the outages. Each lasts until it has made a job fail,
# and the daemon is killed after each push of its own. SILENCE is how long a hang takes to notice.
survive_outages() {
    local pushes=$1 pushed=0 round=0 outage before
    three_mirrors
    start_daemon
    for outage in "${OUTAGES[@]}"; do
        eventually all_current
        before=$(failures)
        begin_outage "$outage"
        round=$((round + 1))
        while ((pushed < pushes * round / ${#OUTAGES[@]})); do
            push_numbered $((pushed++))
            [[ $outage == kill ]] || continue
            sleep "0.0$((RANDOM % 10))"
            stop_daemon KILL || true
            start_daemon
        done
        [[ $outage == kill ]] || eventually failed_more_than "$before"
        end_outage "$outage"
    done
    eventually all_current
    stop_daemon
    mirrors_equal_server
    no_call_was_early
    ! grep -r madeUp "$T"/daemon.* "$SERVER"/custody/ledger.db* || flunk "a secret was written"
}
