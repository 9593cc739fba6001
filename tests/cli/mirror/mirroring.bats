# What custody-mirrord sends, and what it leaves alone.
load ../support/helpers
load ../support/servers
load ../support/mirrord

teardown() {
    stop_everything
}

@test "heads and tags go out by the filter, and no other ref does" {
    MIRROR_KEYS='refs: ["refs/heads/*", "refs/tags/v*", "!refs/heads/wip/*"]' mirrored_fleet
    git tag -a -m one v1
    git tag nightly
    git tag v-blob HEAD:core/settings.yaml
    git push -q origin v-blob v1 nightly HEAD:refs/heads/topic HEAD:refs/heads/wip/a HEAD:refs/pull/1/head
    up_to_date
    same "$(git -C "$MIRROR" for-each-ref --format='%(refname)' | xargs)" \
        "refs/heads/main refs/heads/topic refs/tags/v1"
    mirror_at v1 refs/tags/v1
}

@test "a burst of pushes is one push and one call, made once the mirror holds it" {
    mirrored_fleet
    start_receiver
    MIRROR_KEYS="notify: [$RECEIVER]" configure_hub
    up_to_date
    for name in a b c; do
        edit $name
        accepted
    done
    says "custody-mirrord is not running"
    git push -q origin HEAD~:refs/tags/v1 HEAD~2:refs/tags/v0
    up_to_date
    up_to_date
    same "$(calls receiver | jq -r .mirror | xargs)" "$(git rev-parse HEAD~3 HEAD | xargs)"
    same "$(ledger "SELECT count(*) FROM deliveries WHERE event = 'mirrored' AND ref = 'refs/heads/main'")" 2
    same "$(status_of '[.mirrors[0].commits[] | .mirrored and .notified] | all')" true
}

@test "a receiver that does not answer 200 is called again, by a later run too" {
    mirrored_fleet
    start_receiver
    MIRROR_KEYS="notify: [$RECEIVER]" configure_hub
    fault receiver 202
    behind
    same "$(status_of '.mirrors[0] | .state + " " + .receivers[0].state')" "current failing"
    heal receiver
    up_to_date
    same "$(ledger "SELECT event FROM deliveries WHERE receiver NOT NULL ORDER BY time, event" | xargs)" \
        "failed notified recovered"
}

@test "a rejected commit leaves by no branch and no tag, until it is accepted" {
    mirrored_fleet
    git mv core/influxdb.yaml infra/
    refused
    git tag -a -m release v1
    run git push -q origin v1 HEAD:refs/heads/topic
    says "of refs/heads/topic is held back from mirror hub"
    behind
    says "which was rejected for refs/heads/main"
    mirror_lacks HEAD
    git push -q -o custody.allow=unsafe-move origin HEAD
    up_to_date
    mirror_at v1 refs/tags/v1
}

@test "a tip that bypassed the hook is judged once, and goes out only if accepted" {
    mirrored_fleet
    edit harmless
    bypass
    up_to_date
    mirror_at HEAD
    git mv core/influxdb.yaml infra/
    bypass
    behind
    says "error[unsafe-move]"
    behind
    mirror_lacks HEAD
    same "$(ledger "SELECT verdict FROM pushes WHERE origin = 'bypassed'" | xargs)" "accepted rejected"
    run custody status -C "$SERVER"
    says "without the hook, and that is kept from the mirrors"

    custody allow -C "$SERVER" unsafe-move:HelmRelease/assistant/influxdb
    custody retry -C "$SERVER"
    up_to_date
    mirror_at HEAD
}

@test "an accepted push that another hook refused does not go out" {
    mirrored_fleet
    printf '#!/bin/sh\nexit 1\n' >"$SERVER/hooks/update"
    chmod +x "$SERVER/hooks/update"
    edit a
    run -1 push
    up_to_date
    mirror_lacks HEAD
}

