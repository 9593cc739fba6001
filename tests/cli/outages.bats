load helpers
load servers
load mirrord
load outages

teardown() {
    stop_everything
}

@test "after every kind of outage each mirror equals the server, and no call was early" {
    SILENCE=2s survive_outages 10
}
