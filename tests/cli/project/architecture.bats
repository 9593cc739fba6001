#!/usr/bin/env bats
# What docs/ARCHITECTURE.md promises of the source.

load ../support/helpers

setup() {
    cd "$PROJECT" || return
}

rule_names() {
    sed -n 's/^ *X(RULE_[A-Z_]*, "\([a-z-]*\)".*/\1/p' lib/model/rule.c
}

@test "includes point one way, in the order of the table of modules" {
    # shellcheck disable=SC2016 # the backticks are Markdown
    mapfile -t modules < <(sed -n 's/^| `lib\/\([a-z]*\)` .*/\1/p' docs/ARCHITECTURE.md)
    same "$(printf '%s\n' "${modules[@]}" | sort | xargs)" "$(cd lib && echo *)"
    below=
    for module in "${modules[@]}"; do
        below+="${below:+|}$module"
        same "$(grep -rE '^#include "[a-z]+/' "lib/$module" | grep -vE "\"($below|schema)/")" ""
    done
}

@test "the plan, the timeline and the push name no reconciler" {
    same "$(grep -rnE '"reconcilers/|GROUP_FLUX|_reconciler\b|"(Kustomization|HelmRelease|ResourceGroup)"|fluxcd|kpt\.dev' \
        lib/plan lib/timeline lib/push | grep -v each_reconciler)" ""
}

@test "every header opens with what it is for" {
    same "$(find lib cli hooks mirrord fetcher -name '*.h' -exec awk 'FNR == 1 && !/^\/\*/ {print FILENAME}' {} +)" ""
}

@test "the hook does not load libcurl" {
    run -0 readelf -d "$(command -v custody-hook)"
    says libc.so
    lacks libcurl
}

@test "custody starts without libcurl and libmicrohttpd" {
    run -0 readelf -d "$(command -v custody)"
    says libc.so
    lacks libcurl
    lacks libmicrohttpd
}

@test "every rule has its page, and a row in the table of rules" {
    rules=$(rule_names | sort)
    same "$(basename -s .md docs/rules/*.md | sort)" "$rules"
    for rule in $rules; do
        grep -qE "^\| \[?\`$rule\`" docs/rules.md || flunk "docs/rules.md lacks $rule"
    done
}

@test "the config's JSON Schema has the keys that the program reads, and the rules" {
    read_keys=$(cat lib/config/*.[ch] | tr -d '\n' | grep -oE 'reader_keys\([^;]*WORDS\([^;]*;|LAYOUT_KEYS "[^L]*' |
        sed 's/.*WORDS(//' | grep -oE '"[a-z_]+"' | tr -d '"' | LC_ALL=C sort -u)
    same "$(jq -r '[.. | .properties? // {} | keys[]] | unique[]' schema/config.schema.json)" "$read_keys"
    same "$(jq -r '."$defs".rule.enum[]' schema/config.schema.json)" "$(rule_names)"
}

twice_named_types() {
    grep -rhoP '^\} \K\w+(?=;)' lib cli fetcher hooks mirrord | sort | uniq -d
}

@test "no two types have one name" {
    prints_nothing twice_named_types
}
