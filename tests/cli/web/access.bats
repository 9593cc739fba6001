#!/usr/bin/env bats
# Who may see the pages of `custody web`, what a bad request gets, and that it only reads.
# shellcheck disable=SC2034,SC2154 # variables are shared with support/web.bash

load ../support/helpers
load ../support/web

setup() {
    new_server
}

teardown() {
    stop_web
}

@test "a bad request gets a clear 4xx" {
    start_web "$SERVER"
    get 421 / -H "Host: other.example.org"
    says "set web.url"
    lacks fleet
    get 421 / -H "Host: 127.0.0.1.example.org"
    get 200 / -H "Host: localhost:8000"
    get 400 / -H "Host:"
    get 403 / -H "X-Forwarded-For: 192.0.2.1"
    says "needs web.auth"
    get 405 / -X DELETE
    get 413 / -X GET -d body
    get 414 "/?$(printf '%05000d' 0)"
    get 431 / -H "Cookie: $(printf '%070000d' 0)"
    get 400 /r/fleet/%00
    get 400 "/r/fleet/pushes?sinse=2026"
    says "no parameter 'sinse'"
    get 400 "/r/fleet/pushes?limit=0&format=json"
    same "$(jq -r .error <<<"$html")" "limit takes a whole number from 1 up, not '0'"
    get 400 "/r/fleet/tree?format=csv"
    for path in /pushes /r /r/other /r/fleet/pushes/1 /r/fleet/commits/none /r/fleet/rules/none /layout.html /r/../custody/config.yaml; do
        get 404 "$path"
    done
    get 200 /style.css
    get 200 /r/fleet/pushes --head
}

@test "it does not start where others could reach it without a login" {
    configure <<<"web: {url: 'https://custody.example.org'}"
    run -2 custody web --listen 127.0.0.1:0 "$SERVER"
    says "needs web.auth"
    rm "$SERVER/custody/config.yaml"
    for address in 0.0.0.0:0 "[::]:0" ::0:0; do
        run -2 timeout 20 custody web --listen "$address" "$SERVER"
        says "needs web.auth"
    done
    run -2 custody web --listen 127.0.0.1:0
    says "has no ledger"
    printf '# people\nada:in the clear\n' >"$T/passwords"
    configure <<<"web: {auth: {password_file: '$T/passwords'}}"
    run -2 custody web --listen 127.0.0.1:0 "$SERVER"
    says "passwords:2: write USER:HASH"
    echo "repositories: ['$SERVER']" >"$CUSTODY_CONFIG"
    run -2 custody web --listen 127.0.0.1:0
    says "only the server's counts"
    configure <<<"web: {auth: {header: X-User}}"
    run -2 custody web --listen 127.0.0.1:0 "$SERVER"
    says "header and proxies"
}

@test "a password file lets in those whom it lists at that moment, below the path of web.url" {
    printf 'ada:%s\ngrace:%s\n' "$(openssl passwd -6 'one:two')" "$(openssl passwd -5 other)" >"$T/passwords"
    configure <<<"web: {url: 'https://git.example.org/custody/', auth: {password_file: '$T/passwords'}}"
    start_web "$SERVER"
    for path in / "/r/fleet/pushes?format=json" /r/none; do get 401 "$path"; done
    grep -q "^WWW-Authenticate: Basic" "$T/headers"
    for login in ada:one ada:other nobody:one:two :; do get 401 / -u "$login"; done
    get 200 /custody/r/fleet -u ada:one:two -H "Host: git.example.org"
    says "Logged in as ada"
    same "$(link Pushes)" /custody/r/fleet/pushes
    get 200 /r/fleet -u grace:other
    sed -i /grace/d "$T/passwords"
    get 401 /r/fleet -u grace:other
    rm "$T/passwords"
    get 500 /r/fleet -u ada:one:two
}

@test "a header names the user only if it comes from a listed proxy" {
    configure <<<"web: {auth: {header: X-User, proxies: [127.0.0.0/30]}}"
    start_web "$SERVER"
    get 200 / -H "x-user: ada"
    says "Logged in as ada"
    get 403 /
    get 403 / -H "X-User: ada" -H "X-User: grace"
    get 403 / -H "X-User: ada" --interface 127.0.0.4
    says "127.0.0.4 is not among web.auth.proxies"
}

@test "it writes nothing, needs no right to, and an unfinished request holds up no other" {
    layered_fleet
    rm "$SERVER/hooks/post-receive"
    accepted
    state() { (cd "$SERVER" && find . -type f ! -name '*-shm' -exec cksum {} + | sort); }
    local before stalled
    before=$(state)
    start_web "$SERVER"
    exec {stalled}<>"/dev/tcp/127.0.0.1/${WEB##*:}"
    printf 'GET / HTTP/1.1\r\n' >&"$stalled"
    for page in "" /history /tree /pushes/1; do get 200 "/r/fleet$page" --max-time 9; done
    says pending
    exec {stalled}>&-
    same "$(state)" "$before"

    ((EUID != 0)) || WEB_PREFIX=(setpriv --bounding-set=-all --inh-caps=-all)
    chmod -R a-w "$SERVER/custody"
    start_web "$SERVER"
    get 200 /r/fleet/pushes/1
    chmod -R u+w "$SERVER/custody"
}
