# What the real-push tests share. CUSTODY_BIN names the directory of the programs under test.
# shellcheck disable=SC2034,SC2154 # variables are shared with bats and with the tests

bats_require_minimum_version 1.5.0

PROJECT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
export PATH="${CUSTODY_BIN:-$PROJECT/build/bin}:$PATH"

# The URL by which the fleets below read their repository.
FLEET_URL=ssh://git@git.example.org/acme/fleet

# Shuts out the machine's own git and custody config, and any proxy.
isolate() {
    T=$BATS_TEST_TMPDIR
    export HOME=$T/home CUSTODY_CONFIG=$T/server.yaml GIT_CONFIG_NOSYSTEM=1 NO_COLOR=1
    export GIT_AUTHOR_NAME=Ada GIT_AUTHOR_EMAIL=ada@example.org
    export GIT_COMMITTER_NAME=Ada GIT_COMMITTER_EMAIL=ada@example.org
    unset http_proxy https_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY all_proxy XDG_CONFIG_HOME
    mkdir -p "$HOME"
    # Git would start another process after each commit and push, only to find nothing to do.
    printf '[maintenance]\nauto = false\n[receive]\nautogc = false\n' >"$HOME/.gitconfig"
}

# An empty work tree, as the current directory.
new_work_tree() {
    isolate
    git init -q -b main "$T/work"
    cd "$T/work" || return
}

# The same, with the guarded bare repository $SERVER as its origin.
new_server() {
    new_work_tree
    SERVER=$T/fleet.git
    git init -q --bare -b main "$SERVER"
    git remote add origin "$SERVER"
    custody install -C "$SERVER" >/dev/null 2>&1
}

# Replaces the server's config with standard input.
configure() {
    cat >"$SERVER/custody/config.yaml"
}

# write FILE: from standard input, making its directory.
write() {
    mkdir -p "$(dirname "$1")"
    cat >"$1"
}

commit() {
    git add -A
    git commit -q --allow-empty -m "${1:-change}"
}

# push [GIT_PUSH_OPTION...]: commits everything and pushes the current branch.
push() {
    commit
    git push -q "$@" origin HEAD
}

# Each pushes, and asserts the result. The hook's words are left in $output.
accepted() {
    run push "$@"
    ((status == 0)) || flunk "the push was refused"
}

refused() {
    local before
    before=$(git -C "$SERVER" for-each-ref)
    run push "$@"
    ((status != 0)) || flunk "the push was accepted"
    [[ $(git -C "$SERVER" for-each-ref) == "$before" ]] || flunk "a ref moved"
    # A hook that crashes refuses too, but in silence.
    [[ $output == *remote:* ]] || flunk "the hook gave no reason"
    lacks "could not run"
}

flunk() {
    printf '%s\n--- output:\n%s\n' "$1" "${output-}" >&2
    return 1
}

# Assertions on $output, which ignore how it is wrapped.
unwrapped() {
    tr -s ' \n' ' ' <<<"${output//remote:/}"
}

# Fails if a signal ended the command of the last `run`, whatever it had printed by then.
did_not_crash() {
    ((${status:-0} <= 128 || status == 255)) || flunk "the command died of signal $((status - 128))"
}

says() {
    did_not_crash || return
    local wanted
    for wanted; do
        [[ $(unwrapped) == *"$wanted"* ]] || flunk "missing: $wanted" || return
    done
}

lacks() {
    did_not_crash || return
    local unwanted
    for unwanted; do
        [[ $(unwrapped) != *"$unwanted"* ]] || flunk "unexpected: $unwanted" || return
    done
}

same() {
    [[ $1 == "$2" ]] || flunk "got '$1', wanted '$2'"
}

# prints_nothing COMMAND...: it succeeds, in every part of a pipeline, with no standard output. A
# comparison of its output with "" would pass on a crash.
prints_nothing() {
    local printed
    printed=$(set -o pipefail && "$@") || flunk "status $? from: $*" || return
    same "$printed" ""
}

# eventually COMMAND...: waits up to 30 seconds for it to succeed.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || flunk "never happened: $*" || return
        sleep 0.05
    done
}

# kustomization NAME PATH [SPEC_LINE...]: prints a Flux Kustomization, pruning unless a line says otherwise.
kustomization() {
    printf -- '---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n'
    printf 'metadata:\n  name: %s\n  namespace: flux-system\nspec:\n  interval: 10m\n  path: %s\n' "$1" "$2"
    shift 2
    [[ $* == *sourceRef:* ]] || echo '  sourceRef: {kind: GitRepository, name: flux-system}'
    [[ $* == *prune:* ]] || echo '  prune: true'
    (($# == 0)) || printf '  %s\n' "$@"
}

# bootstrap DIR [ROOT_PATH]: what `flux bootstrap` leaves in DIR, without the controllers.
bootstrap() {
    write "$1/flux-system/gotk-sync.yaml" <<EOF
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: flux-system
  namespace: flux-system
spec:
  interval: 1m
  ref:
    branch: main
  url: $FLEET_URL
$(kustomization flux-system "./${2:-$1}")
EOF
    printf 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n- gotk-sync.yaml\n' \
        >"$1/flux-system/kustomization.yaml"
}

# manifest API_VERSION KIND NAMESPACE NAME [ANNOTATION]: prints an object's head.
manifest() {
    printf -- '---\napiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n' "$1" "$2" "$4"
    [[ -z $3 ]] || echo "  namespace: $3"
    [[ -z ${5-} ]] || printf '  annotations:\n    %s\n' "$5"
}

PIN='kustomize.toolkit.fluxcd.io/prune: disabled'

# Each takes NAMESPACE NAME [ANNOTATION] and prints a valid object.
config_map() {
    manifest v1 ConfigMap "$@"
    echo 'data: {key: value}'
}

claim() {
    manifest v1 PersistentVolumeClaim "$@"
    printf 'spec:\n  accessModes: [ReadWriteOnce]\n  resources:\n    requests:\n      storage: 1Gi\n'
}

helm_release() {
    manifest helm.toolkit.fluxcd.io/v2 HelmRelease "$@"
    printf 'spec:\n  interval: 1h\n  chart:\n    spec:\n      chart: %s\n' "$2"
    echo '      sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}'
}

# The cluster clusters/home: core, infra (waits for core) and apps (waits for infra), one ConfigMap each.
layered_fleet() {
    bootstrap clusters/home
    {
        kustomization core ./core
        kustomization infra ./infra 'dependsOn: [{name: core}]'
        kustomization apps ./apps 'dependsOn: [{name: infra}]'
        manifest source.toolkit.fluxcd.io/v1 HelmRepository flux-system charts
        echo 'spec: {interval: 1h, url: "https://charts.example.org"}'
    } | write clusters/home/layers.yaml
    for layer in core infra apps; do
        config_map default "$layer" | write "$layer/settings.yaml"
    done
}
