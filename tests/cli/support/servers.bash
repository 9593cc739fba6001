# Servers for mirrors and receivers, on loopback and free ports. Load it after helpers, start them
# after `isolate` or `new_server`, and call stop_servers in teardown. The git hosts serve $T, so
# `new_mirror m` is $T/m.git, $SSH_URL$T/m.git, $HTTPS_URL/m.git and $GITHUB_URL/m.git.
# shellcheck disable=SC2034,SC2154 # variables are shared with bats and with the tests

# start_server NAME SCRIPT [ARGUMENT...]: sets PORT.
start_server() {
    local state=$T/servers/$1 script=$PROJECT/tests/cli/support/servers/$2.py test_pid=$BASHPID
    shift 2
    mkdir -p "$T/servers"
    TEST_PID=$test_pid python3 -BS "$script" "$state" "$@" </dev/null >"$state.out" 2>&1 3>&- &
    echo $! >"$state.pid"
    disown $!
    eventually test -s "$state.port" || flunk "$(<"$state.out")" || return
    PORT=$(<"$state.port")
}

stop_servers() {
    local file
    for file in "${T:?}"/servers/*.pid; do
        [[ -e $file ]] || continue
        kill "$(<"$file")" 2>/dev/null || true
        rm -f "$file" "${file%.pid}.port"
    done
}

# fault NAME KIND...: until `heal NAME`. Every server knows `down` and `hang`, and those that speak
# HTTP a status with an optional Retry-After, as in `fault https 429 7`. servers/githost.py has more.
fault() {
    echo "${*:2}" >"$T/servers/$1.next"
    mv "$T/servers/$1.next" "$T/servers/$1.fault"
}

heal() {
    rm -f "$T/servers/$1.fault"
}

# calls NAME [JQ_CONDITION]: prints the server's log entries, one JSON object a line.
calls() {
    jq -c "select(${2:-true})" "$T/servers/$1.log"
}

count_calls() {
    calls "$@" | wc -l
}

# new_mirror NAME: an empty bare repository, $MIRROR.
new_mirror() {
    MIRROR=$T/$1.git
    git init -q --bare -b main "$MIRROR"
}

# secret_file FILE TEXT
secret_file() {
    (umask 077 && echo "$2" >"$1")
}

# new_ssh_key FILE [TYPE]: the server accepts it.
new_ssh_key() {
    local size=()
    [[ ${2-} != rsa ]] || size=(-b 2048)
    ssh-keygen -q -N '' -t "${2:-ed25519}" "${size[@]}" -f "$1"
    cat "$1.pub" >>"$T/authorized_keys"
}

# start_sshd [SSHD_CONFIG_LINE...]: the server `ssh`. Sets SSH_URL, SSH_PORT, SSH_KEY, KNOWN_HOSTS,
# SSH_CREDENTIALS (for a mirror's config) and GIT_SSH_COMMAND. Its host key is $T/host_key.
start_sshd() {
    SSH_KEY=$T/id_ed25519 KNOWN_HOSTS=$T/known_hosts
    new_ssh_key "$SSH_KEY"
    ssh-keygen -q -N '' -t ed25519 -f "$T/host_key"
    local pam=no
    if ((EUID == 0)); then
        mkdir -p /run/sshd
        # Without PAM, sshd turns away an account whose password is locked.
        [[ $(getent shadow root) != root:!* ]] || pam=yes
    fi
    printf '%s\n' "$@" "HostKey \"$T/host_key\"" "AuthorizedKeysFile \"$T/authorized_keys\"" "UsePAM $pam" \
        'StrictModes no' 'PasswordAuthentication no' 'KbdInteractiveAuthentication no' 'PermitUserRC no' \
        'LogLevel DEBUG1' 'KexAlgorithms curve25519-sha256' \
        "SetEnv \"PATH=$PATH\" \"HOME=$HOME\" \"CUSTODY_CONFIG=$CUSTODY_CONFIG\" GIT_CONFIG_NOSYSTEM=1" >"$T/sshd_config"
    start_server ssh ssh "$(PATH=$PATH:/usr/sbin command -v sshd)" "$T/sshd_config"
    SSH_PORT=$PORT SSH_URL=ssh://$(id -un)@127.0.0.1:$PORT
    echo "[127.0.0.1]:$PORT $(<"$T/host_key.pub")" >"$KNOWN_HOSTS"
    SSH_CREDENTIALS="credentials: {ssh_key: \"$SSH_KEY\", known_hosts: \"$KNOWN_HOSTS\"}"
    unset SSH_AUTH_SOCK
    export GIT_SSH_COMMAND="ssh -F /dev/null -o BatchMode=yes -o IdentitiesOnly=yes -i '$SSH_KEY' \
        -o 'UserKnownHostsFile=$KNOWN_HOSTS'"
}

# Sets CA_FILE, a certificate for 127.0.0.1 and git.example.org that is its own authority.
need_certificate() {
    CA_FILE=$T/certificate.pem
    [[ -e $CA_FILE ]] || openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1,DNS:git.example.org -keyout "$CA_FILE.key" -out "$CA_FILE" 2>/dev/null
}

# The server `https`. Sets HTTPS_URL, CA_FILE, PASSWORD_FILE and HTTPS_CREDENTIALS (two keys of a
# mirror in flow style).
start_https() {
    need_certificate
    PASSWORD_FILE=$T/password
    secret_file "$PASSWORD_FILE" madeUpPassword
    cp "$PASSWORD_FILE" "$T/password.right"
    start_server https githost "$CA_FILE" "$T" "$T/password.right"
    HTTPS_URL=https://127.0.0.1:$PORT
    HTTPS_CREDENTIALS="ca_file: \"$CA_FILE\", credentials: {token_file: \"$PASSWORD_FILE\"}"
}

# The server `github`. Sets GITHUB_URL, APP_KEY and GITHUB_CREDENTIALS.
start_github() {
    need_certificate
    APP_KEY=$T/app.pem
    openssl genrsa -traditional -out "$APP_KEY" 2048 2>/dev/null
    start_server github github "$CA_FILE" "$T" "$APP_KEY"
    GITHUB_URL=https://127.0.0.1:$PORT
    GITHUB_CREDENTIALS="ca_file: \"$CA_FILE\", credentials: {github_app: {app_id: 42, installation_id: 7, private_key: \"$APP_KEY\"}}"
}

# The server `codecommit`, for codecommit::eu-west-1://NAME. Sets CODECOMMIT_ENDPOINT.
start_codecommit() {
    need_certificate
    unset "${!AWS_@}"
    start_server codecommit codecommit "$CA_FILE" "$T"
    CODECOMMIT_ENDPOINT=https://127.0.0.1:$PORT
}

# The server `aws`, with every variable by which AWS's tools find STS, a container's agent and the
# metadata service set to it. Start it after `codecommit`.
start_aws() {
    start_server aws aws
    local url=http://127.0.0.1:$PORT
    secret_file "$T/web-token" madeUp+WebToken
    secret_file "$T/agent-token" madeUpAgentToken
    export AWS_ENDPOINT_URL_STS=$url AWS_EC2_METADATA_SERVICE_ENDPOINT=$url \
        AWS_CONTAINER_CREDENTIALS_FULL_URI=$url/container AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=$T/agent-token \
        AWS_ROLE_ARN=arn:aws:iam::1:role/middle AWS_WEB_IDENTITY_TOKEN_FILE=$T/web-token
}

# start_receiver [TYPE [NAME]]: the server `receiver`, of type generic-hmac unless told. Sets
# RECEIVER_URL (with its path), RECEIVER_BASE (without), ALERTS_URL, TOKEN_FILE and RECEIVER (an
# entry for `notify`). Each call logs .status, .sent (the body) and .mirror ($MIRROR's main just then).
start_receiver() {
    TOKEN_FILE=$T/token
    secret_file "$TOKEN_FILE" madeUpToken
    start_server "${2:-receiver}" receiver "${1:-generic-hmac}" "$TOKEN_FILE" ${MIRROR:+"$MIRROR"}
    RECEIVER_BASE=http://127.0.0.1:$PORT ALERTS_URL=http://127.0.0.1:$PORT/alerts
    RECEIVER_URL=$RECEIVER_BASE/hook/$(printf %s madeUpToken fleet flux-system | sha256sum | cut -d' ' -f1)
    RECEIVER="{url: \"$RECEIVER_URL\", type: ${1:-generic-hmac}, secret_file: \"$TOKEN_FILE\"}"
}

# The server `proxy`. Sets PROXY_URL.
start_proxy() {
    start_server proxy proxy
    PROXY_URL=http://127.0.0.1:$PORT
}
