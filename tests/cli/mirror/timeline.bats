# The timeline stays safe, and does not wedge, when git, the clock or the ledger changes under it.
load ../support/helpers
load ../support/servers
load ../support/mirrord
load ../support/clock

teardown() {
    stop_everything
}

protect() {
    helm_release assistant influxdb "$PIN" | write core/influxdb.yaml
}

move() {
    git mv core/influxdb.yaml infra/
}

# Replaces the last commit, on the server too.
amend() {
    git add -A
    git commit -q --amend -m amended
    run -0 git push -qf origin HEAD
}

collect() {
    git -C "$SERVER" gc -q --prune=now
}

unmirrored_fleet() {
    new_server
    layered_fleet
    helm_release assistant influxdb | write core/influxdb.yaml
    accepted
}

lose_ledger() {
    rm -f "$SERVER"/custody/ledger.db*
}

restore_ledger() {
    lose_ledger
    cp -p "$T/backup.db" "$SERVER/custody/ledger.db"
}

@test "a commit that the mirror shows outlives git gc, but only until it has settled" {
    mirrored_fleet
    edit a
    accepted
    up_to_date
    shown=$(git rev-parse HEAD)
    protect
    amend
    collect
    run ! git -C "$SERVER" cat-file -e "$shown"
    an_hour_passes
    move
    accepted
    behind
    says "HelmRelease/assistant/influxdb in clusters/home would be deleted"
    mirror_at HEAD~
    an_hour_passes
    up_to_date
    prints_nothing find "$SERVER/custody/kept" -mindepth 1
}

@test "the hook too remembers a commit that was rewritten and collected" {
    unmirrored_fleet
    protect
    amend
    collect
    move
    refused
    says "error[unsettled] HelmRelease/assistant/influxdb"
    an_hour_passes
    accepted
    prints_nothing find "$SERVER/custody/kept" -mindepth 1
}

@test "a queued commit that is purged stops nothing, and keeps what it was accepted to delete" {
    mirrored_fleet
    git rm -q core/influxdb.yaml
    accepted
    edit a
    amend
    an_hour_passes
    git push -q origin HEAD:refs/heads/other
    collect
    up_to_date
    mirror_at HEAD
    mirror_at HEAD refs/heads/other
}

@test "if the mirror's commit was purged without the hook, the ref waits for a person and says why" {
    mirrored_fleet
    protect
    move
    git commit -qa --amend -m rewritten
    bypass
    collect
    behind
    says "git no longer has that commit"
    run -0 custody release -C "$SERVER"
    up_to_date
}

@test "a purged commit is never the stop: the rewritten protection is" {
    mirrored_fleet
    echo made-up >leak.txt
    protect_and_move
    purged=$(git rev-parse HEAD~)
    git reset -q --hard HEAD~2
    protect
    commit protection
    move
    accepted --force
    behind
    mirror_at HEAD~
    mirror_lacks "$purged"
    an_hour_passes
    up_to_date
    mirror_lacks "$purged"
}

@test "a commit from the middle of a push is no stop if it would be refused alone" {
    mirrored_fleet
    protect_and_move
    git reset -q --hard HEAD~2
    protect
    echo 'a: [' >apps/broken.yaml
    commit protection
    rm apps/broken.yaml
    move
    accepted --force
    behind
    mirror_at HEAD~2
}

@test "an accepted tip that was purged without the hook is not sent" {
    mirrored_fleet
    echo made-up >leak.txt
    accepted
    purged=$(git rev-parse HEAD)
    git reset -q --hard HEAD~
    echo 'a: [' >apps/broken.yaml
    bypass
    behind
    says "no branch or tag of the server has that commit"
    mirror_lacks "$purged"
}

@test "setting the clock neither opens a barrier nor prolongs it" {
    mirrored_fleet
    protect_and_move
    behind
    set_clock 86400
    behind
    set_clock -86400
    time_passes 540
    behind
    run custody status -C "$SERVER"
    [[ $output =~ "for another "(1m|[45][0-9]s) ]]
    time_passes 61
    up_to_date
}

