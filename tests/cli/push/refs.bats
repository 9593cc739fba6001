#!/usr/bin/env bats
# Which refs are enforced, advised or left alone, and what each is judged against.

load ../support/helpers
load ../support/kpt

setup() {
    new_server
    configure <<<'policy: {settle: 0s}'
}

fleet_with_claim() {
    layered_fleet
    claim default data >core/data.yaml
    accepted
}

# Has the Kustomization `release` apply ./release from this repository at the given ref.
follow() {
    {
        manifest source.toolkit.fluxcd.io/v1 GitRepository flux-system release
        echo "spec: {interval: 1m, url: \"$FLEET_URL\", ref: {$1}}"
        kustomization release ./release 'sourceRef: {kind: GitRepository, name: release}'
    } >clusters/home/release.yaml
}

# Leaves the tags v1.0.0, with a claim in ./release, and v1.1.0, without; only the first is pushed.
two_releases() {
    layered_fleet
    claim default data | write release/data.yaml
    config_map default release >release/settings.yaml
    accepted
    git tag -a -m first v1.0.0
    git push -q origin v1.0.0
    git rm -q release/data.yaml
    accepted
    git tag v1.1.0
}

@test "a repository with no manifests, tags, deletions and several refs at once just work" {
    run -0 custody check -C "$SERVER"
    echo notes >README
    accepted
    same "$output" ""
    git tag -a -m note annotated
    git tag blob HEAD:README
    git branch side
    run -0 git push -q origin annotated blob side
    same "$output" ""
    run -0 git push -q origin :side :blob
    same "$output" ""
}

@test "main is enforced although HEAD names a branch that was never pushed" {
    git -C "$SERVER" symbolic-ref HEAD refs/heads/trunk
    fleet_with_claim
    git rm -q core/data.yaml
    refused
}

@test "a deploy branch cannot be deleted, by its name or by an alias" {
    fleet_with_claim
    git -C "$SERVER" config receive.denyDeleteCurrent ignore
    run -1 git push origin :main
    says "refs/heads/main is a deploy branch and cannot be deleted"
    git -C "$SERVER" symbolic-ref refs/heads/alias refs/heads/main
    git rm -q core/data.yaml
    commit
    run -1 git push origin main:alias
    says "refs/heads/main rejected"
}

@test "a force push is judged against what is live" {
    layered_fleet
    accepted
    claim default data >core/data.yaml
    accepted
    git reset -q --hard HEAD~
    refused --force
    says "error[stateful-delete]"
}

@test "another branch gets advice against its merge base" {
    fleet_with_claim
    claim default newer >core/newer.yaml
    accepted
    git checkout -q -b cleanup HEAD~
    git rm -q core/data.yaml
    accepted
    says "PersistentVolumeClaim/default/data"
    lacks "newer"
    same "$(custody history -C "$SERVER" --change removed --format json | jq length)" 0
}

@test "one refused ref stops the whole push, and only it is on record" {
    fleet_with_claim
    git branch side
    git rm -q core/data.yaml
    commit
    run -1 git push origin side main
    same "$(sqlite3 "$SERVER/custody/ledger.db" "select count(*) from pushes where ref = 'refs/heads/side'")" 0
    run ! git -C "$SERVER" rev-parse -q --verify side
}

@test "what bypassed the hook is judged with the next push" {
    fleet_with_claim
    git rm -q core/data.yaml
    commit
    git -C "$SERVER" fetch -q "$PWD" main:main
    run custody doctor -C "$SERVER"
    says "has moved without the hook; its last accepted commit"
    refused
    says "error[stateful-delete]" "moved without the hook; this push" "the last accepted commit"
}

@test "a branch that a source follows is enforced" {
    two_releases
    git push -q origin v1.0.0^{}:refs/heads/stable
    follow 'branch: stable'
    accepted
    run -1 git push origin main:stable
    says "refs/heads/stable rejected"
    says "PersistentVolumeClaim/default/data"
    run -1 git push origin :stable
    says "cannot be deleted"
}

@test "a tag that a source selects is judged against the tag selected before" {
    two_releases
    follow 'semver: "1.x"'
    accepted
    git tag v2.0.0
    git push -q origin v2.0.0
    git tag v1.0.1
    run -1 git push origin v1.0.1 v1.1.0
    says "refs/tags/v1.1.0 rejected"
    says "PersistentVolumeClaim/default/data"
}

@test "a change of a source's ref is judged on the tree that it then selects" {
    two_releases
    follow 'tag: v1.0.0'
    accepted
    follow 'tag: v1.1.0'
    commit
    run -1 git push origin main v1.1.0
    says "refs/heads/main rejected"
    says "PersistentVolumeClaim/default/data"
}

@test "the config's branches replace the default" {
    configure <<<'branches: [production]'
    fleet_with_claim
    git push -q origin main:production
    git rm -q core/data.yaml
    accepted
    run -1 git push origin main:production
    says "error[stateful-delete]"
}

@test "replace refs and malformed trees are refused" {
    fleet_with_claim
    run -1 git push origin "HEAD:refs/replace/$(git rev-parse HEAD)"
    says "replace refs are refused"
    tree=$({ git ls-tree HEAD && git ls-tree HEAD apps | sed 's/apps$/core/'; } | git mktree)
    run -1 git push origin "$(git commit-tree -p HEAD -m twice "$tree"):main"
    says "holds 'core' twice"
}

@test "a false old id does not choose what the push is judged against" {
    fleet_with_claim
    git rm -q core/data.yaml
    commit
    git push -q origin HEAD:refs/heads/side 2>/dev/null
    cd "$SERVER"
    run -1 custody-hook pre-receive <<<"$(git rev-parse side) $(git rev-parse side) refs/heads/main"
    says "has moved since this push began"
    run -2 custody-hook pre-receive <<<"nonsense"
    says "expected 'OLD NEW REF'"
}

@test "the loser of two racing pushes is told to fetch, and is neither blamed nor recorded" {
    fleet_with_claim
    claim default theirs >infra/theirs.yaml
    commit
    git push -q origin HEAD:refs/heads/winner 2>/dev/null
    git reset -q --hard HEAD^
    claim default ours >infra/ours.yaml
    kptfile app 'pipeline: {mutators: [{image: example.org/race}]}'
    config_map default app >app/map.yaml
    # The hook runs this function while it judges the push, so the other push lands just then.
    program race <<<"env -i git -C '$SERVER' update-ref refs/heads/main winner; cat"
    run ! push
    says "refs/heads/main has moved since this push began; fetch, and push again"
    lacks stateful-delete
    run -0 custody pushes -C "$SERVER"
    lacks "$(git rev-parse --short=7 HEAD)"
}
