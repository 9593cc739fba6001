# Barriers: Flux is never shown a commit that is unsafe from one that it may still be running.
load ../support/helpers
load ../support/servers
load ../support/mirrord
load ../support/clock

teardown() {
    stop_everything
}

@test "a move waits until its protection has settled on the mirror, and the pusher is told" {
    mirrored_fleet
    protect_and_move
    says "is held back from mirror hub for another"
    says "HelmRelease/assistant/influxdb in clusters/home would be deleted"
    says "custody release"
    same "$(unwrapped | grep -o 'held back' | wc -l)" 1
    git push -q origin HEAD:refs/tags/v1
    behind
    mirror_at HEAD~
    custody retry -C "$SERVER"
    behind
    mirror_lacks HEAD

    edit later
    accepted
    says "is held back"
    same "$(status_of '.mirrors[0] | .state, (.commits[0:3][] | .mirrored != null)' | xargs)" "held false false true"
    an_hour_passes
    up_to_date
    mirror_at HEAD
    mirror_at HEAD~ refs/tags/v1
}

@test "the running daemon opens a barrier by itself, and Flux is called on each side of it" {
    mirrored_fleet
    start_receiver
    MIRROR_KEYS="notify: [$RECEIVER]" configure_hub 'policy: {settle: 1s}'
    protect_and_move
    start_daemon
    eventually logged "msg=notified.*$(tip .)"
    same "$(ledger "SELECT max(time) - min(time) >= 1000 FROM mirror_step WHERE step = 'mirrored'
                    AND git_id IN ('$(git rev-parse HEAD~)', '$(tip .)') HAVING count(*) = 2")" 1
}

@test "protection counts from when the mirror got it, not from when it was pushed" {
    mirrored_fleet 'policy: {settle: 0}'
    protect_and_move
    lacks "held back"
    configure_hub
    an_hour_passes
    behind
    mirror_at HEAD~
}

@test "a hold is announced, and can be released, before the daemon has seen the mirror" {
    new_server
    new_mirror hub
    configure_hub
    layered_fleet
    helm_release assistant influxdb | write core/influxdb.yaml
    accepted
    git push -q "$MIRROR" HEAD
    protect_and_move
    says "will be held back from mirror hub, if that already has the branch"
    run -0 custody release -C "$SERVER"
    says "at risk: HelmRelease/assistant/influxdb"
    up_to_date
    mirror_at HEAD
}

@test "a pusher hears of the deploy branch and of their own, however many others are held" {
    mirrored_fleet
    protect_and_move
    git push -q origin HEAD:refs/heads/{a,b,c,d}
    run -0 git push -q origin HEAD:refs/heads/yours
    says "of refs/heads/main is held back"
    says "of refs/heads/yours is held back"
    says "lists 2 more"
}

@test "a revert dissolves a hold" {
    mirrored_fleet
    protect_and_move
    behind
    git revert --no-edit HEAD
    edit urgent
    accepted
    lacks "held back"
    up_to_date
    mirror_at HEAD
}

@test "release names what is at risk, is recorded, and frees later pushes too" {
    mirrored_fleet
    protect_and_move
    run -0 custody release -C "$SERVER" --dry-run
    behind
    run -2 custody release -C "$SERVER" no-such-thing
    run -0 custody release -C "$SERVER"
    says "at risk: HelmRelease/assistant/influxdb"
    edit later
    accepted
    lacks "held back"
    up_to_date
    same "$(ledger "SELECT commit_id FROM deliveries WHERE event = 'released' AND who NOT NULL")" \
        "$(git rev-parse HEAD~)"
    run -0 custody release -C "$SERVER"
    says "no barrier holds anything back"
}

@test "the push option releases, if policy lets the pusher" {
    mirrored_fleet 'policy: {allow: {unsettled: [somebody-else]}}'
    protect_and_move
    run -1 custody release -C "$SERVER"
    run push -o custody.release
    says "may not release"
    behind
    configure_hub
    accepted -o custody.release
    lacks "held back"
    up_to_date
    mirror_at HEAD
}

