#!/usr/bin/env bats
# That the manual's links lead somewhere, and that its examples work as they are written.
# shellcheck disable=SC2016 # the backticks are Markdown

load ../support/helpers

PAGES=("$PROJECT"/README.md "$PROJECT"/docs/*.md "$PROJECT"/docs/*/*.md)

anchors_of() {
    sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

@test "every link leads to a page and a heading" {
    for page in "${PAGES[@]}"; do
        while IFS='#' read -r file anchor; do
            target=${page%/*}/${file:-${page##*/}}
            [[ -e $target ]] || flunk "$page links to $file"
            [[ -z $anchor ]] || anchors_of "$target" | grep -qxF "$anchor" || flunk "$page links to $file#$anchor"
        done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page")
    done
}

@test "the README lists every page, and each page that the source names exists" {
    cd "$PROJECT"
    for page in docs/*.md docs/reference/*.md; do
        grep -qF "($page)" README.md || flunk "the README lacks $page"
    done
    while read -r page; do
        [[ -e $page ]] || flunk "there is no $page"
    done < <(grep -rahoP '(?<![\w/])docs/[a-z/-]+\.md' cli contrib docs hooks lib mirrord schema tools | sort -u)
}

@test "every key of the config is in the manual" {
    pages=$(cat "$PROJECT"/docs/{reference/configuration,limits}.md)
    for key in $(jq -r '[.. | .properties? // {} | keys[]] | unique[]' "$PROJECT/schema/config.schema.json"); do
        grep -qE "[\`. ]${key}[\`.:]|^#+ $key$" <<<"$pages" || flunk "missing: $key"
    done
}

@test "every example of a config is valid" {
    new_server
    awk -v dir="$T" '/^```/ {file = ""} file {print > file} /^```yaml/ {file = dir "/example" ++n ".yaml"}' "${PAGES[@]}"
    for example in "$T"/example*.yaml; do
        grep -qE '^(apiVersion|spec|metadata):' "$example" && continue
        configure <"$example"
        run custody pushes -C "$SERVER"
        ((status == 0)) || flunk "$(<"$example")"
    done
}

@test "the commands of daily use run in a clone of the demo's fleet" {
    new_server
    cp -R "$PROJECT/contrib/demo/fleet/." .
    accepted
    commands=$(sed -n 's/^|.*| `\(custody .*\)` |$/\1/p' "$PROJECT/docs/daily-use.md")
    [[ $commands == *"custody check"* ]]
    run -0 bash -ex <<<"$commands"
}
