#!/usr/bin/env bats
# Finding a repository's clusters.

load ../support/helpers
load ../support/flux

setup() {
    new_server
    claim default data | write app/data.yaml
}

# instance SYNC_FIELDS [MORE_SPEC]: prints the spec of a FluxInstance, as one flow map.
instance() {
    local kind='kind: GitRepository, '
    [[ $1 != *kind:* ]] || kind=
    echo "{sync: {$kind$1}, distribution: {version: 2.8.x, registry: example.org/flux}${2:+, $2}}"
}

@test "each gotk-sync.yaml is a root, filled in or not" {
    app
    echo '# bootstrap writes this' | write clusters/new/flux-system/gotk-sync.yaml
    same "$(clusters)" "clusters/home clusters/new"
    run -0 custody tree
    says "flux bootstrap's gotk-sync.yaml (clusters/home/flux-system/gotk-sync.yaml:"
}

@test "overlays that patch a shared gotk-sync.yaml are a root each" {
    bootstrap base nowhere
    for name in east west; do
        resources "clusters/$name" ../../base/flux-system
        echo "patches: [{target: {kind: Kustomization}, patch: '- {op: add, path: /spec/path, value: clusters/$name}'}]" >>"clusters/$name/kustomization.yaml"
    done
    same "$(clusters)" "clusters/east clusters/west"
}

@test "a FluxInstance is a root, and its patches apply" {
    { manifest fluxcd.controlplane.io/v1 FluxInstance flux-system flux && echo "spec: $(instance "url: '$FLEET_URL', ref: refs/heads/main, path: app, name: fleet" \
        "kustomize: {patches: [{target: {kind: Kustomization}, patch: '- {op: add, path: /spec/namePrefix, value: x-}'}]}")"; } >app/instance.yaml
    same "$(owned_by fleet)" "x-data x-flux"
    same "$(custody tree --format json | jq -r '.clusters[].flux')" 2.8
}

@test "an instance in Helm values is a root, even of an OCI artifact" {
    config_map default one | write deploy/clusters/home/one.yaml
    echo "instance: $(instance "kind: OCIRepository, url: 'oci://example.org/fleet', ref: latest, path: clusters/home")" | write deploy/setup/values.yaml
    same "$(clusters)" deploy//clusters/home
    same "$(owned_by flux-system)" one
}

@test "a FluxInstance may lie in an ignored path, but its root may not" {
    printf '/*\n!/app/\n' >.sourceignore
    echo "instance: $(instance "url: '$FLEET_URL', path: app")" | write setup/values.yaml
    echo "instance: $(instance "url: '$FLEET_URL', path: setup")" >setup/old.yaml
    run -0 custody tree
    says "root app: a FluxInstance in Helm values"
    says "1 cluster"
}

@test "an empty gotk-sync.yaml does not make a tenant's source the root's" {
    echo | write clusters/home/flux-system/gotk-sync.yaml
    kustomization app ./app 'sourceRef: {kind: GitRepository, name: tenant}' >clusters/home/app.yaml
    run -0 custody tree
    says "./app, not visible to custody"
}

@test "a root may apply itself under any name, also beside a bootstrapped one" {
    app
    { git_source mine "$FLEET_URL" && kustomization top ./site 'sourceRef: {kind: GitRepository, name: mine}'; } | write site/config/top.yaml
    same "$(clusters)" "clusters/home site"
    same "$(owned_by top)" "top mine"
}

@test "only with no other root are unreached Kustomizations one, and never ignored ones" {
    kustomization app ./app 'sourceRef: {kind: GitRepository, name: mine}' | write clusters/east/app.yaml
    kustomization inner ./app/inner 'sourceRef: {kind: GitRepository, name: mine}' | write app/inner/inner.yaml
    kustomization old ./app | write archive/old.yaml
    echo /archive/ >.sourceignore
    same "$(clusters)" clusters/east
    same "$(owned_by app)" "data inner"
    bootstrap clusters/home
    same "$(clusters)" clusters/home
}

