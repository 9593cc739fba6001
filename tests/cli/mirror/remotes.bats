#!/usr/bin/env bats
# Transports, credentials and receivers, against servers on loopback.
# shellcheck disable=SC2030,SC2031,SC2153 # each test has its own variables; servers.bash sets others

load ../support/helpers
load ../support/servers

# For a server that hangs until it is healed. Every value gives the same result, on any machine.
ANY_TIMEOUT=${ANY_TIMEOUT:-200ms}

setup() {
    new_server
    new_mirror fleet-mirror
    echo hello | write README
    accepted
}

teardown() {
    stop_servers
}

# use_mirror URL [KEYS]
use_mirror() {
    configure <<<"mirrors: [{name: m, url: \"$1\", ${2-}}]"
}

once() {
    custody retry -C "$SERVER" >/dev/null 2>&1 || true
    run custody-mirrord --once "$SERVER"
    lacks madeUp
    lacks ghs_
}

mirror_is_current() {
    [[ $(git -C "$MIRROR" for-each-ref) == "$(git -C "$SERVER" for-each-ref refs/heads refs/tags)" ]]
}

mirrors() {
    once
    ((status == 0)) || flunk "not up to date"
    mirror_is_current || flunk "the mirror differs"
}

# Each takes words of the log. A permanent failure is an error there, a passing one a warning.
fails_as() {
    once
    same "$status" 1
    says "level=$1 msg=failed"
    for words in "${@:2}"; do says "$words"; done
}

fails_for_good() { fails_as error "$@"; }
fails_for_now() { fails_as warning "$@"; }

ssh_mirror() {
    use_mirror "$SSH_URL$MIRROR" "credentials: {ssh_key: \"$SSH_KEY\", known_hosts: \"$KNOWN_HOSTS\"}, ${1-}"
}

last_ssh_client() {
    output=$(grep -a 'remote software version' "$T/servers/ssh.sshd" | tail -n 1)
    says "$1"
}

@test "both ssh clients mirror, whatever the paths and the user's ssh config hold" {
    start_sshd
    new_mirror "it's a mirror"
    mkdir "$T/100% odd" "$HOME/.ssh"
    mv "$SSH_KEY" "$KNOWN_HOSTS" "$T/100% odd"
    SSH_KEY="$T/100% odd/id_ed25519" KNOWN_HOSTS="$T/100% odd/known_hosts"
    ssh-keygen -q -H -f "$KNOWN_HOSTS" 2>/dev/null
    echo 'ProxyCommand false' >"$HOME/.ssh/config"
    ssh_mirror
    mirrors
    last_ssh_client libssh2
    head -c 3000000 /dev/urandom >large
    git tag -a -m one v1
    accepted --tags
    ssh_mirror 'ssh_client: system'
    mirrors
    last_ssh_client OpenSSH
    head -c 3000000 /dev/urandom >large
    accepted
    ssh_mirror
    mirrors
}

@test "an RSA key works against a server that refuses SHA-1" {
    start_sshd
    SSH_KEY=$T/id_rsa
    new_ssh_key "$SSH_KEY" rsa
    ssh_mirror
    mirrors
}

@test "a host with ciphers that libssh2 lacks is served by the system's ssh" {
    start_sshd 'Ciphers chacha20-poly1305@openssh.com'
    ssh_mirror
    mirrors
}

@test "a host certificate is honoured" {
    ssh-keygen -q -N '' -t ed25519 -f "$T/authority"
    ssh-keygen -q -N '' -t ed25519 -f "$T/certified"
    ssh-keygen -q -s "$T/authority" -h -I host -n 127.0.0.1 "$T/certified.pub"
    start_sshd "HostKey \"$T/certified\"" "HostCertificate \"$T/certified-cert.pub\""
    echo "@cert-authority * $(<"$T/authority.pub")" >"$KNOWN_HOSTS"
    ssh_mirror
    mirrors
}

