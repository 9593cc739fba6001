# The keys that came after the first release.
read_by: [/srv/git/fleet.git]
