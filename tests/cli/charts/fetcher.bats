#!/usr/bin/env bats
# custody-fetcher by itself, against a Helm repository and an OCI registry on loopback.
# shellcheck disable=SC2154 # variables come from the helpers

load ../support/helpers
load ../support/servers
load ../support/charts

setup() {
    isolate
    start_charts
    for version in 1.0.0 1.2.0 1.10.0 2.0.0-rc.1 2.0.0+b7; do publish web "$version"; done
    settings "allow: [$REPOSITORY, $REGISTRY]"
    OVER_HTTP="url: \"$REPOSITORY\", name: \"web\"" OVER_OCI="url: \"$REGISTRY/web\""
}

teardown() {
    stop_servers
}

settings() {
    echo "charts: {store: \"$T/store\", $1}" >"$CUSTODY_CONFIG"
}

# ask JQ_MEMBERS...: leaves "STATE VERSION-OR-WHY" for each reference in $output, and the answers in $T/answers.
ask() {
    jq -n "[$(printf '{%s},' "$@" | sed 's/,$//')]" | custody-fetcher --wait "${WAIT:-20s}" >"$T/answers"
    output=$(jq -rs 'sort_by(.index)[].answer | "\(.state) \(.why // .version)"' "$T/answers")
}

stored_archives() {
    find "$T/store" -path '*/archives/*' -type f | wc -l
}

