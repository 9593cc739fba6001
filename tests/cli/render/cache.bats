#!/usr/bin/env bats
# The cache of renders never changes a verdict, whatever has become of it.
# shellcheck disable=SC2016 # ${VARIABLES} are Flux's

load ../support/helpers

setup() {
    new_server
    configure <<<'policy: {mode: audit}'
    CACHE=$SERVER/custody/cache
    layered_fleet
    kustomization overlay ./overlay 'postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}' >clusters/home/overlay.yaml
    config_map flux-system vars >clusters/home/vars.yaml
    claim default 'data-${key}' | write base/claim.yaml
    echo 'resources: [claim.yaml]' >base/kustomization.yaml
    echo 'resources: [../base]' | write overlay/kustomization.yaml
    accepted
}

seen() {
    custody check -C "$SERVER" --format json
    custody tree -C "$SERVER" --format json
    custody diff -C "$SERVER" main~..main
}

same_as_cold() {
    same "$(seen 2>&1)" "$(CUSTODY_CACHE=off seen 2>&1)"
}

random_edit() {
    local dirs=(core infra apps core/deep apps/deep/er base) dir other n=$((RANDOM % 3))
    dir=${dirs[RANDOM % 6]} other=${dirs[RANDOM % 6]}
    mkdir -p "$dir" "$other"
    case $((RANDOM % 12)) in
    0 | 1) claim default "$n" >"$dir/$n.yaml" ;;
    2) { echo && config_map default "c$n"; } >"$dir/$n.yaml" ;;
    3) rm -f "$dir/$n.yaml" "$dir/kustomization.yaml" ;;
    4) [[ $dir == "$other" || ! -e $dir/$n.yaml ]] || mv "$dir/$n.yaml" "$other/" ;;
    5) echo "$n.yaml" >"$dir/.sourceignore" ;;
    6) echo "$dir/" >.sourceignore ;;
    7) echo "resources: [../$other/$n.yaml]" >"$dir/kustomization.yaml" ;;
    8) sed -i "s/key: .*}/key: v$n}/" clusters/home/vars.yaml ;;
    9) sed -i "s/storage: .*/storage: $((n + 1))Gi/" base/claim.yaml ;;
    10) kustomization extra "./$dir" >clusters/home/extra.yaml ;;
    11) git checkout -q "HEAD~$((n > 0))" -- . && find . -name .sourceignore -delete ;;
    esac
}

@test "after each of many random edits, the cached result is the cold one" {
    RANDOM=${CUSTODY_SEED:-7}
    accepted
    for _ in $(seq "${CUSTODY_EDITS:-20}"); do
        random_edit
        random_edit
        accepted
        same_as_cold
    done
}

@test "an edit alone is seen, inside an owner's path and outside it" {
    for edit in 's/key: .*}/key: other}/ apps/settings.yaml' 's/storage: .*/storage: 9Gi/ base/claim.yaml'; do
        sed -i "${edit% *}" "${edit##* }"
        accepted
        same_as_cold
    done
}

@test "an untouched owner's files are not read again" {
    blob=$(git rev-parse HEAD:apps/settings.yaml)
    rm "$SERVER/objects/${blob:0:2}/${blob:2}"
    run -0 custody tree -C "$SERVER"
    says ConfigMap/default/apps
    CUSTODY_CACHE=off run -2 custody tree -C "$SERVER"
}

@test "a cache that is damaged, cut short, foreign, empty or unwritable costs only time" {
    sed -i 's/1Gi/500Mi/' base/claim.yaml
    accepted
    cold=$(CUSTODY_CACHE=off seen 2>&1)
    [[ $cold == *'"immutable"'* ]]
    cp "$CACHE" "$T/sound"
    size=$(stat -c %s "$CACHE")
    for at in 3 41 $((size / 5)) $((size / 2)) $((size - 300)) $((size - 30)); do
        cp "$T/sound" "$CACHE"
        printf '\xff\x7f' | dd of="$CACHE" bs=1 seek="$at" conv=notrunc status=none
        same "$(seen 2>&1)" "$cold"
    done
    for length in 0 $((size / 2)); do
        head -c "$length" "$T/sound" >"$CACHE"
        same "$(seen 2>&1)" "$cold"
    done
    rm "$CACHE"
    mkdir "$CACHE"
    rm base/kustomization.yaml
    accepted
    says "error[build]"
}

@test "files that the cache has seen still count towards the limit" {
    configure <<<'limits: {files: 100}'
    mkdir one two
    touch one/a{1..50}
    accepted
    touch two/b{1..50}
    refused
    says limits.files
}

@test "a tree with no file below it is no directory, as no checkout writes it" {
    git rm -qr apps
    accepted
    tree=$(printf '040000 tree %s\tinner\n' "$(git mktree </dev/null)" | git mktree)
    tree=$({ git ls-tree HEAD && printf '040000 tree %s\tapps\n' "$tree"; } | git mktree)
    git push -q origin "$(git commit-tree -p HEAD -m hollow "$tree"):main"
    same_as_cold
    run custody tree -C "$SERVER"
    says "./apps is not a directory"
}

@test "pushes at once share the cache" {
    for n in 1 2 3 4 5 6; do
        config_map default "c$n" >"core/$n.yaml"
        commit
        git branch "b$n"
    done
    pushers=()
    for n in 1 2 3 4 5 6; do
        git push -q origin "b$n" &
        pushers+=($!)
    done
    for pusher in "${pushers[@]}"; do
        wait "$pusher"
    done
    accepted
    same_as_cold
}

@test "no Secret's value enters the cache, and its size is bounded" {
    { manifest v1 Secret flux-system vars && echo 'stringData: {key: hunter2}'; } >clusters/home/vars.yaml
    sed -i 's/kind: ConfigMap/kind: Secret/' clusters/home/overlay.yaml
    accepted
    run -1 grep -q hunter2 "$CACHE"
    same_as_cold
    for n in $(seq 8); do
        { manifest v1 ConfigMap default big && printf 'data: {key: "%s%03000000d"}\n' "$n" 0; } >core/big.yaml
        push 2>/dev/null
    done
    (($(stat -c %s "$CACHE") < 21000000))
}