@test "the server names a cluster before the repository does, and --root replaces both" {
    app
    echo 'clusters: [{name: theirs, path: clusters/home}, {path: app}]' >.custody.yaml
    same "$(clusters)" "app theirs"
    echo 'clusters: [{name: ours, path: ./clusters/home/}]' >"$CUSTODY_CONFIG"
    same "$(clusters)" "app ours"
    same "$(clusters --root app)" app
}

@test "renaming a cluster in .custody.yaml hides no deletion" {
    app
    config_map default one >app/one.yaml
    accepted
    echo 'clusters: [{name: fresh, path: clusters/home}]' >.custody.yaml
    rm app/data.yaml
    refused
    says "PersistentVolumeClaim/default/data"
}

@test "dropping a cluster from .custody.yaml hides no deletion" {
    bootstrap clusters/home
    config_map default one >app/one.yaml
    echo 'clusters: [{path: app}]' >.custody.yaml
    accepted
    rm .custody.yaml app/data.yaml
    refused
    says "PersistentVolumeClaim/default/data"
}

@test "narrowing a root's path is judged by what it prunes" {
    app
    accepted
    bootstrap clusters/home clusters/home/flux-system
    refused
    says "stateful-delete"
}

@test "pointing a root at another cluster's path is judged by what it prunes" {
    app
    bootstrap clusters/work
    accepted
    cp clusters/{work,home}/flux-system/gotk-sync.yaml
    refused
    says "PersistentVolumeClaim/default/data"
}

@test "a cluster that is put first in .custody.yaml is not taken for the one that was" {
    echo 'clusters: [{path: app}]' >.custody.yaml
    accepted
    config_map default one | write other/one.yaml
    echo 'clusters: [{path: other}, {path: app}]' >.custody.yaml
    accepted
}

@test "a root whose path is mistyped fails, but one that is moved aside retires" {
    app
    accepted
    bootstrap clusters/home clusters/hmoe
    refused
    says "the path ./clusters/hmoe is not a directory"
    bootstrap clusters/home
    mv clusters archive
    accepted
}

@test "a repository without Flux is validated, but not its other YAML" {
    config_map default one | write base/one.yaml
    resources base one.yaml
    resources east ../base
    resources west ../base
    echo 'helmCharts: [{name: web}]' | write inflated/kustomization.yaml
    echo 'jobs: [' | write ci/pipeline.yaml
    echo 'name: chart' | write chart/Chart.yaml
    printf 'apiVersion: v1\nkind: {{ .Values.kind }}: [\n' | write chart/templates/one.yaml
    accepted
    lacks warning
    same "$(clusters)" "app east inflated west"
    resources west ../absent
    refused
    git checkout -q HEAD~ west
    echo 'spec: [' >>app/data.yaml
    refused
    says "error[yaml]"
}

@test "a file past the size limit is no fault while nothing reads it" {
    app
    echo 'limits: {file_size: 4000}' | configure
    seq 2000 | write data/large.yaml
    accepted
}

@test "a base is no root of its own when the file that includes it opens with a comment" {
    config_map default one | write base/one.yaml
    printf 'resources: [one.yaml]\n' | write base/kustomization.yaml
    printf '# licence\n---\nresources: [../base]\nnamePrefix: p-\n' | write top/kustomization.yaml
    run -0 --separate-stderr custody tree --format tsv
    says p-one
    lacks base
}

@test "removing a FluxInstance that applies itself warns that Flux goes with it" {
    { manifest fluxcd.controlplane.io/v1 FluxInstance flux-system flux && echo "spec: $(instance "url: '$FLEET_URL', ref: refs/heads/main, path: app")"; } >app/instance.yaml
    accepted
    rm app/instance.yaml
    accepted
    says "warning[orphan] FluxInstance/flux-system/flux would be deleted, which uninstalls Flux"
}
