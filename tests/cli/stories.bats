#!/usr/bin/env bats
# The product's main job from end to end: judged, recorded, mirrored and announced.

load helpers
load servers

teardown() {
    stop_servers
}

story_fleet() {
    new_server
    git init -q --bare -b main "$T/mirror.git"
    start_receiver
    configure <<EOF
policy: {settle: 0s}
mirrors:
  - name: mirror
    url: $1$T/mirror.git
    credentials: {${2-}}
    notify:
      - {url: "$RECEIVER_URL/hook/story", type: generic-hmac, secret_file: $RECEIVER_TOKEN_FILE}
EOF
    layered_fleet
    helm_release assistant influxdb >core/influxdb.yaml
    helm_release assistant grafana >apps/grafana.yaml
}
