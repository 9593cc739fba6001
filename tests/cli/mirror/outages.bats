load ../support/helpers
load ../support/servers
load ../support/mirrord
load ../support/outages

teardown() {
    stop_everything
}

@test "after every kind of outage each mirror equals the server, and no call was early" {
    SILENCE=2s survive_outages 10
}
