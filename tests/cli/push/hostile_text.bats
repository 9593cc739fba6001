# Pushed text stays text in every output, and Secret values reach none.

load ../support/helpers

# A line break, escape sequences (7 and 8 bits), a direction override, a formula and markup.
HOSTILE='=1+1\nFORGED\r\e[2J\x9b2J\u202e<img src=x>](http://x)`\"];|@all'

setup() {
    new_server
    layered_fleet
    accepted
    mkdir "$T/out"
}

# keep NAME COMMAND...: saves all that it prints, whether it accepts or not.
keep() {
    "${@:2}" >>"$T/out/$1" 2>"$T/errors" || (($? == 1)) || flunk "could not run: $*: $(cat "$T/errors")"
    cat "$T/errors" >>"$T/out/errors.text"
}

# Pushes in audit mode, so that all of it is recorded, and saves every output.
keep_all_outputs() {
    echo 'policy: {mode: audit}' | configure
    keep push.text push "$@"
    for format in text json sarif markdown; do
        keep "check.$format" custody check --format "$format" HEAD^..HEAD
    done
    for format in text tsv json dot mermaid; do
        keep "tree.$format" custody tree --format "$format"
    done
    for format in text json csv; do
        keep "history.$format" custody history -C "$SERVER" --change created --format "$format"
        keep "pushes.$format" custody pushes -C "$SERVER" --format "$format"
    done
    keep diff.text custody diff HEAD^..HEAD
    for file in apps/*; do keep why.text custody why "$file"; done
    echo "mirrors: [{name: copy, url: 'file://$T/copy.git'}]" >>"$SERVER/custody/config.yaml"
    git init -q --bare "$T/copy.git"
    keep log.text custody-mirrord --once "$SERVER"
    keep status.text custody status -C "$SERVER"
}

# nowhere PATTERN FILE...
nowhere() {
    run env LC_ALL=C grep -aoP "$@"
    ((status == 1)) || flunk "found $1"
}

@test "hostile names and values forge no line, escape sequence, formula or markup" {
    local quoted="\"$HOSTILE\"" raw
    raw=$(printf '=1+1\nFORGED\r\e[2J\xc2\x9b\xff<img src=x>`"];|')
    {
        manifest v1 ConfigMap "$quoted" "$quoted" "$quoted: $quoted"
        echo "data: {$quoted: 1}"
        manifest v1 "$quoted" default kind
        kustomization "$quoted" "$quoted" "dependsOn: [{name: $quoted}]"
    } >"apps/$raw.yaml"
    config_map default stray >"$raw.yaml"
    printf 'clusters: [{name: %s, path: clusters/home}]\n' "$quoted" >.custody.yaml
    git add -A
    GIT_AUTHOR_NAME=$raw GIT_COMMITTER_NAME=$raw git commit -q -m "$raw" -m "Custody-Allow: ${raw#*$'\n'}" 2>/dev/null
    push() { REMOTE_USER=$raw GL_USERNAME=$raw git push -q "$@" origin HEAD; }
    keep_all_outputs -o "custody.allow=${raw#*$'\n'}" -o "custody.${raw#*$'\n'}"

    cd "$T/out"
    grep -q FORGED errors.text
    for file in check.* tree.* history.* diff.text why.text; do
        grep -q FORGED "$file" || flunk "$file does not show the hostile text"
    done
    nowhere '[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r.|\xc2[\x80-\x9f]|\xe2\x80\xae|\xff' ./*
    nowhere '^(remote: )?FORGED' ./*
    nowhere '<img' tree.mermaid
    nowhere '(?<!\\)"\];\|' tree.dot
    # shellcheck disable=SC2016 # these backticks are Markdown
    sed '/^```/,/^```/d; s/`` .* ``//g; /^<\(details\|div\)>/s,<code>[^<]*</code>,,g' check.markdown >prose
    nowhere '<img|[^\\]\]\(|@all' prose
    prints_nothing awk -F'\t' 'NF != 6' tree.tsv
    jq -e . ./*.json check.sarif >/dev/null
    python3 - history.csv pushes.csv <<'PYTHON'
import csv, sys
for name in sys.argv[1:]:
    rows = list(csv.reader(open(name)))
    assert len({len(row) for row in rows}) == 1, name
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@\t\r"))], name
PYTHON
}

# leaky NAME: an owner of its own for the files on standard input, so that each fault is reached.
leaky() {
    kustomization "$1" "./leaks/$1" "${@:2}" >>apps/leaks.yaml
    write "leaks/$1/in.yaml"
}

secret() {
    manifest v1 Secret flux-system "$1"
    printf '%b\n' "$2"
}

# shellcheck disable=SC2016 # for Flux to substitute
@test "no Secret value reaches an output or the ledger, whatever is wrong around it" {
    local count=0 from='postBuild: {substituteFrom: [{kind: Secret, name: vars}]}'
    secret vars 'stringData: {WORD: hunter2 x, BROKEN: "a: [hunter2", ALIAS: "*hunter2", MAP: "{hunter2: 1}"}' >apps/vars.yaml
    while read -r body; do
        count=$((count + 1))
        secret "s$count" "$body" | leaky "s$count" "$from"
    done <<'BODIES'
stringData: {a: hunter2}
data: {a: hunter2!}
data: {a: [hunter2]}
data: hunter2
stringData: {a: 8675309}
stringData: {a: !!int hunter2}
stringData: {a: *hunter2}
stringData: {a: "hunter2\\q"}
stringData: {a: "${hunter2"}
stringData: {a: {hunter2}}
stringData:\n  a: hunter2: x
type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: "{hunter2"}
BODIES
    for field in 'immutable: ${WORD}' 'binaryData:\n  a: ${WORD}' 'data:\n  a: ${BROKEN}' 'data:\n  a: ${ALIAS}' \
        'data:\n  ${WORD}: a' 'data:\n  a: ${WORD^^}' '  labels:\n    a: ${WORD}'; do
        count=$((count + 1))
        { manifest v1 ConfigMap default "c$count" && printf '%b\n' "$field"; } | leaky "c$count" "$from"
    done
    while read -r edits; do
        count=$((count + 1))
        secret "k$count" 'stringData: {a: hunter2}' | leaky "k$count"
        printf 'resources: [in.yaml]\n%s\n' "$edits" >"leaks/k$count/kustomization.yaml"
    done <<'EDITS'
secretGenerator: [{name: g, literals: [hunter2]}]
secretGenerator: [{name: g, literals: [a=hunter2, a=hunter2]}]
secretGenerator: [{name: g, envs: [in.yaml]}]
secretGenerator: [{name: g, literals: a=hunter2}]
patches: [{target: {kind: Secret}, patch: '[{"op": "test", "path": "/stringData/a", "value": "hunter2x"}]'}]
patches: [{patch: '{kind: Secret, metadata: {name: absent}, stringData: {a: hunter2}}'}]
patches: [{patch: 'stringData: {a: hunter2'}]
replacements: [{source: {kind: Secret, fieldPath: stringData.a, options: {delimiter: x, index: 5}}, targets: []}]
EDITS
    keep_all_outputs

    (($(jq '.findings | length' "$T/out/check.json") >= 20))
    sqlite3 "$SERVER/custody/ledger.db" .dump >"$T/out/ledger"
    nowhere '(?i)hunter2|aHVudGVyM|8675309' -r "$T/out" "$SERVER/custody"
}

# shellcheck disable=SC2016 # for Flux to substitute
@test "a Secret value stays hidden in a child that is handed it, and in a copy that differs" {
    local from='postBuild: {substituteFrom: [{kind: Secret, name: vars}]}'
    secret vars 'stringData: {WORD: hunter2}' >apps/vars.yaml
    {
        kustomization given ./given 'postBuild: {substitute: {GIVEN: "x ${WORD}"}}'
        kustomization labelled ./labelled 'commonMetadata: {labels: {a: "x ${WORD}"}}'
        manifest v1 ConfigMap default apps
        echo 'data: {key: "${WORD}"}'
    } | leaky parent "$from"
    { manifest v1 ConfigMap default given && printf '  labels:\n    a: ${GIVEN}\n'; } | write given/in.yaml
    config_map default labelled | write labelled/in.yaml
    keep_all_outputs

    same "$(jq -r '[.findings[] | select(.severity == "error") | .rule] | sort | join(" ")' "$T/out/check.json")" "duplicate-owner schema schema"
    sqlite3 "$SERVER/custody/ledger.db" .dump >"$T/out/ledger"
    nowhere hunter2 -r "$T/out" "$SERVER/custody"
}