@test "ssh_config can reroute a connection but not skip the host key" {
    start_sshd
    printf 'Port %s\nStrictHostKeyChecking no\n' "$SSH_PORT" >"$T/ssh_config"
    use_mirror "127.0.0.1:$MIRROR" "$SSH_CREDENTIALS, ssh_config: $T/ssh_config"
    mirrors
    accepted
    : >"$KNOWN_HOSTS"
    fails_for_good 'key verification failed'
}

@test "of a host's several keys, the one in known_hosts is asked for" {
    ssh-keygen -q -N '' -t ecdsa -f "$T/second_key"
    start_sshd "HostKey \"$T/second_key\""
    ssh_mirror 'ssh_client: builtin'
    mirrors
    echo "[127.0.0.1]:$SSH_PORT $(<"$T/second_key.pub")" >"$KNOWN_HOSTS"
    accepted
    mirrors
}

@test "nothing is sent to a host whose key is unknown, changed or revoked" {
    start_sshd
    right=$(<"$KNOWN_HOSTS")
    for client in builtin system; do
        ssh_mirror "ssh_client: $client"
        for hosts in '' "[127.0.0.1]:$SSH_PORT $(<"$SSH_KEY.pub")" "$right"$'\n'"@revoked $right"; do
            echo "$hosts" >"$KNOWN_HOSTS"
            fails_for_good 'key verification failed' known_hosts
        done
    done
    same "$(git -C "$MIRROR" for-each-ref)" ''
    run -1 grep -a 'Accepted publickey' "$T/servers/ssh.sshd"
}

@test "ssh tells a refused key and a missing repository from a server that is down or silent" {
    start_sshd
    for client in builtin system; do
        use_mirror "$SSH_URL$T/absent.git" "$SSH_CREDENTIALS, ssh_client: $client"
        fails_for_good 'does not appear to be a git repository' 'check the url'
        ssh_mirror "ssh_client: $client"
        mv "$T/authorized_keys" "$T/withdrawn"
        fails_for_good 'denied (publickey' 'register the public half'
        mv "$T/withdrawn" "$T/authorized_keys"
        fault ssh down
        fails_for_now
        ssh_mirror "ssh_client: $client, timeout: $ANY_TIMEOUT"
        fault ssh hang
        fails_for_now 'timed out'
        heal ssh
    done
}

@test "doctor names a key that cannot be read once" {
    start_sshd
    use_mirror "$SSH_URL$MIRROR" "credentials: {ssh_key: $T/absent}"
    run custody doctor -C "$SERVER"
    same "$(grep -c 'ssh_key: ' <<<"$output")" 1
    says "see that the file exists"
}

@test "https verifies the certificate and the host's name" {
    start_https
    use_mirror "$HTTPS_URL/fleet-mirror.git" "credentials: {token_file: $PASSWORD_FILE}"
    fails_for_good 'is not trusted' ca_file
    use_mirror "${HTTPS_URL/127.0.0.1/localhost}/fleet-mirror.git" "$HTTPS_CREDENTIALS"
    fails_for_good 'is not trusted'
    same "$(count_calls https)" 0
    use_mirror "$HTTPS_URL/fleet-mirror.git/" "$HTTPS_CREDENTIALS"
    mirrors
    same "$(calls https | jq -r .user | sort -u)" x-access-token
}

@test "a wrong password is tried once and not repeated, even if the server echoes it" {
    start_https
    secret_file "$T/wrong" madeUpWrong
    use_mirror "$HTTPS_URL/fleet-mirror.git" "ca_file: $CA_FILE, credentials: {username: ada, password_file: $T/wrong}"
    fails_for_good 'HTTP 401: *** is not the password of ada' "the secret in $T/wrong"
    same "$(count_calls https)" 1
    run -1 grep -ra madeUp "$SERVER"
    cp "$PASSWORD_FILE" "$T/wrong"
    mirrors
}

