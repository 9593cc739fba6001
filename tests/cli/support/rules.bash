# What the tests of the rules share.
# shellcheck disable=SC2154 # output and SERVER come from bats and helpers.bash

# The layered fleet on a server where protection counts as live at once.
settled_fleet() {
    new_server
    configure <<<'policy: {settle: 0}'
    layered_fleet
}

# Prints the lines that the last push's first fix offers for pasting.
fix_lines() {
    sed -E 's/^remote: //; s/ +$//' <<<"$output" |
        awk '/^  fix:/ && !seen { seen = on = 1; next } on && /^         / { print substr($0, 10); next } on && !/^       / { exit }'
}

# Takes back the commit that was refused.
take_back() {
    git reset -q --hard origin/main
}

# add_owner NAME PATH [SPEC_LINE...]: a Kustomization in a file of its own under the root.
add_owner() {
    kustomization "$@" | write "clusters/home/$1.yaml"
}

# indented LINES: as further lines of a spec.
indented() {
    printf '%s\n' "$@" | sed 's/^/  /'
}

silent() {
    lacks "warning["
    lacks "error["
}

# findings RULE: how many the last push printed.
findings() {
    grep -c "\[$1\]" <<<"$output" || true
}
