#!/usr/bin/env bats
# From sources to the files that are built.

load ../support/helpers
load ../support/flux

setup() {
    new_server
    config_map default one | write app/one.yaml
}

# from_git URL [SPEC_LINE...]: app reads the GitRepository named other.
from_git() {
    app 'sourceRef: {kind: GitRepository, name: other}'
    git_source other "$@" >clusters/home/source.yaml
}

# generated: app reads the artifact named made. Standard input ends the generator's spec.
generated() {
    app 'sourceRef: {kind: ExternalArtifact, name: made}'
    {
        manifest source.extensions.fluxcd.io/v1beta1 ArtifactGenerator flux-system generator
        printf 'spec:\n  sources: [{alias: repo, kind: GitRepository, name: flux-system}]\n'
        sed 's/^/  /'
    } >clusters/home/generator.yaml
}

@test "symlinks and default ignores are not in the artifact, until a rule turns the defaults off" {
    app
    config_map default linked | write elsewhere/linked.yaml
    ln -s ../elsewhere/linked.yaml app/linked.yaml
    echo 'creation_rules: []' >app/.sops.yaml
    same "$(owned_by app)" one
    echo '*.md' >.sourceignore
    run -1 custody tree
    says "app/.sops.yaml"
}

@test "an ignored path is missing, but a path whose files are all ignored is empty" {
    app
    echo '/app/' >.sourceignore
    run -1 custody tree
    says "it is in git, but it is ignored"
    echo '/app/*.yaml' >.sourceignore
    run -0 custody tree
    says "./app, 0 objects"
}

@test "a listed file that is ignored fails the build, which says that it is in git" {
    app
    resources app one.yaml
    echo one.yaml >.sourceignore
    run -1 custody tree
    says "app/one.yaml is in git, but it is ignored"
}

@test "spec.ignore and sparseCheckout narrow a source of this repository, however its URL is spelt" {
    config_map default two >app/two.yaml
    from_git https://git.example.org/acme/fleet.git 'ref: {branch: main}' 'ignore: one.yaml'
    same "$(owned_by app)" two
    from_git "$FLEET_URL" 'ref: {branch: main}' 'sparseCheckout: [./clusters]'
    run -1 custody tree
}

@test "a source is this repository by a mirror's other name" {
    from_git https://public.example.org/fleet 'ref: {branch: main}'
    run -0 custody tree
    says "it is another repository"
    echo 'mirrors: [{name: m, url: "file:///nowhere", known_as: ["https://public.example.org/fleet"]}]' >"$CUSTODY_CONFIG"
    same "$(owned_by app)" one
}

@test "a source gets the tree of the branch, tag, range, name or commit that it selects" {
    commit
    git tag v1.0.0
    git branch old
    first=$(git rev-parse HEAD)
    config_map default two >app/one.yaml
    commit
    git tag -a -m release v1.1.0
    config_map default three >app/one.yaml
    for choice in 'branch: old=one' 'tag: v1.0.0=one' 'semver: 1.x=two' 'name: refs/tags/v1.1.0=two' \
        "commit: '$first', branch: main=one" 'branch: main=three' 'branch: absent=' "commit: 'HEAD~1'="; do
        from_git "$FLEET_URL" "ref: {${choice%=*}}"
        same "$(owned_by app)" "${choice#*=}"
    done
}

@test "a tag that a range comes to select is judged, and the branch before it is not" {
    from_git "$FLEET_URL" 'ref: {semver: 1.x}'
    claim default data >app/data.yaml
    commit
    git tag v1.0.0
    accepted --tags
    rm app/data.yaml
    accepted
    git tag v2.0.0
    git push -q origin v2.0.0
    git tag v1.1.0
    run -1 git push -q origin v1.1.0
    says "PersistentVolumeClaim/default/data"
}

