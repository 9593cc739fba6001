# Lets a script use the real-push tests' helpers outside bats, count its steps, and start a Gitea.
# shellcheck disable=SC2034,SC2153 # variables are shared with the helpers and the scripts

needs() {
    for program in "$@"; do
        command -v "$program" >/dev/null || { echo "$program is not on PATH" && exit 77; }
    done
}

bats_require_minimum_version() { :; }
BATS_TEST_TMPDIR=$(mktemp -d) T=$BATS_TEST_TMPDIR
# shellcheck source=../cli/support/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../cli/support/helpers.bash"
# shellcheck source=../cli/support/servers.bash
source "$PROJECT/tests/cli/support/servers.bash"
gitea_pid=
trap '[[ -z $gitea_pid ]] || { kill "$gitea_pid"; wait "$gitea_pid"; }; stop_servers; rm -rf "$T"' EXIT

passed=0 failed=0
# check WHAT COMMAND...: on failure it shows $T/log.
check() {
    if "${@:2}"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'differs: %s\n%s\n' "$1" "$(cat "$T/log" 2>/dev/null)"
    fi
}

# logged COMMAND...
logged() {
    "$@" >"$T/log" 2>&1
}

# prints TEXT COMMAND...
prints() {
    logged "${@:2}" && grep -qF -- "$1" "$T/log"
}

# fails_with TEXT COMMAND...
fails_with() {
    ! logged "${@:2}" && grep -qF -- "$1" "$T/log"
}

# conclude WHERE
conclude() {
    echo "$passed of $((passed + failed)) steps agree $1"
    ((failed == 0))
}

free_port() {
    python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

start_gitea() {
    need_certificate
    web=https://127.0.0.1:$(free_port) ssh_port=$(free_port)
    export GITEA_WORK_DIR=$T/gitea GITEA_CUSTOM=$T/gitea/custom
    write "$GITEA_CUSTOM/conf/app.ini" <<INI
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = $( ((EUID == 0)) && echo true || echo false)
RUN_USER = $(id -un)
[server]
PROTOCOL = https
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${web##*:}
ROOT_URL = $web
CERT_FILE = $CA_FILE
KEY_FILE = $CA_FILE.key
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = $ssh_port
OFFLINE_MODE = true
[ssh.minimum_key_sizes]
RSA = 2047
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
INI
    gitea migrate >"$T/gitea.log"
    gitea admin user create --username ada --email ada@example.org --random-password \
        --must-change-password=false >>"$T/gitea.log"
    secret_file "$T/token" "$(gitea admin user generate-access-token --username ada --scopes all --raw | tail -n 1)"
    gitea web >>"$T/gitea.log" 2>&1 &
    gitea_pid=$!
    eventually api version 2>/dev/null || eventually api version
    ssh-keyscan -p "$ssh_port" 127.0.0.1 >"$T/known_hosts" 2>/dev/null
}

# api PATH [JSON]
api() {
    curl -fsS -o /dev/null --cacert "$CA_FILE" -H @<(echo "Authorization: token $(<"$T/token")") \
        ${2:+--json "$2"} "$web/api/v1/$1"
}
