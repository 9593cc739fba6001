# yaml-language-server: $schema=/usr/share/custody/config.schema.json
# Defaults for every repository on this server; `man 5 custody.yaml` has every key.
#
# What custody-mirrord serves:
# repositories: [/srv/git]
