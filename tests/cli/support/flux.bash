# What the tests of rendering share.
# shellcheck disable=SC2154 # bats sets $output and $status

# app [SPEC_LINE...]: the cluster clusters/home, with the one Kustomization app at ./app.
app() {
    bootstrap clusters/home
    kustomization app ./app "$@" | write clusters/home/app.yaml
}

# git_source NAME URL [SPEC_LINE...]
git_source() {
    manifest source.toolkit.fluxcd.io/v1 GitRepository flux-system "$1"
    printf 'spec:\n  interval: 1m\n  url: %s\n' "$2"
    shift 2
    (($# == 0)) || printf '  %s\n' "$@"
}

# resources DIR [ENTRY...]: writes its kustomization file.
resources() {
    local IFS=,
    echo "resources: [${*:2}]" | write "$1/kustomization.yaml"
}

# The names of the objects that an owner of flux-system renders, on one line.
owned_by() {
    custody tree --format tsv 2>/dev/null | awk -F '\t' -v owner="flux-system/$1" '$2 == owner { print $6 }' | xargs
}

# The names of the clusters, on one line.
clusters() {
    custody tree --compact "$@" | sed -n 's/^cluster //p' | xargs
}
