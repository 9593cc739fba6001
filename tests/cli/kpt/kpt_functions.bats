#!/usr/bin/env bats
# kpt functions that are not built in.

load ../support/helpers
load ../support/kpt

setup() {
    new_server
    mutators app 'image: "example.org/fn:v1"'
    config_map default settings | write app/settings.yaml
}

@test "a function that the server does not allow is never passed in silence" {
    accepted
    says "function example.org/fn:v1 of package app was not evaluated"
    config_map default more >>app/settings.yaml
    accepted
    says "was not evaluated"
}

@test "what a push names in exec never runs, even if the server maps that name" {
    program fn <<<"touch $T/ran; cat"
    mutators app "exec: $T/fn" 'exec: example.org/fn'
    accepted
    says "never runs a program or script that a push names"
    [[ ! -e $T/ran ]]
}

@test "steps that depend on a function that did not run are not judged, and the others are" {
    mutators app 'image: example.org/fn, selectors: [{name: settings}]' 'image: set-labels, configMap: {a: b}'
    config_map default other | write app/other.yaml
    refused
    says "would change ConfigMap/default/other"
    lacks "would change ConfigMap/default/settings"
}

@test "a step before a function that did not run is judged once that is seen not to undo it" {
    mutators app 'image: set-namespace, configMap: {namespace: default}' 'image: example.org/fn'
    accepted
    config_map upstream settings | write app/settings.yaml
    refused
    says "would change ConfigMap/upstream/settings"
}

@test "a program's output is compared as objects" {
    program fn <<<"sed 's/key: value/key: rendered/'"
    refused
    says "+ key: rendered"
    sed -i 's/key: value/"key":   "rendered"/' app/settings.yaml
    accepted
    lacks "kpt-unrendered"
}

@test "a function that is not idempotent is a warning, and hides no other difference" {
    program fn <<<"sed 's/key: value/&x/'"
    accepted
    says "not idempotent"
    mutators app 'image: example.org/fn' 'image: set-labels, configMap: {a: b}'
    refused
    printf 'functions: {skip: [example.org/*]}\n' | configure
    accepted
    says "functions.skip"
}

@test "a function that crashes is named, with its stderr but no Secret" {
    { manifest v1 Secret default login && printf '%s\n' 'stringData: {password: hunter22}' 'data: {pin: NDcxMTA=}'; } |
        write app/secret.yaml
    program fn <<<'grep password >&2; echo "pin is 47110" >&2; kill -SEGV $$'
    refused
    says "function example.org/fn:v1 of package app fails: it was ended by signal 11"
    says "stderr: password: ***"
    says "stderr: pin is ***"
}

@test "a function that hangs is ended, with all that it started" {
    program fn '  timeout: 2s' <<EOF2
setsid sleep 300 & echo \$! >>$T/pids
sleep 300 & echo \$! \$\$ >>$T/pids
echo waiting >&2
wait
EOF2
    refused
    says "did not finish within 2s"
    says "stderr: waiting"
    mapfile -t pids < <(tr ' ' '\n' <"$T/pids")
    same "${#pids[@]}" 3
    for pid in "${pids[@]}"; do [[ ! -e /proc/$pid ]]; done
}

@test "a function that floods, prints garbage or reports an error is refused" {
    program fn '  output: 64K' <<<yes
    refused
    says "printed more than 65536 bytes"
    program fn <<<'printf "{{ \033[31m\377"; echo confused >&2'
    refused
    says "what it printed is no ResourceList"
    says "stderr: confused"
    program fn <<<'cat; echo "results: [{message: no owner label}]"; exit 1'
    refused
    says "exited with status 1"
    says "no owner label"
}

@test "a program gets a clean environment, limited memory and no sockets" {
    program fn '  memory: 64M' <<EOF2
{ env; ulimit -d; python3 -c 'import socket; socket.socket()'; } >$T/seen 2>&1
cat
EOF2
    accepted
    run cat "$T/seen"
    lacks GIT_
    lacks HOME=
    says 65536
    says "Operation not permitted"
}

@test "a container runs without a network, and is removed if it hangs" {
    # shellcheck disable=SC2016 # the script expands these
    printf '#!/bin/sh\necho "$@" >>%s/calls\n[ "$1" = rm ] || sleep 300\n' "$T" >"$T/engine"
    chmod +x "$T/engine"
    echo "functions: {engine: $T/engine, images: [example.org/*], timeout: 2s}" | configure
    refused
    run cat "$T/calls"
    says "--pull=never --network=none"
    says "example.org/fn:v1 rm --force custody-"
}

@test "a program that the server lacks is the server's gap, not the pusher's fault" {
    echo "functions: {programs: [{image: example.org/fn, command: $T/absent}]}" | configure
    accepted
    says "was not evaluated: the server cannot start"
}