@test "a deleted branch is deleted, unless it is gone already or was never ours" {
    mirrored_fleet
    git push -q origin HEAD:refs/heads/one HEAD:refs/heads/two
    up_to_date
    git -C "$MIRROR" update-ref -d refs/heads/two
    git -C "$MIRROR" update-ref refs/heads/theirs main
    git push -q origin HEAD:refs/heads/theirs
    git push -q origin :one :two :theirs
    git push -q origin HEAD:refs/heads/one/more
    up_to_date
    same "$(git -C "$MIRROR" for-each-ref --format='%(refname:short)' | xargs)" "main one/more theirs"
    same "$(ledger "SELECT count(*) FROM pushes WHERE origin = 'bypassed'")" 0
}

@test "deleting a branch whose name the mirror had for its own ends the divergence" {
    mirrored_fleet
    config_map default robot | commit_on_mirror apps/robot.yaml
    git -C "$MIRROR" update-ref refs/heads/topic main
    git -C "$MIRROR" update-ref refs/heads/main main~
    git push -q origin HEAD:refs/heads/topic
    behind
    git push -q origin :topic
    up_to_date
    same "$(tip "$MIRROR" refs/heads/topic)" "$(tip "$T/robot")"
}

@test "a mirror that moves to another URL is behind until it is filled" {
    mirrored_fleet
    new_mirror elsewhere
    configure_hub
    same "$(status_of '.mirrors[0].state')" pending
    up_to_date
    mirror_at HEAD
}

@test "a ref that the mirror refuses stops no other" {
    mirrored_fleet
    git push -q origin HEAD:refs/heads/old
    up_to_date
    git -C "$MIRROR" symbolic-ref HEAD refs/heads/old
    git push -q origin :old
    edit a
    accepted
    behind
    mirror_at HEAD
    same "$(status_of '.mirrors[0].refs[] | select(.state != "current") | .ref + " " + .state')" \
        "refs/heads/old refused"
    git -C "$MIRROR" symbolic-ref HEAD refs/heads/main
    up_to_date
}

@test "rewritten history is forced only over what we last pushed" {
    mirrored_fleet
    edit a
    accepted
    up_to_date
    git commit -q --amend -m reworded
    git push -qf origin HEAD
    up_to_date
    mirror_at HEAD

    config_map default robot | commit_on_mirror apps/robot.yaml
    git commit -q --amend -m again
    git push -qf origin HEAD
    behind
    same "$(tip "$MIRROR")" "$(tip "$T/robot")"
}

@test "a commit made on the mirror is kept and reported, with no call, until it is merged" {
    mirrored_fleet
    start_receiver
    MIRROR_KEYS="notify: [$RECEIVER]" configure_hub
    up_to_date
    config_map default robot | commit_on_mirror apps/robot.yaml
    run custody doctor -C "$SERVER"
    says "it has diverged"
    behind
    edit a
    accepted
    says "mirror hub has diverged on refs/heads/main"
    says "git pull --no-rebase"
    behind
    same "$(tip "$MIRROR")" "$(tip "$T/robot")"
    same "$(count_calls receiver)" 1

    git pull -q --no-rebase --no-edit "$MIRROR" main
    git push -q origin HEAD
    up_to_date
    mirror_at HEAD
    same "$(count_calls receiver)" 2
}

@test "a tag that was moved on the mirror is not overwritten, and a lost branch is restored" {
    mirrored_fleet
    edit a
    accepted
    git push -q origin HEAD:refs/tags/v1 HEAD:refs/heads/topic
    up_to_date
    git -C "$MIRROR" update-ref refs/tags/v1 main~
    git -C "$MIRROR" update-ref -d refs/heads/topic
    behind
    mirror_at HEAD~ refs/tags/v1
    mirror_at HEAD refs/heads/topic
}

@test "inbound commits are fast-forwarded or merged, recorded and forwarded" {
    mirrored_fleet
    git init -q --bare "$T/backup.git"
    configure <<EOF
mirrors:
  - {name: hub, url: "file://$MIRROR", known_as: ["$FLEET_URL"], inbound: merge}
  - {name: backup, url: "file://$T/backup.git"}
EOF
    config_map default one | commit_on_mirror apps/one.yaml
    up_to_date
    same "$(tip "$SERVER") $(tip "$T/backup.git")" "$(tip "$T/robot") $(tip "$T/robot")"

    git pull -q origin main
    config_map default two | commit_on_mirror apps/two.yaml
    edit ours
    accepted
    up_to_date
    same "$(git -C "$SERVER" log -1 --format=%P main)" "$(tip .) $(tip "$T/robot")"
    same "$(tip "$MIRROR") $(tip "$T/backup.git")" "$(tip "$SERVER") $(tip "$SERVER")"
    same "$(ledger "SELECT name, pusher FROM changes WHERE origin = 'inbound'" | xargs)" \
        "one|mirror:hub two|mirror:hub"
}