@test "pushes keep their order when the clock is set back between them" {
    mirrored_fleet
    set_clock -86400
    protect_and_move
    behind
    mirror_at HEAD~
}

@test "setting the clock neither settles a protection for the hook nor keeps it new" {
    unmirrored_fleet
    protect
    accepted
    move
    set_clock 86400
    refused
    says "error[unsettled]"
    set_clock -86400
    an_hour_passes
    accepted
}

@test "a failure and a retry from before the clock was set back do not stall or flood" {
    mirrored_fleet
    set_clock 86400
    custody retry -C "$SERVER"
    mv "$MIRROR" "$T/away"
    edit a
    accepted
    behind
    mv "$T/away" "$MIRROR"
    set_clock 0
    an_hour_passes
    up_to_date
    echo 'a: [' >apps/broken.yaml
    bypass
    behind
    behind
    same "$(ledger "SELECT count(*) FROM pushes WHERE origin = 'bypassed'")" 1
}

@test "after the ledger is lost, git's commits stand for the queued pushes" {
    mirrored_fleet
    git rm -q apps/settings.yaml
    edit a
    accepted
    protect_and_move
    lose_ledger
    custody install -C "$SERVER"
    behind
    mirror_at HEAD~
    an_hour_passes
    up_to_date
}

@test "after the ledger is lost, a protection that is found on the mirror has to settle" {
    mirrored_fleet
    protect_and_move
    behind
    lose_ledger
    custody install -C "$SERVER"
    behind
    mirror_at HEAD~
    an_hour_passes
    up_to_date
}

@test "after the ledger is lost, the hook takes a protection to be no older than its commit" {
    unmirrored_fleet
    protect
    accepted
    lose_ledger
    move
    refused
    says "error[unsettled]"
    an_hour_passes
    accepted
}

@test "after a restore, what came since the backup is judged before a push builds on it" {
    unmirrored_fleet
    custody backup -C "$SERVER" "$T/backup.db"
    claim default data >apps/data.yaml
    accepted
    restore_ledger
    rm apps/data.yaml
    refused
    says "error[stateful-delete] PersistentVolumeClaim/default/data"
    same "$(ledger "SELECT change FROM changes WHERE name = 'data'")" created
}

@test "after a restore, a claim is guarded even if it came with something that needed an allowance" {
    unmirrored_fleet
    custody backup -C "$SERVER" "$T/backup.db"
    claim default data >apps/data.yaml
    echo 'a: [' >infra/broken.yaml
    accepted -o custody.allow=yaml
    restore_ledger
    rm apps/data.yaml infra/broken.yaml
    refused
    says "error[stateful-delete] PersistentVolumeClaim/default/data"
}

@test "after a restore, a mirror that equals the server is up to date, whatever the verdict would be" {
    mirrored_fleet
    custody backup -C "$SERVER" "$T/backup.db"
    protect_and_move -o custody.release
    up_to_date
    restore_ledger
    run custody doctor -C "$SERVER"
    lacks diverged
    up_to_date
    lacks diverged
    same "$(status_of '.mirrors[0].state, (.bypassed | length)' | xargs)" "current 0"
    edit later
    accepted
    lacks "without the hook"
    up_to_date
}

@test "after a restore, a protection and its move are judged apart, and wait for each other" {
    mirrored_fleet
    custody backup -C "$SERVER" "$T/backup.db"
    protect_and_move
    restore_ledger
    behind
    mirror_at HEAD~
    same "$(status_of '.bypassed | length')" 0
    an_hour_passes
    up_to_date
}

@test "after a restore, the mirror's commit is known as ours though a force push drops it" {
    mirrored_fleet
    custody backup -C "$SERVER" "$T/backup.db"
    edit a
    accepted
    up_to_date
    edit b
    accepted
    restore_ledger
    git reset -q --soft HEAD~
    amend
    up_to_date
}

