#!/usr/bin/env bats
# The manual's walk-throughs. The one for Gitea is in tests/conformance/pull-requests.

load ../support/helpers
load ../support/servers
load ../support/walk_through

setup() {
    isolate
}

teardown() {
    stop_servers
}

@test "a plain SSH server" {
    start_sshd
    walk_through start-ssh -e "s,ssh://git@git.example.org,$SSH_URL," -e "s,/srv/git,$T/srv,"
    says "not checked: HelmRelease/"
    same "$(git -C "$T/srv/fleet.git" log --format=%s main)" "Start the fleet"
}

@test "CI only" {
    walk_through start-ci
    says "## custody: accepted (1 error allowed)"
}
