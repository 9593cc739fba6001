# A `custody web` on a free port of loopback, and requests to it. Call stop_web in teardown.
# shellcheck disable=SC2034,SC2154 # variables are shared with bats and with the tests

# start_web [ARGUMENT...]: sets WEB to its address.
start_web() {
    stop_web
    : >"$T/web.log"
    "${WEB_PREFIX[@]}" custody web --listen 127.0.0.1:0 "$@" 2>"$T/web.log" 3>&- &
    WEB_PID=$!
    eventually grep -q "serving" "$T/web.log"
    WEB=$(grep -o 'http://127.0.0.1:[0-9]*' "$T/web.log")
}

stop_web() {
    [[ -n ${WEB_PID-} ]] || return 0
    kill "$WEB_PID"
    wait "$WEB_PID"
    WEB_PID=
    ! grep -E 'signal|Sanitizer|runtime error' "$T/web.log"
}

# get STATUS PATH [CURL_OPTION...]: leaves the body in $html, and its text without tags in $output.
get() {
    local got
    got=$(curl -sS -g --path-as-is -o "$T/body" -D "$T/headers" -w '%{http_code}' "${@:3}" "$WEB$2")
    html=$(<"$T/body") status=0
    output=$(tr '\n' ' ' <<<"$html" | sed "s/<[^>]*>/ /g; s/&#39;/'/g")
    [[ $got == "$1" ]] || flunk "status $got for $2, wanted $1" || return
    # What a template prints for a key that its view lacks.
    [[ $html != *"<no value>"* && $html != *"map["* ]] || flunk "a template of $2 misreads its view"
}

# same_as_command PATH ARGUMENT...: the page's JSON or CSV is what that command prints.
same_as_command() {
    get 200 "$1"
    same "$html" "$(custody -C "$SERVER" "${@:2}" 2>/dev/null)"
}

# link TEXT: prints the address of the link with that text.
link() {
    grep -oP "href=\"\K[^\"]*(?=\"[^>]*>$1)" <<<"$html" | head -n 1 | sed 's/&amp;/\&/g'
}
