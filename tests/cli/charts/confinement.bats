#!/usr/bin/env bats
# The hook is confined, and what it needs from outside still reaches it.
# shellcheck disable=SC2154 # variables come from the helpers

load ../support/helpers
load ../support/servers
load ../support/flux
load ../support/kpt
load ../support/charts

setup() {
    new_server
}

teardown() {
    stop_servers
}

# needs WORDS: of what doctor says about confinement.
needs() {
    [[ $(custody doctor -C "$SERVER") == *"$1"* ]] || skip "the kernel does not offer it"
}

@test "a function is started by a process that is free, for a hook that is not" {
    needs "cannot open a socket"
    mutators app 'image: "example.org/fn:v1"'
    config_map default settings | write app/settings.yaml
    program fn <<EOF
hook=\$(sed -n 's/^PPid:\t//p' /proc/\$PPID/status)
sed -n 's/^Seccomp_filters:\t//p' /proc/\$PPID/status /proc/\$hook/status >$T/filters
cat
EOF
    accepted
    own=$(sed -n 's/^Seccomp_filters:\t//p' /proc/self/status)
    same "$(xargs <"$T/filters")" "$own $((own + 1))"
}

@test "the hook writes nothing outside its state, but follows a ledger that is a link" {
    needs "writes only to"
    layered_fleet
    accepted
    mkdir "$T/disk" "$T/elsewhere"
    mv "$SERVER"/custody/ledger.db* "$T/disk"
    ln -s "$T/disk/ledger.db" "$SERVER/custody/"
    cp "$SERVER/custody/cache" "$T/before"
    for confinement in on off; do
        cp "$T/before" "$T/elsewhere/$confinement"
        ln -sf "$T/elsewhere/$confinement" "$SERVER/custody/cache"
        config_map default $confinement | write apps/more.yaml
        CUSTODY_CONFINEMENT=$confinement accepted
    done
    cmp "$T/before" "$T/elsewhere/on"
    run -1 cmp "$T/before" "$T/elsewhere/off"
    same "$(custody pushes -C "$SERVER" | grep -c landed)" 3
}

@test "a tenant's push fetches by its fleet's list, into a store that both share" {
    local fleet=$SERVER url=https://git.example.org/acme/shop
    start_charts
    publish web 1.0.0
    publish web 2.0.0 renamed
    git init -q --bare -b main "$T/shop.git"
    custody install -C "$T/shop.git"
    echo "charts: {store: '$T/store'}" >"$CUSTODY_CONFIG"
    configure <<<"{sources: [{url: '$url', path: '$T/shop.git'}], charts: {allow: [$REPOSITORY]}}"
    layered_fleet
    { git_source shop $url 'ref: {branch: main}' && kustomization shop ./ 'sourceRef: {kind: GitRepository, name: shop}'; } \
        >clusters/home/shop.yaml
    accepted

    SERVER=$T/shop.git
    configure <<<"read_by: ['$fleet']"
    git init -q -b main "$T/shop"
    cd "$T/shop"
    git remote add origin "$SERVER"
    web_release 1.0.0 >web.yaml
    accepted
    web_release 2.0.0 >web.yaml
    refused
    says "error[stateful-delete]"
    same "$(find "$T/store/archives" -type f | wc -l)" 2
    same "$(custody charts -C "$fleet" --format json | jq -r '.[].state')" stored
}