@test "https goes through the configured proxy" {
    start_https
    start_proxy
    use_mirror "$HTTPS_URL/fleet-mirror.git" "$HTTPS_CREDENTIALS, proxy: \"$PROXY_URL\""
    mirrors
    same "$(calls proxy | jq -r .path | sort -u)" "${HTTPS_URL#https://}"
}

@test "each fault of an https server is told for what it is, and the mirror catches up" {
    start_https
    use_mirror "$HTTPS_URL/fleet-mirror.git" "$HTTPS_CREDENTIALS, timeout: $ANY_TIMEOUT"
    fault https hang
    fails_for_now 'timed out'
    use_mirror "$HTTPS_URL/fleet-mirror.git" "$HTTPS_CREDENTIALS"
    fault https page
    fails_for_good 'smart HTTP'
    fault https 301
    fails_for_good 'redirects are not followed'
    for kind in down 502 cut cut-answer; do
        fault https "$kind"
        fails_for_now
    done
    heal https
    mirrors
    accepted
    fault https 429 3000
    fails_for_now 'HTTP 429' retry_in=50m
}

@test "a one-commit push sends only its own objects, however many tags there are" {
    start_https
    for i in {1..20}; do git tag "v$i"; done
    accepted --tags
    use_mirror "$HTTPS_URL/fleet-mirror.git" "$HTTPS_CREDENTIALS"
    mirrors
    echo more | write another
    accepted
    mirrors
    same "$(calls https .objects | tail -n 1 | jq .objects)" 3
}

@test "a GitHub App's token is bought with a valid JWT, kept between jobs, and replaced when revoked" {
    start_github
    use_mirror "$GITHUB_URL/fleet-mirror.git" "$GITHUB_CREDENTIALS"
    custody-mirrord "$SERVER" >"$T/daemon.log" 2>&1 3>&- &
    echo $! >"$T/servers/daemon.pid"
    eventually mirror_is_current
    accepted
    eventually mirror_is_current
    same "$(count_calls github '.status == 201')" 1
    rm "$T/servers/github.tokens"
    accepted
    eventually mirror_is_current
    same "$(count_calls github '.status == 201')" 2
    run -1 grep -ra -e ghs_ -e msg=failed "$T/daemon.log" "$SERVER"
}

@test "a GitHub App's token is dropped after any refusal, and on retry" {
    start_github
    use_mirror "$GITHUB_URL/fleet-mirror.git" "$GITHUB_CREDENTIALS"
    custody-mirrord "$SERVER" >"$T/daemon.log" 2>&1 3>&- &
    echo $! >"$T/servers/daemon.pid"
    eventually mirror_is_current
    sed -i 's/$/ read-only/' "$T/servers/github.tokens"
    accepted
    eventually mirror_is_current
    same "$(count_calls github '.status == 403') $(count_calls github '.status == 201')" "1 2"

    printf '#!/bin/sh\nexit 1\n' | write "$MIRROR/hooks/update"
    chmod +x "$MIRROR/hooks/update"
    accepted
    eventually grep -q msg=refused "$T/daemon.log"
    rm "$MIRROR/hooks/update"
    accepted
    eventually mirror_is_current
    same "$(count_calls github '.status == 201')" 3
    custody retry -C "$SERVER"
    eventually awk 'END { exit NR != 4 }' "$T/servers/github.tokens"
}

@test "a GitHub App's token is renewed before it expires" {
    start_github
    echo 240 >"$T/servers/github.lifetime"
    use_mirror "$GITHUB_URL/fleet-mirror.git" "$GITHUB_CREDENTIALS"
    mirrors
    same "$(count_calls github '.status == 201')" "$(count_calls github '.status == 200')"
}

