# Gitea with custody, and the daemon beside it. docs/containers.md explains it.
#
# Beside this file, unpack the bundle into ./custody, and write the server's config to ./config/config.yaml:
#
#   repositories: [/data/git/repositories]
#   daemon: {guard_new: true}
#
# For Forgejo, only the image differs.
x-shared: &shared
  image: gitea/gitea:1.25
  restart: unless-stopped
  # Both containers need the same paths: the hooks name the program by its own.
  volumes:
    - data:/data
    - ./custody:/opt/custody:ro
    - ./config:/etc/custody:ro

services:
  forge:
    <<: *shared
    environment:
      USER_UID: "1000"
      USER_GID: "1000"
    ports:
      - "3000:3000"
      - "2222:22"

  mirrord:
    <<: *shared
    depends_on: [forge]
    # The user that pushes run as: both write the ledger.
    user: "1000:1000"
    entrypoint: [/opt/custody/bin/custody-mirrord]
    command: [--listen, "0.0.0.0:9617"]
    init: true
    read_only: true
    tmpfs: [/tmp, /var/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
