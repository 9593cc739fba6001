#!/usr/bin/env bats
# What forges, Flux's settings and shared repositories ask of a mirror.
load ../support/helpers
load ../support/servers
load ../support/mirrord
load ../support/clock

teardown() {
    stop_everything
}

# Like GitHub, the mirror refuses a whole push for one ref. It logs each push's refs to $T/pushes.
mirror_refuses() {
    write "$MIRROR/hooks/pre-receive" <<END
#!/bin/sh
! cut -d/ -f3 | xargs | tee -a "$T/pushes" | grep -qw $1 || { echo "$2"; exit 1; }
END
    chmod +x "$MIRROR/hooks/pre-receive"
}

# shellcheck disable=SC2016 # awk's own variable
@test "the default branch goes first and alone, and a side branch that is refused stops no other" {
    new_server
    new_mirror hub
    configure_hub 'daemon: {first_retry: 1h, longest_retry: 1h}'
    mirror_refuses big "GH008: unknown Git LFS object"
    layered_fleet
    commit
    git push -q origin HEAD:refs/heads/{a,big,c}
    git push -q origin HEAD
    behind
    same "$(head -n 2 "$T/pushes")" "$(printf 'main\na big c')"
    same "$(git -C "$MIRROR" for-each-ref --format='%(refname:short)' | xargs)" "a c main"
    says "git lfs push"

    start_daemon
    eventually awk '$0 == "big" { n++ } END { exit n != 2 }' "$T/pushes"
    edit more
    accepted
    eventually holds "$MIRROR" HEAD
    stop_daemon
    same "$(tail -n 2 "$T/pushes" | xargs)" "big main"
}

@test "a new mirror is behind only since it was added" {
    new_server
    layered_fleet
    accepted
    ledger "UPDATE landing SET time = time - 86400000"
    MIRROR=$T/absent.git configure_hub
    touch -d '1 hour ago' "$SERVER/custody/config.yaml" "$CUSTODY_CONFIG"
    same "$(status_of '.mirrors[0].lag_seconds / 1800 | round')" 2
    behind
    an_hour_passes
    touch -d '1 hour' "$SERVER/custody/config.yaml"
    same "$(status_of '.mirrors[0].lag_seconds / 1800 | round')" 2
}

@test "for a source that verifies signatures, inbound commits are only fast-forwarded" {
    MIRROR_KEYS='inbound: merge' mirrored_fleet
    sed -i 's/^  ref:$/  verify: {secretRef: {name: keys}}\n&/' clusters/home/flux-system/gotk-sync.yaml
    accepted
    up_to_date
    config_map default one | commit_on_mirror apps/one.yaml
    up_to_date
    git pull -q origin main
    config_map default two | commit_on_mirror apps/two.yaml
    edit ours
    accepted
    behind
    says "GitRepository/flux-system/flux-system verifies signatures"
    same "$(tip "$SERVER") $(tip "$MIRROR")" "$(tip .) $(tip "$T/robot")"
    run custody doctor -C "$SERVER"
    says "only fast-forwards"
}

@test "an inbound merge leaves a shared repository writable by its group" {
    MIRROR_KEYS='inbound: merge' mirrored_fleet
    edit ours
    accepted
    config_map default theirs | commit_on_mirror apps/theirs.yaml
    git -C "$SERVER" -c gc.writeCommitGraph=false gc -q
    git -C "$SERVER" config core.sharedRepository group
    chmod -R g+rwX "$SERVER"
    umask 077
    up_to_date
    same "$(git -C "$SERVER" log -1 --format=%an main)" custody-mirrord
    prints_nothing find "$SERVER/objects" "$SERVER/refs" ! -perm -g=r -o -type d ! -perm -g=rwx
}

@test "doctor tells of LFS, and of a Receiver that custody's call does not suit" {
    mirrored_fleet
    start_receiver
    MIRROR_KEYS="notify: [{url: \"$RECEIVER_BASE\", receiver: flux-system/fleet, secret_file: \"$TOKEN_FILE\"}]" configure_hub
    receiver() {
        manifest notification.toolkit.fluxcd.io/v1 Receiver flux-system fleet >apps/receiver.yaml
        echo "spec: {type: $1, resourceFilter: '$2', resources: [{kind: GitRepository, name: flux-system}]}" >>apps/receiver.yaml
        accepted
        run custody doctor -C "$SERVER"
    }
    receiver 'generic-hmac, secretRef: {name: token}' 'req.ref != "" && (!has(req.tag) || req.tag == "a")'
    lacks Receiver/
    lacks LFS
    echo '*.bin filter=lfs diff=lfs merge=lfs -text' >.gitattributes
    receiver 'github, secretRef: {name: token}' 'req.tag == "a"'
    says "reads req.tag, which custody does not send"
    says "has the type github, and custody calls it as generic-hmac"
    says "their pointers are mirrored"
}