@test "a GitHub App with the wrong id or installation is explained" {
    start_github
    use_mirror "$GITHUB_URL/fleet-mirror.git" "${GITHUB_CREDENTIALS/app_id: 42/app_id: 43}"
    fails_for_good 'the JWT does not verify' 'check app_id'
    use_mirror "$GITHUB_URL/fleet-mirror.git" "${GITHUB_CREDENTIALS/installation_id: 7/installation_id: 8}"
    fails_for_good 'check installation_id'
}

# codecommit_mirror URL [AWS_KEYS [MIRROR_KEYS]]
codecommit_mirror() {
    use_mirror "$1" "ca_file: $CA_FILE, credentials: {aws: {endpoint: \"$CODECOMMIT_ENDPOINT\", ${2-}}}, ${3-}"
}

@test "CodeCommit takes signatures made from the environment, a profile and a process" {
    start_codecommit
    codecommit_mirror codecommit::eu-west-1://fleet-mirror
    fails_for_good 'found no AWS credentials'
    AWS_ACCESS_KEY_ID=AKIDLASTING AWS_SECRET_ACCESS_KEY=madeUpSecret mirrors

    accepted
    printf '[ci]\naws_access_key_id=AKIDLASTING\naws_secret_access_key=madeUpSecret\n' | write "$HOME/.aws/credentials"
    printf '[profile ci]\nregion=eu-west-1\n' >"$HOME/.aws/config"
    codecommit_mirror codecommit://ci@fleet-mirror
    mirrors

    accepted
    echo '{"Version": 1, "AccessKeyId": "ASIDPASSING", "SecretAccessKey": "madeUpSessionSecret",
           "SessionToken": "made/Up+Token==", "Expiration": "2099-01-01T00:00:00Z"}' >"$T/session"
    codecommit_mirror codecommit::us-east-1://fleet-mirror "credential_process: cat $T/session"
    fails_for_good 'HTTP 403' 'the region is us-east-1'
    lacks made/Up
    use_mirror "$CODECOMMIT_ENDPOINT/v1/repos/fleet-mirror" \
        "ca_file: $CA_FILE, credentials: {aws: {region: eu-west-1, credential_process: cat $T/session}}"
    mirrors
}

# signs_in_by STEPS AWS_KEYS: the services that hand out credentials, in order.
signs_in_by() {
    : >"$T/servers/aws.log"
    codecommit_mirror codecommit::eu-west-1://fleet-mirror "$2"
    mirrors
    same "$(calls aws .step | jq -sr 'map(.step) | join(", ")')" "$1"
}

@test "each AWS service is asked for credentials only if the config says so" {
    start_codecommit
    start_aws
    local role=role_arn=arn:aws:iam::1:role
    codecommit_mirror codecommit::eu-west-1://fleet-mirror
    fails_for_good 'found no AWS credentials' 'set credentials.aws.source'
    printf '%s\n' '[default]' "$role/mirror" credential_source=Ec2InstanceMetadata \
        '[profile chain]' "$role/mirror" source_profile=web external_id=x \
        '[profile web]' "$role/middle" "web_identity_token_file=$T/web-token" \
        '[profile own]' "$role/mirror" source_profile=own aws_access_key_id=AKIDFIRST aws_secret_access_key=madeUpFirstSecret \
        '[profile loop]' "$role/mirror" source_profile=loop | write "$HOME/.aws/config"
    fails_for_good 'the config does not name that profile'
    codecommit_mirror codecommit::eu-west-1://loop@fleet-mirror
    fails_for_good 'leads in a circle'
    codecommit_mirror codecommit::eu-west-1://fleet-mirror 'source: instance'
    AWS_EC2_METADATA_DISABLED=true fails_for_good AWS_EC2_METADATA_DISABLED
    same "$(count_calls aws)" 0

    signs_in_by instance 'source: instance'
    signs_in_by container 'source: container'
    signs_in_by 'web>middle, ASIDMIDDLE>mirror a&b' \
        'source: web_identity, role_arn: "arn:aws:iam::1:role/mirror", external_id: a&b'
    signs_in_by 'instance, ASIDPASSING>mirror' 'profile: default'
    signs_in_by 'web>middle, ASIDMIDDLE>mirror x' 'profile: chain'
    signs_in_by 'AKIDFIRST>mirror' 'profile: own'
    same "$(find "$HOME/.aws" -type f)" "$HOME/.aws/config"

    codecommit_mirror codecommit::eu-west-1://fleet-mirror 'source: web_identity'
    AWS_ROLE_ARN=arn:aws:iam::1:role/other fails_for_good AccessDenied 'trust policy'
    fault aws 503
    fails_for_now 'HTTP 503'
}

