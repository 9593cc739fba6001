#!/usr/bin/env bats
# What the spec of a source, or an owner's force and ignore, does to a push that looks safe in the files.

load ../support/helpers
load ../support/rules
load ../support/flux

setup() {
    new_server
    configure <<<'policy: {settle: 0}'
    config_map default filler | write app/filler.yaml
    claim db data | write app/one/data.yaml
}

# own_source [SPEC_LINE...]: app reads a second GitRepository for this repository.
own_source() {
    app 'sourceRef: {kind: GitRepository, name: other}'
    git_source other "$FLEET_URL" "$@" >clusters/home/source.yaml
}

# root_ignores RULES
root_ignores() {
    app
    sed -i "s#^  url: .*#&\n  ignore: \"$1\"#" clusters/home/flux-system/gotk-sync.yaml
}

# generated DIRECTORIES [ANNOTATION]: app reads an artifact with those directories of app/.
generated() {
    app 'sourceRef: {kind: ExternalArtifact, name: made}'
    {
        git_source other "$FLEET_URL" 'ref: {branch: main}'
        manifest source.extensions.fluxcd.io/v1beta1 ArtifactGenerator flux-system generator "${2-}"
        printf 'spec:\n  sources: [{alias: repo, kind: GitRepository, name: other}]\n'
        printf '  artifacts:\n  - name: made\n    copy:\n'
        for dir in $1; do
            echo "    - {from: '@repo/app/$dir/**', to: '@artifact/app/$dir/'}"
        done
    } >clusters/home/generator.yaml
}

move_claim() {
    config_map default stays | write app/one/stays.yaml
    mkdir -p app/two
    git mv app/one/data.yaml app/two/
}

@test "the root's old ignore rule meets the move that narrows it, unless it is narrowed first" {
    root_ignores /app/two
    accepted
    move_claim
    root_ignores /docs
    refused
    says "error[stateful-delete] PersistentVolumeClaim/db/data may be deleted and made anew"
    says "GitRepository/flux-system/flux-system can fetch the new files before it gets its new spec"
    take_back
    root_ignores /docs
    accepted
    move_claim
    accepted
    silent
}

@test "so does an old sparseCheckout, and a generator's old list of copies" {
    own_source 'ref: {branch: main}' 'sparseCheckout: [app/one]'
    accepted
    move_claim
    own_source 'ref: {branch: main}' 'sparseCheckout: [app]'
    refused
    says "GitRepository/flux-system/other can fetch the new files before"
    take_back
    rm clusters/home/source.yaml
    generated one
    accepted
    move_claim
    generated 'one two'
    refused
    says "ArtifactGenerator/flux-system/generator can fetch the new files before"
}

@test "a source may change with a push whose files both of its specs yield" {
    own_source 'ref: {branch: main}' 'ignore: /docs'
    accepted
    move_claim
    own_source 'ref: {branch: main}' 'ignore: /notes'
    accepted
    silent
}

@test "a root that cannot build through its old source would never get the new one" {
    root_ignores /shared
    resources clusters/home flux-system app.yaml
    accepted
    root_ignores /docs
    config_map default shared | write shared/settings.yaml
    resources shared settings.yaml
    resources clusters/home flux-system app.yaml ../../shared
    refused
    says "error[build] GitRepository/flux-system/flux-system would never get its new spec"
}

@test "protection does not count while a generator is paused, or its source suspended" {
    config_map default stays | write app/one/stays.yaml
    generated one
    accepted
    generated one 'source.extensions.fluxcd.io/reconcile: disabled'
    accepted
    claim db data "$PIN" >app/one/data.yaml
    accepted
    generated one
    sed -i 's/^  interval: 1m/&\n  suspend: true/' clusters/home/generator.yaml
    accepted
    rm app/one/data.yaml
    generated one
    refused
    says "error[unsettled] PersistentVolumeClaim/db/data"
    says "is suspended"
}

@test "under force an invalid update is a deletion, whatever policy says of schemas" {
    configure <<<'policy: {settle: 0, rules: {schema: warning}}'
    app 'force: true'
    accepted
    sed -i 's/^  name: .*/&\n  labels: {tier: "a b"}/' app/one/data.yaml app/filler.yaml
    refused
    says "error[stateful-delete] PersistentVolumeClaim/db/data would be deleted, since its update is invalid"
    same "$(findings stateful-delete)" 1
    app
    refused
    says "can build the new files with its old spec, which has force"
}

@test "without force it deletes nothing, until force is turned on" {
    configure <<<'policy: {settle: 0, rules: {schema: warning}}'
    app
    accepted
    sed -i 's/^  name: .*/&\n  labels: {tier: "a b"}/' app/one/data.yaml
    accepted
    lacks stateful-delete
    app 'force: true'
    accepted
    says "warning[stateful-delete] PersistentVolumeClaim/db/data may be deleted, since its update is invalid"
}

@test "a mark under an owner's spec.ignore protects only an object that was created with it" {
    app 'ignore: [{paths: [/metadata/annotations]}]'
    accepted
    claim db data "$PIN" >app/one/data.yaml
    claim db born "$PIN" >app/one/born.yaml
    accepted
    rm app/one/born.yaml
    accepted
    lacks stateful-delete
    rm app/one/data.yaml
    refused
    says "lies under a path in the spec.ignore of flux-system/app"
    says "narrow the spec.ignore"
}

@test "sparseCheckout matches text, leaves out a .sourceignore above it, and needs each of its paths" {
    config_map default old | write app/one-old/old.yaml
    echo old.yaml >.sourceignore
    own_source 'ref: {branch: main}' 'sparseCheckout: [app/one, extra]'
    echo notes | write extra/notes.txt
    same "$(owned_by app)" "old data"
    accepted
    rm -r extra
    refused
    says "sparseCheckout lists extra, which does not exist"
}

@test "a ref that Flux cannot resolve fails the source, and a peeled tag is followed" {
    own_source 'ref: {branch: main}'
    accepted
    git tag -a -m release v1
    git push -q origin v1
    own_source 'ref: {name: main}'
    refused
    says "ref.name needs the full name of a ref"
    own_source "ref: {commit: '$(git rev-parse --short origin/main)'}"
    refused
    says "ref.commit needs all 40 digits"
    own_source 'ref: {name: "refs/tags/v1^{}"}'
    accepted
    same "$(owned_by app)" "filler data"
}