@test "inbound commits stop at a conflict and at an error, which is recorded once" {
    MIRROR_KEYS='inbound: merge' mirrored_fleet
    config_map default theirs | commit_on_mirror apps/ours.yaml
    edit ours
    accepted
    behind
    says "merging it conflicts in apps/ours.yaml"

    git -C "$MIRROR" update-ref refs/heads/main main~
    echo 'broken: [' | commit_on_mirror apps/settings.yaml
    behind
    says "it is rejected: error[yaml]"
    behind
    holds "$SERVER" HEAD
    same "$(ledger "SELECT count(*) FROM pushes WHERE origin = 'inbound'")" 1
}

@test "a force push does not take from the mirror a commit that was made there, until it is released" {
    MIRROR_KEYS='inbound: merge' mirrored_fleet
    config_map default robot | commit_on_mirror apps/robot.yaml
    up_to_date
    edit unaware
    accepted --force
    says "is held back from mirror hub"
    says "it drops $(tip "$T/robot" | cut -c-10), which was made on that mirror"
    behind
    same "$(tip "$MIRROR")" "$(tip "$T/robot")"
    git pull -q --no-rebase --no-edit "$MIRROR" main
    accepted
    lacks "held back"
    up_to_date

    git reset -q --hard HEAD~2
    git push -qf origin HEAD
    run -0 custody release -C "$SERVER"
    says "at risk: it drops"
    edit later
    accepted
    up_to_date
    mirror_at HEAD
}

@test "a force push may drop the daemon's merge, if it keeps what was made on the mirror" {
    MIRROR_KEYS='inbound: merge' mirrored_fleet
    config_map default robot | commit_on_mirror apps/robot.yaml
    edit ours
    accepted
    up_to_date
    git commit -q --amend -m reworded
    git push -qf origin HEAD
    behind
    git pull -q --rebase "$T/robot" main
    git push -qf origin HEAD
    up_to_date
    mirror_at HEAD
}

@test "a pause that the remote asks for is kept across runs, until someone says retry" {
    mirrored_fleet
    start_https
    echo "mirrors: [{name: hub, url: \"$HTTPS_URL/hub.git\", $HTTPS_CREDENTIALS}]" | configure
    edit a
    accepted
    fault https 429 600
    behind
    heal https
    behind
    mirror_lacks HEAD
    edit b
    accepted
    says "mirror hub has been failing"
    custody retry -C "$SERVER"
    up_to_date
}

@test "a push that arrived unconfirmed is known as ours, even after history is rewritten" {
    mirrored_fleet
    start_https
    echo "mirrors: [{name: hub, url: \"$HTTPS_URL/hub.git\", $HTTPS_CREDENTIALS}]" | configure
    edit a
    accepted
    fault https cut-answer
    behind
    mirror_at HEAD
    heal https
    git commit -q --amend -m reworded
    git push -qf origin HEAD
    up_to_date
    mirror_at HEAD
}

@test "doctor names a source that is no mirror, image automation and a forge's push mirror" {
    mirrored_fleet
    {
        manifest image.toolkit.fluxcd.io/v1 ImageUpdateAutomation flux-system images
        echo 'spec: {interval: 1m, sourceRef: {kind: GitRepository, name: flux-system}}'
    } | write apps/images.yaml
    accepted
    git -C "$SERVER" remote add --mirror=push remote_mirror_1 "file://$MIRROR"
    run custody doctor -C "$SERVER"
    says "set \`inbound: merge\`"
    says "remote_mirror_1 pushes to it too"
    says "differs on refs/heads/main"
    echo "mirrors: [{name: hub, url: \"file://$MIRROR\"}]" | configure
    run custody doctor -C "$SERVER"
    says "which is not one of the mirrors"
}
