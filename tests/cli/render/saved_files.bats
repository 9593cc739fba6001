# Files as people save them give the same result as the clean file where Flux gives it, and otherwise
# a message that names the cause.

load ../support/helpers
load ../support/kpt

crlf() { sed 's/$/\r/'; }
bom() { printf '\xef\xbb\xbf' && cat; }
notepad() { crlf | bom; }
no_last_newline() { printf %s "$(cat)"; }
trailing_spaces() { sed 's/$/  /'; }
empty_documents() { printf '# about\n---\n\n---\n' && cat && printf -- '---\n# end\n---\n'; }
comments() { sed 's/$/ # caf\xc3\xa9/'; }
utf16() { printf '\xff\xfe' && iconv -t UTF-16LE; }
old_mac() { tr '\n' '\r'; }
as_json() { python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout, indent="\t")'; }

# One file of each kind that people write, each with an effect on `result`.
setup() {
    new_work_tree
    bootstrap home
    kustomization apps ./apps 'postBuild: {substitute: {WHO: ada}}' | write home/apps.yaml
    kustomization plain ./plain | write home/plain.yaml
    # shellcheck disable=SC2016 # for Flux to substitute
    { config_map default '${WHO}' && printf 'immutable: true\n'; } | write apps/settings.yaml
    printf 'resources:\n  - settings.yaml\nnamePrefix: a-\npatches:\n  - path: patch.yaml\n' >apps/kustomization.yaml
    # shellcheck disable=SC2016
    { manifest v1 ConfigMap default '${WHO}' && echo 'data: {more: patched}'; } >apps/patch.yaml
    claim default data | write plain/claim.yaml
    config_map default ignored >plain/ignored.yaml
    echo /plain/ignored.yaml >.sourceignore
    printf 'clusters:\n  - {name: named, path: home}\n' >.custody.yaml
    printf 'policy:\n  rules: {never-applied: "off"}\n' >"$CUSTODY_CONFIG"
    config_map default stray | write stray/settings.yaml
    inventory package
    config_map default packaged >package/settings.yaml
    YAML_FILES=(package/Kptfile home/apps.yaml apps/{settings,kustomization,patch}.yaml plain/claim.yaml .custody.yaml "$CUSTODY_CONFIG")
}

result() {
    custody tree --format tsv
    custody render flux-system/apps
    custody check --all
}

# resave FILTER FILE...
resave() {
    for file in "${@:2}"; do
        "$1" <"$file" >"$T/saved"
        cp "$T/saved" "$file"
    done
}

# same_when_saved FILTER FILE...
same_when_saved() {
    local clean
    clean=$(result 2>&1)
    [[ $clean == *"named"*"a-ada"*"more: patched"* && $clean != *ignored* && $clean != *warning* ]]
    tar -cPf "$T/clean.tar" "${@:2}"
    resave "$@"
    run -0 result
    same "$1: $output" "$1: $clean"
    tar -xPf "$T/clean.tar"
}

@test "line ends, a byte order mark, spaces, comments and JSON change nothing in YAML" {
    for form in crlf bom notepad no_last_newline trailing_spaces comments as_json; do
        same_when_saved "$form" "${YAML_FILES[@]}"
    done
}

@test "empty documents change nothing in manifests and config" {
    same_when_saved empty_documents home/apps.yaml apps/settings.yaml plain/claim.yaml .custody.yaml "$CUSTODY_CONFIG"
}

@test "UTF-16, as PowerShell writes it, is read" {
    same_when_saved utf16 "${YAML_FILES[@]}"
}

@test "documents that kustomize drops from UTF-16, or between bare CRs, are a warning" {
    for form in utf16 old_mac; do
        { claim default data && config_map default second; } | "$form" >plain/claim.yaml
        run -0 custody check --all
        says "warning[ambiguous-yaml]"
        says "plain/claim.yaml"
    done
}

@test "line ends and spaces change nothing in .sourceignore" {
    for form in crlf no_last_newline trailing_spaces; do
        same_when_saved "$form" .sourceignore
    done
}

@test "a byte order mark spoils the first rule of .sourceignore, as it does in Flux" {
    resave bom .sourceignore
    run -0 custody tree --format tsv
    says ignored
}

# refused_with START LINE CAUSE: each file is refused if it starts like that.
refused_with() {
    for file in "${YAML_FILES[@]}"; do
        cp "$file" "$T/clean"
        { printf '%b\n' "$1" && cat "$T/clean"; } >"$file"
        run ! custody check --all # 2 for .custody.yaml, else 1
        says "$file:$2"
        says "$3"
        cp "$T/clean" "$file"
    done
}

@test "another encoding, a tab and what pasting leaves are refused with file, line and cause" {
    refused_with '# caf\xe9' 1 "save the file as UTF-8"
    refused_with 'a:\n\tb: c' 2 "a tab is used to indent"
    refused_with 'a: b\nc:\xc2\xa0d\ne: f' 2 "no-break space"
    refused_with '```yaml' 1 "code fence"
    refused_with 'a: b\n<<<<<<< HEAD\nc: d' 2 "merge conflict"
}

@test "wrapping a claim in a List, renaming its file and making it executable are no change" {
    commit
    changes_nothing() {
        commit
        run -0 custody check --format json HEAD^..HEAD
        same "$(jq -c '[.findings, .changes]' <<<"$output")" '[[],[]]'
    }
    printf '{"apiVersion": "v1", "kind": "List", "items": [%s]}' "$(as_json <plain/claim.yaml)" >"$T/list"
    cp "$T/list" plain/claim.yaml
    changes_nothing
    mkdir 'plain/données (old)'
    mv plain/claim.yaml 'plain/données (old)/卷 1.yml'
    changes_nothing
    chmod +x plain/*/*.yml
    changes_nothing
}

@test "a claim saved under a name that Flux skips, or as a symlink, is a deletion" {
    commit
    for name in claim.json claim.YAML claim.yaml.txt; do
        git mv plain/claim.yaml "plain/$name"
        run -1 custody check
        says "error[stateful-delete]"
        git reset -q --hard
    done
    mv plain/claim.yaml stray/real
    ln -s ../stray/real plain/claim.yaml
    run -1 custody check
    says "error[stateful-delete]"
}

@test "a symlink out of the repository reads nothing from the server" {
    config_map default outside >"$T/outside.yaml"
    for target in "$T/outside.yaml" ../../outside.yaml settings.yaml; do
        ln -sf "$target" "$T/link"
        mv -T "$T/link" apps/settings.yaml
        run ! custody check --all
        says "error[build]"
        says "settings.yaml"
        lacks "default/a-outside"
    done
}

@test "a submodule that nothing reads is no fault" {
    commit
    git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),plain/vendor"
    git commit -q -m submodule
    run -0 custody check HEAD^..HEAD
    lacks warning
}
