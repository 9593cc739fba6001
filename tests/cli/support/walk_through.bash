# Running the commands of a page of the manual, as they are written.
# shellcheck disable=SC2034 # the assertions read $output

# walk_through PAGE [SED_OPTION...]: runs its sh blocks from the top of the source, other than the build. The
# options turn its example hosts and paths into the test's. A command that ends in "# refused" has to fail,
# and the lines of its plain blocks have to be printed.
walk_through() {
    local page=$PROJECT/docs/$1.md line
    awk '/^```/ { on = /^```sh/; next } on && !/^make packages/' "$page" |
        sed -E -e 's/^sudo -u git //' -e 's/^(.*[^ ]) +# refused$/if \1; then exit 1; fi/' "${@:2}" >"$T/$1.sh"
    output=$(cd "$PROJECT" && bash -ex "$T/$1.sh" 2>&1) || flunk "a command of $1 failed" || return
    while read -r line; do
        says "${line#remote: }" || return
    done < <(awk '/^```/ { on = !inside && $0 == "```"; inside = !inside; next } on' "$page")
}
