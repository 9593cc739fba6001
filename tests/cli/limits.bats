# Each limit, lowered so that passing it is quick. tests/bench/limits passes them at their defaults.

load helpers

setup() {
    new_server
    layered_fleet
    accepted
}

# passes LIMIT VALUE FILE: the push is refused for that, even where errors of the hook are accepted.
passes() {
    echo "{on_error: accept, limits: {$1: $2}}" | configure
    refused
    says "error[limit]"
    says "(limits.$1)"
    says "$3"
    git reset -q --hard HEAD^
}

# repeat COUNT TEXT: a line for each number up to COUNT, which stands in for every @.
repeat() {
    for ((i = 1; i <= $1; i++)); do printf '%b\n' "${2//@/$i}"; done
}

# thing NAME: an object of no known schema, with its further lines from standard input.
thing() {
    manifest example.org/v1 Thing default "$1"
    cat
}

overlay() {
    echo 'resources: [settings.yaml]' | cat - <(printf '%b\n' "$@") >apps/kustomization.yaml
}

substituted() {
    kustomization more ./more "postBuild: {substitute: {A: $1}}" >apps/more.yaml
    echo "a: \"$2\"" | thing a | write more/in.yaml
}

@test "a large file is refused only if an owner reads it" {
    repeat 2000 '# padding' | tee apps/large.yaml >notes.yaml
    passes file_size 10k apps/large.yaml
    repeat 2000 '# padding' >notes.yaml
    accepted
}

@test "nesting is limited in YAML, in directories and in variables" {
    echo "a: $(repeat 30 '[')" | thing a >apps/deep.yaml
    passes nesting 20 apps/deep.yaml
    config_map default deep | write "apps/$(repeat 30 d/ | tr -d '\n')in.yaml"
    passes nesting 20 apps/d/d/
    # shellcheck disable=SC2016 # for Flux to substitute
    substituted a "$(repeat 30 '${A:=' | tr -d '\n')"
    passes nesting 20 more/in.yaml
}

@test "aliases are limited in one file, and in all together" {
    aliases() { printf 'a: &a [x, x, x, x]\nb: &b [*a, *a, *a, *a]\nc: &c [*b, *b, *b, *b]\nd: [*c, *c, *c, *c]\n'; }
    aliases | thing a >apps/bomb.yaml
    passes alias_nodes 100 apps/bomb.yaml
    for name in {a..j}; do aliases | thing "$name" >"apps/bomb-$name.yaml"; done
    passes alias_nodes 500 apps/bomb-
}

@test "a few git objects that describe a vast tree are refused" {
    local tree entry
    entry="100644 blob $(git hash-object -w /dev/null)"
    for _ in {1..9}; do
        tree=$(repeat 10 "$entry\t@" | git mktree)
        entry="040000 tree $tree"
    done
    tree=$({ git ls-tree HEAD && printf '%s\tvast\n' "$entry"; } | git mktree)
    echo 'limits: {files: 1000}' | configure
    run ! git push -q origin "$(git commit-tree -p HEAD -m vast "$tree"):main"
    says "(limits.files)"
    says vast
}

@test "objects are limited, and an owner counts as several" {
    repeat 300 "$(config_map default a@)" >apps/many.yaml
    passes objects 200 apps/many.yaml
    repeat 20 "$(kustomization a@ ./core)" >apps/many.yaml
    passes objects 200 .yaml
}

@test "includes are limited in depth and in number, and a cycle is a failed build" {
    chain() {
        for level in {1..12}; do echo "resources: [../$((level + 1)), ../$((level + 1))/]" | write "$level/kustomization.yaml"; done
        echo "resources: [$1]" | write 13/kustomization.yaml
        echo 'resources: [../1]' >apps/kustomization.yaml
    }
    chain '' && passes include_depth 8 kustomization.yaml
    chain '' && passes includes 100 kustomization.yaml
    chain ../1 && configure </dev/null && refused
    says "error[build]"
    says cycle
}

@test "patches, replacements and variables that keep doubling a value are refused" {
    overlay 'patches:\n- target: {kind: ConfigMap}\n  patch: |' "$(repeat 40 '    - {op: copy, from: /data, path: /data/a@}')"
    passes expansion 1M apps/
    overlay 'replacements:' "$(repeat 40 '- source: {kind: ConfigMap, fieldPath: data.key}
  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.key], options: {delimiter: u, index: -1}}]')"
    passes expansion 1M apps/
    # shellcheck disable=SC2016
    substituted aaaaaaaa "$(repeat 20 '${A//a/' | tr -d '\n')a$(repeat 20 '}' | tr -d '\n')"
    passes expansion 1M more/in.yaml
}

@test "slow patterns are refused, also where each match alone is quick enough" {
    repeat 50 "$(config_map default aaaaaaaaaaaaaaaab-@)" >apps/settings.yaml
    overlay "patches: [{target: {name: '(a|aa)+b'}, patch: '- {op: remove, path: /data}'}]"
    passes regex_steps 100k apps/kustomization.yaml
    # shellcheck disable=SC2016
    substituted "$(repeat 2000 a | tr -d '\n')" '${A#*a*b}'
    passes regex_steps 100k more/in.yaml
    seq -f '*a?%g' 5000 >.sourceignore
    passes regex_steps 10k .sourceignore
}

@test "memory is limited" {
    seq -f 'a%g: b' 100000 | thing a >apps/large.yaml
    passes memory 4M apps/large.yaml
}

@test "time is limited" {
    # Each of ten thousand patches visits each of ten thousand objects.
    seq -f '---%g' 10000 | sed 's/---\(.*\)/---\n{apiVersion: a\/v1, kind: A, metadata: {name: a\1}}/' >apps/settings.yaml
    overlay 'patches:' "$(yes -- "- {target: {labelSelector: a}, patch: '- {op: remove, path: /a}'}" | head -n 10000)"
    passes seconds 1 apps/
}

@test "refs are limited" {
    for tag in a b c; do git tag "$tag"; done
    echo 'limits: {refs: 2}' | configure
    run ! git push -q origin --tags
    says "(limits.refs)"
    git push -q origin a b
}