@test "versions, ranges, tags and digests select what Flux would, with one index and one token" {
    publish web 1.2.0 data latest
    ask "$OVER_HTTP, version: \"1.2.0\"" "$OVER_HTTP, version: \"1.x\"" "$OVER_HTTP" \
        "$OVER_OCI, version: \"<2\"" "$OVER_OCI, version: \">=1.0.0-0\", filter: \"rc\"" \
        "url: \"$REGISTRY\", name: \"web\", version: \"2.0.0+b7\"" "$OVER_OCI"
    same "$(xargs <<<"${output//stored /}")" "1.2.0 1.10.0 2.0.0+b7 1.10.0 2.0.0-rc.1 2.0.0_b7 latest"
    same "$(jq -r 'select(.index == 1 or .index == 3).answer.digest' "$T/answers" | uniq)" "$(digest_of web 1.10.0)"
    cmp "$T/published/web-1.10.0.tgz" "$T/store/archives/$(digest_of web 1.10.0 | cut -d: -f2)"
    same "$(count_calls charts '.path == "/repo/index.yaml"') $(count_calls charts '.path | startswith("/token")')" "1 1"

    ask "$OVER_OCI, digest: $(jq 'select(.index == 3).answer.manifest' "$T/answers")"
    same "$(jq -r .answer.digest "$T/answers")" "$(digest_of web 1.10.0)"

    : >"$T/servers/charts.log"
    ask "$OVER_HTTP, version: \"1.x\"" "$OVER_OCI, version: \"<2\""
    same "$(count_calls charts '.path | test("tgz|blobs")')" 0
}

@test "only a whole answer says that a chart does not exist" {
    ask "$OVER_HTTP, version: \"3.0.0\"" "url: \"$REPOSITORY\", name: \"db\"" "$OVER_OCI, tag: \"3.0.0\"" \
        "$OVER_OCI, version: \"3.x\"" "url: \"$REGISTRY/db\", version: \"*\""
    same "$(cut -d' ' -f1 <<<"$output" | uniq)" absent
    fault charts half-index
    ask "$OVER_HTTP, version: \"2.0.0-rc.1\""
    says "unreachable the index lacks it, but may be cut short"
    for row in 401:denied 403:denied 429:unreachable 503:unreachable; do
        fault charts "${row%:*}"
        ask "$OVER_HTTP" "$OVER_OCI"
        same "$(uniq <<<"$output")" "${row#*:} 127.0.0.1:$CHARTS_PORT answers ${row%:*}"
    done
    fault charts 404
    ask "$OVER_HTTP"
    says unreachable
}

@test "nothing is stored from a server that is down, slow, or sends less than an archive" {
    for kind in down cut half page; do
        fault charts $kind
        ask "$OVER_HTTP" "$OVER_OCI, tag: \"1.0.0\""
        same "$kind $(cut -d' ' -f1 <<<"$output" | uniq)" "$kind unreachable"
    done
    same "$(stored_archives)" 0

    local slow=$OVER_HTTP slow_url=$REPOSITORY
    fault charts hang
    start_charts quick
    settings "allow: [$slow_url, $REPOSITORY]"
    WAIT=2s ask "$slow" "url: \"$REPOSITORY\", name: \"web\""
    says "timed out"
    says "stored 2.0.0+b7"
}

@test "no request leaves the allow list, whoever asks for it" {
    local allowed="$REPOSITORY, $REGISTRY" own=$CHARTS_PORT
    start_charts other
    ask "url: \"$REPOSITORY\", name: \"web\"" "url: \"$REGISTRY/web\"" \
        "url: \"http://127.0.0.1:$own/repository\", name: \"web\"" \
        "url: \"http://127.0.0.1:$own/repo/../other\", name: \"web\"" \
        "url: \"http://127.0.0.1:$own/repo/%2e%2e/other\", name: \"web\"" \
        "url: \"http://127.0.0.1:$own@127.0.0.1:$PORT/repo\", name: \"web\"" \
        "url: \"oci://127.0.0.1:$own/acme\", name: \"../other\", version: \"1.0.0\"" \
        "url: \"file://$T/published\", name: \"web\""
    same "$(cut -d' ' -f1 <<<"$output" | uniq)" not-allowed
    same "$(count_calls charts)" 0

    fault charts redirect "http://127.0.0.1:$PORT"
    ask "$OVER_HTTP" "$OVER_OCI, tag: \"1.0.0\""
    says "not-allowed it leads to http://127.0.0.1:$PORT/repo/, which is not under charts.allow"
    says "not-allowed it leads to http://127.0.0.1:$PORT/acme/, which"
    lacks madeUpSignature
    fault charts realm "http://127.0.0.1:$PORT"
    ask "$OVER_OCI, tag: \"1.0.0\""
    says "not-allowed it leads to http://127.0.0.1:$PORT/,"
    same "$(count_calls other)" 0

    settings "allow: [$allowed, http://127.0.0.1:$PORT]"
    ask "$OVER_OCI, tag: \"1.0.0\""
    says "stored 1.0.0"
    fault charts redirect "http://127.0.0.1:$own"
    ask "$OVER_HTTP"
    says "redirects more than 10 times"
}

@test "a login goes to its own prefix, and follows no redirect off it" {
    local allowed="$REPOSITORY, $REGISTRY" login="username: ci, password_file: \"$T/published/password\""
    local logins="{url: $REPOSITORY, $login}, {url: $REGISTRY, $login}"
    secret_file "$T/published/password" madeUpPassword
    ask "$OVER_HTTP" "$OVER_OCI, tag: \"1.0.0\""
    same "$(cut -d' ' -f1 <<<"$output" | uniq)" denied

    settings "allow: [$allowed], credentials: [$logins]"
    ask "$OVER_HTTP" "$OVER_OCI, tag: \"1.0.0\""
    same "$(cut -d' ' -f1 <<<"$output" | uniq)" stored
    same "$(calls charts '.path | startswith("/acme/blobs")' | jq .authorization)" null

    start_charts other
    settings "allow: [$allowed, http://127.0.0.1:$PORT], credentials: [$logins]"
    fault charts redirect "http://127.0.0.1:$PORT"
    ask "$OVER_HTTP, version: \"1.2.0\"" "$OVER_OCI, tag: \"1.2.0\""
    same "$(calls other | jq .authorization | xargs)" "null null"
    run ! grep -r madeUp "$T/store" "$T/answers"
}

@test "a certificate is verified, and a registry with a bad one is not asked over plain HTTP" {
    need_certificate
    start_charts secure "$CA_FILE"
    local refs=("url: \"$REPOSITORY\", name: \"web\"" "url: \"$REGISTRY/web\", tag: \"1.0.0\"")
    settings "allow: [$REPOSITORY, $REGISTRY]"
    ask "${refs[@]}"
    same "$(grep -c 'unreachable the certificate of .* is not trusted' <<<"$output")" 2
    settings "allow: [$REPOSITORY, $REGISTRY], ca_file: \"$CA_FILE\""
    ask "${refs[@]}"
    same "$(xargs <<<"$output")" "stored 2.0.0+b7 stored 1.0.0"
}

@test "fetchers that run at once, or are killed, leave a store that is whole" {
    jq -n "[{$OVER_HTTP}, {$OVER_OCI, tag: \"1.0.0\"}]" >"$T/request"
    local pids=()
    for delay in 0.02 0.04 0.08 20 20 20; do
        timeout -s KILL $delay custody-fetcher <"$T/request" >"$T/out-$delay-${#pids[@]}" &
        pids+=($!)
    done
    wait "${pids[@]}" || true
    same "$(cat "$T"/out-20-* | jq -r .answer.state | uniq -c | xargs)" "6 stored"
    for file in "$T"/store/archives/*; do
        [[ ${file##*/} == *.* ]] || same "$(sha256sum <"$file" | cut -d' ' -f1)" "${file##*/}"
    done
}
