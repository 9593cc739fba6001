#!/usr/bin/env bats
# Workers on other cores, and what the cache keeps of wide directories, never change a result.

load ../support/helpers
load ../support/rules
load ../support/releases

# One Kustomization with a release and 14 other objects, of which some are wrong or secret.
random_app() {
    local n
    kustomization "app$1" "./many/$1" "targetNamespace: app$1" >"clusters/home/app$1.yaml"
    for n in {1..13}; do
        printf -- '---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%s}, data: {a: b}}\n' "$n"
    done | write "many/$1/settings.yaml"
    case $((RANDOM % 8)) in
    0) echo '{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {ports: [{port: http}]}}' ;;
    1) echo '{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {key: hunter2hunter2}}' ;;
    2) echo '{apiVersion: example.org/v1, kind: Unknown, metadata: {name: s}}' ;;
    3) echo 'not: [yaml' ;;
    *) claim "app$1" data ;;
    esac >"many/$1/other.yaml"
    (($1 % 2 == 0)) || echo 'resources: [settings.yaml, other.yaml]' >"many/$1/kustomization.yaml"
    release "r$1" "values: {replicas: $((RANDOM % 3)), fullnameOverride: r$((RANDOM % 60))}"
    ((RANDOM % 6)) || sed -i 's/replicas: [0-9]/replicas: many/' "apps/r$1.yaml"
}

setup() {
    RANDOM=${CUSTODY_SEED:-7}
    new_server
    configure <<<'policy: {mode: audit}'
    layered_fleet
    notes_chart
    for app in {1..90}; do random_app "$app"; done
    accepted
}

seen() {
    "$@" custody check -C "$SERVER" --all --format json
    "$@" custody tree -C "$SERVER" --format json
    "$@" custody diff -C "$SERVER" main~..main
    for n in 87 89; do "$@" custody why -C "$SERVER" "many/$n/settings.yaml"; done
}

the_long_way() {
    CUSTODY_CACHE=off seen taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" 2>&1
}

@test "a large fleet is the same on one core, on all, and from the cache" {
    (($(nproc) > 1)) || skip "there is one core"
    for _ in {1..6}; do random_app $((RANDOM % 100)); done
    git mv clusters/home/app1.yaml clusters/home/zz.yaml
    kustomization flux-system ./clusters/other | write clusters/other/flux-system/gotk-sync.yaml
    echo 'settings.yaml' >many/70/.sourceignore
    accepted
    output=$(the_long_way || true)
    says '"schema"' '"plaintext-secret"' '"duplicate-owner"' clusters/other 'kustomization.yaml:1 names many/8'
    same "$(CUSTODY_CACHE=off seen env 2>&1)" "$output"
    same "$(seen env 2>&1)" "$output"
    run -1 grep -c hunter2 "$SERVER/custody/cache"
}