@test "deletions that were accepted hold nothing back, whatever follows them" {
    mirrored_fleet
    claim default data | write apps/data.yaml
    accepted
    up_to_date
    git rm -q apps/data.yaml
    accepted -o custody.allow=stateful-delete
    git rm -q core/influxdb.yaml
    accepted
    edit a
    accepted
    lacks "held back"
    up_to_date
    same "$(ledger "SELECT count(*) FROM deliveries WHERE event = 'mirrored'")" 3
}

@test "only the mirrors that the cluster reads are held" {
    mirrored_fleet
    git init -q --bare "$T/backup.git"
    git init -q --bare "$T/standby.git"
    configure <<EOF
mirrors:
  - {name: hub, url: "file://$MIRROR", known_as: ["$FLEET_URL"]}
  - {name: backup, url: "file://$T/backup.git"}
  - {name: standby, url: "file://$T/standby.git", known_as: ["$FLEET_URL"]}
EOF
    up_to_date
    protect_and_move
    behind
    mirror_at HEAD~
    holds "$T/standby.git" HEAD~
    holds "$T/backup.git" HEAD
}

@test "an old path that a parent may not have replaced yet is not emptied under it" {
    mirrored_fleet
    cp -r core base
    sed -i 's|path: ./core|path: ./base|' clusters/home/layers.yaml
    accepted
    git rm -q core/influxdb.yaml
    accepted
    behind
    mirror_at HEAD~
}

@test "a merge that would bring protection and move at once waits for a person" {
    MIRROR_KEYS='inbound: merge' mirrored_fleet
    protect_and_move
    config_map default robot | commit_on_mirror apps/robot.yaml
    behind
    an_hour_passes
    behind
    same "$(tip "$MIRROR")" "$(tip "$T/robot")"
    run custody status -C "$SERVER"
    says "the protection cannot go out without the change that relies on it"
}

# fleet_by_tag SELECTOR TAG
fleet_by_tag() {
    new_server
    new_mirror hub
    configure_hub
    layered_fleet
    sed -i "s|branch: main|$1|" clusters/home/flux-system/gotk-sync.yaml
    helm_release assistant influxdb | write core/influxdb.yaml
    accepted
    git push -q origin "HEAD:refs/tags/$2"
    up_to_date
}

@test "a tag that is moved twice stops at its first new value" {
    fleet_by_tag 'tag: stable' stable
    protect_and_move
    git push -qf origin HEAD~:refs/tags/stable
    git push -qf origin HEAD:refs/tags/stable
    behind
    mirror_at HEAD~ refs/tags/stable
}

@test "tags that a source selects are held like one branch" {
    fleet_by_tag 'semver: ">=1.0.0"' v1.0.0
    protect_and_move
    git push -q origin HEAD~:refs/tags/v1.1.0
    run -0 git push -q origin HEAD:refs/tags/v1.2.0
    says "wait for the protection to settle"
    behind
    same "$(git -C "$MIRROR" tag | xargs)" "v1.0.0 v1.1.0"
    an_hour_passes
    up_to_date
}

@test "Flux may still run a tag that is older than the source which selects it" {
    mirrored_fleet
    git push -q origin HEAD:refs/tags/v1.0.0
    sed -i 's|branch: main|semver: ">=1.0.0"|' clusters/home/flux-system/gotk-sync.yaml
    accepted
    up_to_date
    protect_and_move
    git push -q origin HEAD~:refs/tags/v1.1.0
    git push -q origin HEAD:refs/tags/v1.2.0
    behind
    same "$(git -C "$MIRROR" tag | xargs)" "v1.0.0 v1.1.0"
    behind
    an_hour_passes
    up_to_date
}