@test "another repository on the server is read, and can be included" {
    git init -q -b main "$T/tenant"
    config_map default tenant | write "$T/tenant/app/tenant.yaml"
    (cd "$T/tenant" && commit)
    from_git https://example.org/tenant 'ref: {branch: main}'
    git_source both "$FLEET_URL" 'ref: {branch: main}' 'include: [{repository: {name: other}, fromPath: app, toPath: app/more}]' >>clusters/home/source.yaml
    kustomization both ./app 'sourceRef: {kind: GitRepository, name: both}' >>clusters/home/source.yaml
    run -0 custody tree
    says "1 only partly visible to custody, 1 not visible to custody"
    echo "sources: [{url: 'https://example.org/tenant', path: '$T/tenant'}]" >"$CUSTODY_CONFIG"
    same "$(owned_by app)" tenant
    same "$(owned_by both)" "one tenant"
}

@test "a build that needs an included repository which is not here does not fail" {
    from_git "$FLEET_URL" 'ref: {branch: main}' 'include: [{repository: {name: absent}}]'
    resources app one.yaml ../absent/base
    run -0 custody tree
    says "1 only partly visible to custody"
    echo 'patches: [{path: ../absent/patch.yaml}]' >>app/kustomization.yaml
    run -0 custody tree
}

@test "a source that includes itself fails" {
    from_git "$FLEET_URL" 'ref: {branch: main}' 'include: [{repository: {name: other}}]'
    run -1 custody tree
    says "is made from itself"
}

@test "an OCI artifact is foreign until it is mapped to a directory" {
    app 'sourceRef: {kind: OCIRepository, name: image}'
    { manifest source.toolkit.fluxcd.io/v1 OCIRepository flux-system image && echo 'spec: {url: "oci://example.org/app"}'; } >clusters/home/source.yaml
    config_map default packed | write packed/app/one.yaml
    prints_nothing owned_by app
    echo 'artifacts: [{url: "oci://example.org/app", path: packed}]' >.custody.yaml
    same "$(owned_by app)" packed
}

@test "an ArtifactGenerator copies, excludes and merges in order" {
    config_map default left-out | write base/deep/test.yaml
    config_map default base >base/deep/base.yaml
    echo 'metadata: {name: merged}' >override.yaml
    generated <<'EOF'
artifacts:
- name: made
  copy:
  - {from: "@repo/app/", to: "@artifact/"}
  - {from: "@repo/base/**", to: "@artifact/app/", exclude: ["test.*"]}
  - {from: "@repo/override.yaml", to: "@artifact/app/one.yaml", strategy: Merge}
EOF
    same "$(owned_by app)" "base merged"
    rm -r base
    run -1 custody tree
    says "finds nothing to copy for base/**"
}

@test "an ArtifactGenerator extracts archives in any tar format, and refuses a bad one" {
    mkdir -p packs/deep
    for format in gnu pax ustar; do
        config_map default "$format" | write "$T/$format/$(printf '%090d' 0)/with-a-long-name-$format.yaml"
        tar -C "$T/$format" --format "$format" -czf "packs/deep/$format.tgz" .
    done
    generated <<<'artifacts: [{name: made, copy: [{from: "@repo/**/*.tgz", to: "@artifact/app", strategy: Extract}]}]'
    same "$(owned_by app)" "gnu pax ustar"
    tar -C "$T/gnu" -P --transform 's|^|../|' -czf packs/out.tgz .
    run -1 custody tree
    says "packs/out.tgz: the archive holds the path ../"
    head -c 60 packs/deep/gnu.tgz >packs/out.tgz
    run -1 custody tree
    says "is not gzipped, or is damaged"
}

@test "a pathPattern makes an artifact for each directory" {
    config_map default patterned | write teams/Made/one.yaml
    generated <<'EOF'
pathPattern: "@repo/teams/{team}"
artifacts: [{name: "{team}", copy: [{from: "@repo/teams/{team}/**", to: "@artifact/app/"}]}]
EOF
    same "$(owned_by app)" patterned
}

@test "kubeConfig sends objects to another cluster" {
    app 'kubeConfig: {secretRef: {name: edge}}'
    run -0 custody tree --format tsv
    says $'clusters/home+flux-system/edge\tflux-system/app'
}
