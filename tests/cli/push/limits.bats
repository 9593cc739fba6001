# Each limit, lowered so that passing it is quick. tests/bench/limits passes them at their defaults.

load ../support/helpers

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

@test "a file past a limit that is already on the branch can be removed, and the mirror follows" {
    git init -q --bare "$T/hub.git"
    claim default data >apps/data.yaml
    { repeat 2000 '# padding' && config_map default large; } >apps/large.yaml
    accepted
    echo "{limits: {file_size: 10k}, mirrors: [{name: hub, url: '$T/hub.git', known_as: ['$FLEET_URL']}]}" | configure
    git push -q "$T/hub.git" main
    git rm -q apps/large.yaml apps/data.yaml
    refused
    says "error[stateful-delete]"
    git checkout -q HEAD^ apps/data.yaml
    accepted
    says "an earlier version of apps/large.yaml exceeds a limit, and was not read"
    config_map default later >apps/later.yaml
    accepted
    run -0 custody-mirrord --once "$SERVER"
    same "$(git -C "$T/hub.git" rev-parse main)" "$(git rev-parse HEAD)"
    git checkout -q HEAD~3 apps/large.yaml
    passes file_size 10k apps/large.yaml
}

@test "large files are weighed together before any is read, and so are those of generators" {
    for name in a b c; do repeat 400 '# padding' >"$name.yaml"; done
    repeat 500 '# padding' >b.yaml
    passes push_size 10k b.yaml
    repeat 2000 padding >picture.png
    accepted
    repeat 1000 padding >apps/data
    overlay 'configMapGenerator:' "$(repeat 4 '- {name: a@, files: [data]}')"
    passes file_size 10k apps/kustomization.yaml:6
}

@test "the values and documents of a file are limited" {
    echo "a: [$(repeat 1000 a,)]" | thing a >apps/dense.yaml
    passes nodes 1000 apps/dense.yaml
    repeat 300 '---\n' >apps/empty.yaml
    passes nodes 1000 apps/empty.yaml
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
    run -1 git push -q origin "$(git commit-tree -p HEAD -m vast "$tree"):main"
    says "(limits.files)"
    says vast
}

@test "objects are limited, and an owner counts as several" {
    repeat 300 "$(config_map default a@)" >apps/many.yaml
    passes objects 200 apps/many.yaml
    repeat 20 "$(kustomization a@ ./core)" >apps/many.yaml
    passes objects 200 .yaml
}

@test "objects are counted over all clusters" {
    for name in a b c; do
        bootstrap "clusters/$name"
        repeat 80 "$(config_map default a@)" >"clusters/$name/many.yaml"
    done
    passes objects 200 clusters/c/
}

@test "many owners of one directory are refused by what the first of them cost" {
    repeat 100 "$(kustomization a@ ./base 'targetNamespace: a@')" >apps/many.yaml
    repeat 100 "$(config_map default a@)" | write base/many.yaml
    passes objects 9000 "100 Kustomizations build ./base"
    repeat 100 "$(kustomization a@ ./base 'targetNamespace: a@')" >apps/many.yaml
    echo "a: $(printf '%300000s' '' | tr ' ' a)" | thing a | write base/many.yaml
    passes memory 20M "100 Kustomizations build ./base"
}

@test "includes are limited in depth and in number, and a cycle is a failed build" {
    chain() {
        for level in {1..12}; do echo "resources: [../$((level + 1)), ../$((level + 1))/]" | write "$level/kustomization.yaml"; done
        echo "resources: [$1]" | write 13/kustomization.yaml
        echo 'resources: [../1]' >apps/kustomization.yaml
    }
    chain ''
    passes include_depth 8 kustomization.yaml
    chain ''
    passes includes 100 kustomization.yaml
    chain ../1
    configure </dev/null
    refused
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

# on_each_object COUNT KEY ENTRY: as many objects as entries.
on_each_object() {
    seq -f $'---\n{apiVersion: a/v1, kind: A, metadata: {name: a%g}}' "$1" >apps/settings.yaml
    overlay "$2:" "$(yes -- "- $3" | head -n "$1")"
}

IDLE_PATCH="{target: {name: '.*b'}, patch: '- {op: remove, path: /a}'}"

@test "work that grows faster than the files is limited, and work that does not is free" {
    on_each_object 2000 patches "$IDLE_PATCH"
    passes steps 1k apps/kustomization.yaml
    on_each_object 1000 labels '{pairs: {a: b}}'
    passes steps 1k apps/settings.yaml
    seq -f 'a%g: b' 20000 | thing a >apps/settings.yaml
    overlay 'patches:\n- target: {kind: Thing}\n  patch: |' "$(seq -f '    - {op: add, path: /b%g, value: c}' 4000)"
    passes steps 1k apps/kustomization.yaml
    on_each_object 2000 patches "$IDLE_PATCH"
    overlay
    accepted
}

@test "the work of a schema is limited" {
    manifest apiextensions.k8s.io/v1 CustomResourceDefinition '' things.example.org >apps/crd.yaml
    cat >>apps/crd.yaml <<EOF
spec:
  group: example.org
  names: {kind: Thing, plural: things}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {a: {type: array, items: {type: string,
      allOf: [$(seq -s, -f '{maxLength: %g}' 2000)]}}}}}
EOF
    echo "a: [$(yes a, | head -n 2000 | tr -d '\n')]" | thing a >apps/thing.yaml
    passes steps 1k apps/thing.yaml
}

@test "time is limited" {
    on_each_object 2000 patches "$IDLE_PATCH"
    CUSTODY_LIMIT_TICK=1s passes seconds 1000 apps/
}

@test "the time limit covers the whole push, not each ref" {
    export CUSTODY_LIMIT_TICK=1s
    echo 'limits: {seconds: 200}' | configure
    for n in $(seq 40); do
        config_map default "more-$n" >apps/more.yaml
        commit
        git branch "topic-$n"
    done
    run -0 git push -q origin topic-1
    lacks "(limits.seconds)"
    run git push -q origin 'refs/heads/topic-*'
    says "(limits.seconds)"
}

@test "on_error does not excuse a limit that is passed before any ref is heard" {
    local options
    mapfile -t options < <(seq -f '--push-option=custody.%060000g' 20)
    echo '{on_error: accept, limits: {memory: 1M}}' | configure
    refused "${options[@]}"
    output=$(tail -n 4 <<<"$output" | cut -c -200)
    says "custody: error[limit] the push needs more"
}

@test "once a ref has passed a limit, other branches get no advice" {
    repeat 2000 '# padding' >apps/large.yaml
    echo 'limits: {file_size: 10k}' | configure
    commit
    run -0 git push -q origin HEAD:refs/heads/{a,b,c}
    same "$(grep -c limits.file_size <<<"$output")" 1
}

@test "refs are limited" {
    for tag in a b c; do git tag "$tag"; done
    echo 'limits: {refs: 2}' | configure
    run -1 git push -q origin --tags
    says "(limits.refs)"
    git push -q origin a b
}

@test "an owner that has long been failing does not make a harmless push pass the time limit" {
    echo 'a: [' >apps/broken.yaml
    accepted -o custody.allow=yaml
    for number in $(seq 150); do
        config_map default "n$number" >core/settings.yaml
        commit
    done
    config_map default stray >stray.yaml
    commit
    echo 'limits: {seconds: 1000}' >"$CUSTODY_CONFIG"
    CUSTODY_LIMIT_TICK=1s run -0 custody check HEAD^..HEAD
}