@test "rolling back by deleting a tag calls Flux, and holds later tags only until it has settled" {
    fleet_by_tag 'semver: ">=1.0.0"' v1.0.0
    start_receiver
    MIRROR_KEYS="notify: [$RECEIVER]" configure_hub
    helm_release assistant mistake | write apps/mistake.yaml
    accepted
    git push -q origin HEAD:refs/tags/v1.1.0
    up_to_date
    git push -q origin :refs/tags/v1.1.0
    up_to_date
    same "$(calls receiver | jq -r .sent.after | tail -1)" 0000000000000000000000000000000000000000
    git revert --no-edit HEAD
    accepted
    git push -q origin HEAD:refs/tags/v1.1.1
    an_hour_passes
    up_to_date
}

@test "a tag that no source selects yet does not go out in place of one that is held" {
    fleet_by_tag 'semver: ">=1.0.0"' v1.0.0
    protect_and_move
    git push -q origin HEAD~:refs/tags/v1.1.0
    edit later
    commit
    git push -q origin HEAD~:refs/tags/v1.2.0 HEAD:refs/tags/v1.3.0
    behind
    same "$(git -C "$MIRROR" tag | xargs)" "v1.0.0 v1.1.0"
    an_hour_passes
    up_to_date
    same "$(git -C "$MIRROR" tag | xargs)" "v1.0.0 v1.1.0 v1.2.0 v1.3.0"
}

@test "a release is for one jump: a rollback to the released commit is held again" {
    mirrored_fleet
    protect_and_move -o custody.release
    up_to_date
    released=$(git rev-parse HEAD)
    git mv infra/influxdb.yaml core/
    accepted
    helm_release assistant influxdb | write core/influxdb.yaml
    accepted -o custody.release
    up_to_date
    an_hour_passes

    helm_release assistant influxdb "$PIN" | write core/influxdb.yaml
    accepted
    up_to_date
    run -0 git push -qf origin "$released:main"
    says "is held back from mirror hub"
    behind
    mirror_at HEAD
    an_hour_passes
    up_to_date
    mirror_at "$released"
}

@test "a release is spent on a mirror that is then set back" {
    mirrored_fleet
    protect_and_move -o custody.release
    up_to_date
    git -C "$MIRROR" update-ref refs/heads/main "$(git rev-parse HEAD~2)"
    behind
    mirror_at HEAD~
    run -0 custody release -C "$SERVER"
    up_to_date
}

@test "a protection on one branch settles on the mirror before the branch that relies on it goes" {
    new_server
    new_mirror hub
    configure_hub
    bootstrap clusters/home
    {
        manifest source.toolkit.fluxcd.io/v1 GitRepository flux-system release
        echo "spec: {interval: 1m, url: \"$FLEET_URL\", ref: {branch: release}}"
        kustomization apps ./apps 'sourceRef: {kind: GitRepository, name: release}'
    } >clusters/home/apps.yaml
    edit a
    claim default data >apps/data.yaml
    accepted
    git push -q origin HEAD:refs/heads/release
    up_to_date

    sed -i 's/prune: true/prune: false/' clusters/home/apps.yaml
    accepted
    an_hour_passes
    git rm -q apps/data.yaml
    commit
    run -0 git push -q origin HEAD:release
    says "of refs/heads/release is held back"
    behind
    mirror_at HEAD~
    mirror_at HEAD~2 refs/heads/release
    time_passes 540
    behind
    time_passes 61
    up_to_date
    mirror_at HEAD refs/heads/release
}

@test "nothing is held for an audited cluster, though the ref is enforced for another" {
    mirrored_fleet
    bootstrap clusters/other
    configure_hub 'clusters: [{path: clusters/home, policy: {mode: audit}}, {path: clusters/other}]'
    protect_and_move
    lacks "is held back"
    up_to_date
    mirror_at HEAD
}

@test "a commit is held for an enforced cluster, though the top level audits" {
    mirrored_fleet
    configure_hub 'policy: {mode: audit}' 'clusters: [{path: clusters/home, policy: {mode: enforce}}]'
    protect_and_move
    behind
    mirror_at HEAD~
}
