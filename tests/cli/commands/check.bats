#!/usr/bin/env bats
# `custody check`, and what all commands share.

load ../support/helpers

setup() {
    new_work_tree
    layered_fleet
    claim default data >core/data.yaml
    commit
}

rules_found() {
    custody check "$@" --format json | jq -r '[.findings[].rule] | join(" ")'
}

@test "the work tree is judged before a commit, from any directory in it, and nothing is written" {
    mv core/data.yaml infra/
    before=$(find "$T/work/.git" -type f -exec cksum {} +)
    cd apps
    run -1 custody check --format json
    same "$(jq -c '[.accepted, (.findings[] | .rule, .severity, .cluster, .object.kind, .file, .line), (.changes[] | .change, .from, .to, .outcome)]' <<<"$output")" \
        '[false,"unsafe-move","error","clusters/home","PersistentVolumeClaim","infra/data.yaml",2,"moved","flux-system/core","flux-system/infra","deleted"]'
    same "$(find "$T/work/.git" -type f -exec cksum {} +)" "$before"
}

@test "files that git ignores and empty directories are not in the work tree" {
    echo '*.local.yaml' >.gitignore
    echo "broken: [" >core/scratch.local.yaml
    prints_nothing rules_found
    git add -f core/scratch.local.yaml
    same "$(rules_found)" yaml
    git rm -qf core/scratch.local.yaml
    rm apps/settings.yaml
    same "$(rules_found)" build
}

@test "unpushed commits count, and what others pushed does not" {
    git clone -q . "$T/clone"
    claim default theirs >core/theirs.yaml
    commit
    cd "$T/clone"
    git fetch -q
    git rm -q core/data.yaml
    commit
    run -1 custody check
    says "default/data"
    lacks "theirs"
    same "$(rules_found origin/main...HEAD)" stateful-delete
    same "$(rules_found origin/main..HEAD)" "stateful-delete stateful-delete"
}

@test "an old fault shows only with --all, also in a plain directory" {
    echo "broken: [" >apps/broken.yaml
    commit
    config_map default more >core/more.yaml
    commit
    run -0 custody check HEAD~..HEAD
    same "$(rules_found --all)" yaml
    same "$(rules_found --rev HEAD~)" yaml
    rm -rf .git
    same "$(rules_found -C .)" yaml
}

@test "misuse exits 2 and says what is accepted" {
    run -2 custody chekc
    says "did you mean 'check'?"
    run -2 custody check --fromat json
    says "did you mean --format?"
    run -2 custody check --format xml
    says "text, json, sarif or markdown"
    run -2 custody check HEAD..nowhere
    says "'nowhere' names no commit"
    run -2 custody check a b
    says "unexpected argument 'b'"
    run -2 custody -C "$T/absent" check
    says "is no directory"
}

@test "every command has help with an example" {
    commands=$(custody --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    (($(wc -w <<<"$commands") >= 18))
    for command in $commands; do
        run -0 custody "$command" --help
        [[ $output == *$'Example:\n  '*"custody $command"* ]] || flunk "$command has no example"
    done
    for program in custody-hook custody-mirrord; do
        run -0 "$program" --help
        [[ ${output,,} == *example:* ]]
    done
}

@test "the pre-push recipe stops a push before it is sent" {
    git init -q --bare -b main "$T/unguarded.git"
    git remote add origin "$T/unguarded.git"
    cp "$PROJECT/contrib/recipes/pre-push" .git/hooks/
    git push -q origin main
    git rm -q core/data.yaml
    run -1 push
    says "error[stateful-delete]"
    run -0 git push origin main:side
    says "error[stateful-delete]"
    git push -q origin :side
}

@test "bash completes commands, options, their choices and rules" {
    # shellcheck source=../../../contrib/completions/custody.bash
    source "$PROJECT/contrib/completions/custody.bash"
    completes() {
        COMP_WORDS=(custody "$@") COMP_CWORD=$#
        _custody
        echo "${COMPREPLY[*]}"
    }
    same "$(completes -C tree hi)" history
    same "$(completes check --fo)" --format
    same "$(completes check --format '')" "text json sarif markdown"
    same "$(completes explain uns)" "unsafe-move unsettled unseen"
    same "$(completes charts '')" "fetch add"
    prints_nothing completes charts add ''
    prints_nothing completes why ''
}

@test "a shallow clone can be checked" {
    commit
    commit
    git rm -q core/data.yaml
    commit $'Drop the claim\n\nCustody-Allow: stateful-delete'
    git clone -q --depth 2 "file://$PWD" "$T/shallow"
    for range in HEAD~..HEAD HEAD~...HEAD; do
        run -0 custody check -C "$T/shallow" "$range"
        says "PersistentVolumeClaim/default/data"
    done
}

@test "a word that is near nothing gets no guess, and an empty directory a hint" {
    run -2 custody init
    lacks "did you mean"
    run -2 custody check --fromat=json
    says "did you mean --format?"
    run -0 custody check -C "$HOME"
    says "found no root of Flux or Argo CD and no manifests in $HOME"
    run -0 custody check
    lacks "found no"
}

@test "a path may start at the current directory, at the top, or at the root" {
    cd clusters/home
    for path in layers.yaml clusters/home/layers.yaml ../home/layers.yaml "$(pwd -P)/layers.yaml"; do
        run -0 custody why "$path"
        says "clusters/home/layers.yaml reaches cluster clusters/home"
    done
    claim default decoy | write core/data.yaml
    run -0 custody why core/data.yaml
    says "flux-system/core"
    [[ $output != *clusters/home/core* ]]
    cd flux-system
    run -0 custody render --path .
    says "kind: GitRepository"
    run -1 custody render -C "$T/work" --path .
    run -0 custody tree --cluster ./clusters/home/
}

@test "where a server's HEAD names no branch, the commands read the deploy branch" {
    git init -q --bare -b trunk "$T/server.git"
    git push -q "$T/server.git" main
    for command in tree "check --all" "why core/data.yaml"; do
        # shellcheck disable=SC2086 # a command with its argument
        run -0 custody $command -C "$T/server.git"
        says "from 4 Kustomizations"
    done
}

@test "check --all says that old faults block no push, and why gives no advice on applying a README" {
    echo "broken: [" >core/broken.yaml
    echo "Notes" >README.md
    run -1 custody check --all
    says "a push is refused only for those that it introduces"
    lacks "go ahead anyway"
    rm core/broken.yaml
    run -0 custody why README.md
    says "It holds no Kubernetes object"
    lacks "fix:"
}