@test "a commit that was discarded from the mirror may still be running" {
    mirrored_fleet
    protect
    accepted
    up_to_date
    an_hour_passes
    git checkout -q --detach
    helm_release assistant influxdb | write core/influxdb.yaml
    commit
    git push -q "$MIRROR" HEAD:main
    git checkout -q main
    run custody-mirrord --once "$SERVER"
    says diverged
    git push -qf "$MIRROR" main
    edit a
    accepted
    up_to_date
    move
    accepted
    behind
    mirror_at HEAD~
    an_hour_passes
    up_to_date
}

@test "after a restore, refs whose last known commit is purged go on, and the owners are git's" {
    mirrored_fleet
    edit stays
    edit goes
    edit moves
    accepted
    git push -q origin HEAD:refs/heads/side
    up_to_date
    custody backup -C "$SERVER" "$T/backup.db"
    git push -q origin :side
    git rm -q apps/goes.yaml
    git mv apps/moves.yaml core/
    amend
    up_to_date
    an_hour_passes
    up_to_date
    collect
    restore_ledger
    up_to_date
    lacks "cannot judge"
    same "$(ledger "SELECT name, owner FROM owners WHERE name IN ('stays', 'goes', 'moves') ORDER BY name" | xargs)" \
        "moves|flux-system/core stays|flux-system/apps"
    same "$(ledger "SELECT change, name FROM changes WHERE origin = 'bypassed' ORDER BY change, name" | xargs)" \
        "created|moves removed|goes removed|moves"
}

@test "a mirror that no cluster reads cannot get a rejected commit accepted" {
    mirrored_fleet
    git init -q --bare "$T/backup.git"
    configure <<EOF
mirrors:
  - {name: hub, url: "file://$MIRROR", known_as: ["$FLEET_URL"]}
  - {name: backup, url: "file://$T/backup.git"}
EOF
    up_to_date
    move
    bypass
    git push -q "$T/backup.git" HEAD:main
    behind
    says "the mirror is ahead"
    lacks "force-with-lease"
    mirror_lacks HEAD
}

@test "the hook knows that an old path may still be read, though the live plan shows no change" {
    unmirrored_fleet
    cp -r core base
    sed -i 's|path: ./core|path: ./base|' clusters/home/layers.yaml
    accepted
    git rm -q core/influxdb.yaml
    refused
    says "error[unsettled] HelmRelease/assistant/influxdb"
}

@test "the ledger knows which pushes only edit, and those hide no protection before them" {
    unmirrored_fleet
    protect
    accepted
    edit a
    accepted
    sed -i s/value/other/ apps/a.yaml
    accepted
    rm apps/a.yaml
    accepted
    sed -i 's/interval: 1m/interval: 2m/' clusters/home/flux-system/gotk-sync.yaml
    accepted
    config_map default core >infra/twin.yaml
    accepted
    rm infra/twin.yaml
    accepted
    same "$(ledger "SELECT group_concat(effect, ', ') FROM push_effect WHERE push > 1")" \
        "reshapes, stands alone, stands alone, edits, reshapes, reshapes, reshapes"
    move
    refused
    says "error[unsettled] HelmRelease/assistant/influxdb"
}

@test "a protection and the removal that needs it cannot come on two branches of one push" {
    new_server
    bootstrap clusters/home
    {
        manifest source.toolkit.fluxcd.io/v1 GitRepository flux-system release
        echo "spec: {interval: 1m, url: \"$FLEET_URL\", ref: {branch: release}}"
        kustomization apps ./apps 'sourceRef: {kind: GitRepository, name: release}'
    } >clusters/home/apps.yaml
    claim default data | write apps/data.yaml
    accepted
    git push -q origin HEAD:refs/heads/release
    an_hour_passes
    claim default data "$PIN" >apps/data.yaml
    rm clusters/home/apps.yaml
    commit
    run -1 git push -q origin HEAD:main HEAD:release
    says "error[unsettled] Kustomization/flux-system/apps"
    says "with it: PersistentVolumeClaim/default/data"
}