@test "a first push in steps goes on from where it was cut off" {
    start_codecommit
    export AWS_ACCESS_KEY_ID=AKIDLASTING AWS_SECRET_ACCESS_KEY=madeUpSecret
    for i in {1..6}; do commit "change $i"; done
    accepted
    codecommit_mirror codecommit::eu-west-1://fleet-mirror '' 'push_step: 2'
    fault codecommit limit 2
    fails_for_now 'HTTP 503'
    same "$(git -C "$MIRROR" for-each-ref refs/heads)" ''
    heal codecommit
    mirrors
    same "$(calls codecommit .objects | jq -sc 'map(.objects)')" '[4,2,2,2]'
}

@test "each type of receiver accepts its call, made once the mirror holds the commit" {
    entries=()
    for type in generic generic-hmac github gitlab; do
        start_receiver "$type" "$type"
        entries+=("$RECEIVER,")
    done
    use_mirror "file://$MIRROR" "notify: [${entries[*]}]"
    mirrors
    tip=$(git rev-parse HEAD)
    for type in generic generic-hmac github gitlab; do
        same "$(calls "$type" | jq -r '"\(.status) \(.sent.ref) \(.sent.after) \(.mirror)"')" "200 refs/heads/main $tip $tip"
    done
}

@test "Argo CD is told of the repository by its web address" {
    start_receiver argocd
    use_mirror "file://$MIRROR" "notify: [{url: \"$RECEIVER_BASE\", type: argocd, secret_file: $TOKEN_FILE, repo_url: 'git@git.example.org:acme/fleet.git'}]"
    mirrors
    same "$(calls receiver | jq -r '"\(.status) \(.sent.ref) \(.sent.repository.html_url) \(.sent.repository.default_branch)"')" \
        "200 refs/heads/main https://git.example.org/acme/fleet main"
    secret_file "$TOKEN_FILE" madeUpWrong
    use_mirror "file://$MIRROR" "notify: [{name: again, url: \"$RECEIVER_BASE\", type: argocd, secret_file: $TOKEN_FILE}]"
    git commit -q --allow-empty -m again
    git push -q origin HEAD
    fails_for_good 'HTTP 400' webhook.github.secret
}

@test "a receiver's path is derived from its token, name and namespace, and never logged" {
    start_receiver
    use_mirror "$MIRROR" "notify: [{url: \"$RECEIVER_BASE\", receiver: flux-system/other, secret_file: $TOKEN_FILE}]"
    fails_for_good 'HTTP 404' 'check its namespace and name'
    lacks /hook/
    use_mirror "$MIRROR" "notify: [{url: \"$RECEIVER_BASE/\", receiver: flux-system/fleet, secret_file: $TOKEN_FILE}]"
    mirrors
    same "$(count_calls receiver '.status == 200')" 1
}

@test "only 200 from a receiver is delivery" {
    start_receiver
    use_mirror "$MIRROR" "notify: [$RECEIVER]"
    fault receiver 202
    fails_for_good 'HTTP 202' webhook-receiver
    fault receiver 503
    fails_for_now suspended
    fault receiver down
    fails_for_now
    lacks /hook/
    heal receiver
    secret_file "$TOKEN_FILE" madeUpWrong
    fails_for_good 'HTTP 400' spec.type
    secret_file "$TOKEN_FILE" madeUpToken
    mirrors
}
