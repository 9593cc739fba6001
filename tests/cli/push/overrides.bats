#!/usr/bin/env bats
# Whose authority an allowance has, how it comes with a merged change, and its reason.

load ../support/helpers
load ../support/rules

ALLOW=stateful-delete:PersistentVolumeClaim/db/data

setup() {
    new_server
    configure <<<'policy: {allow: {"*": [ada]}}'
    layered_fleet
    claim db data >core/data.yaml
    claim db logs >core/logs.yaml
    accepted
}

# topic PUSHER MESSAGE [GIT_PUSH_OPTION...]: pushes the branch topic, which deletes the claim data.
topic() {
    git checkout -q -B topic main
    git rm -q core/data.yaml
    git commit -q -m "$2"
    GL_USER=$1 run -0 git push -q -f "${@:3}" origin topic
}

# merge HOW: makes on main what that button of a forge would, after an unrelated commit.
merge() {
    git checkout -q main
    take_back
    config_map default "$1" >apps/other.yaml
    commit
    case $1 in
    merge) git merge -q --no-ff --no-edit topic ;;
    squash) git merge -q --squash topic && git commit -q -m "Squashed" -m "$(git log -1 --format=%b topic)" ;;
    rebase) git cherry-pick --allow-empty main..topic ;;
    esac >/dev/null
}

used() {
    sqlite3 "$SERVER/custody/ledger.db" "SELECT via, granted_by, reason FROM allowances
        WHERE uses > 0 AND ref = 'refs/heads/main' ORDER BY push DESC LIMIT 1"
}

@test "merging, squashing or rebasing a trailer adds no authority to it" {
    topic bot "Drop it"$'\n\n'"Custody-Allow: $ALLOW"
    says "bot may not allow stateful-delete"
    for how in merge squash rebase; do
        merge "$how"
        GL_USER=ada refused
        says "was first pushed by bot"
    done
}

@test "a trailer from a fork counts only where anyone may allow the rule" {
    git checkout -q -b topic
    git rm -q core/data.yaml
    git commit -q -m "Drop it" -m "Custody-Allow: $ALLOW"
    git -C "$SERVER" fetch -q "$PWD" topic:refs/pull/1/head
    for how in merge squash; do
        merge "$how"
        GL_USER=ada refused
        says "an unknown pusher may not allow"
    done
    configure </dev/null
    GL_USER=bob accepted
    same "$(used)" "trailer|an unknown pusher|"
}

@test "what was allowed on a branch holds for its merge, squash or rebase, by anyone" {
    for how in merge squash rebase; do
        git checkout -q main
        claim db data >core/data.yaml
        accepted
        topic ada "Drop it" -o "custody.allow=$ALLOW" -o "custody.reason=it is empty"
        merge "$how"
        GL_USER=bob accepted
        says "it was given on refs/heads/topic by ada: it is empty"
        same "$(used)" "push-option|ada|it is empty"
    done
    claim db data >core/data.yaml
    accepted
    git rm -q core/data.yaml
    GL_USER=bob refused
}

@test "it holds only for that change, and for what it excused there" {
    git checkout -q -b topic
    config_map default note >apps/note.yaml
    git rm -q core/data.yaml
    GL_USER=ada accepted -o custody.allow=stateful-delete
    git checkout -q main
    git rm -q core/data.yaml
    GL_USER=bob refused
    merge squash
    git rm -q core/logs.yaml
    GL_USER=bob refused
    says "error[stateful-delete] PersistentVolumeClaim/db/logs"
    says "allowed[stateful-delete] PersistentVolumeClaim/db/data"
}

@test "ada approves a bot's branch with a trailer of her own" {
    topic bot "Drop it"$'\n\n'"Custody-Allow: $ALLOW"
    git commit -q --allow-empty -m "Approve" -m "Custody-Allow: $ALLOW"$'\n'"Custody-Reason: unused since May"
    GL_USER=ada run -0 git push -q origin topic
    merge squash
    GL_USER=bot accepted
    same "$(used)" "trailer|ada|unused since May"
}

@test "require_reason asks for one in each of the three ways" {
    configure <<<'policy: {require_reason: true}'
    git rm -q core/data.yaml
    refused
    says "an allowance has to say why"
    refused -o "custody.allow=$ALLOW" -o custody.reason=
    says "add -o custody.reason=TEXT"
    git commit -q --allow-empty -m "Drop it" -m "Custody-Allow: $ALLOW"
    refused
    says "add the trailer Custody-Reason"
    run -2 custody allow -C "$SERVER" "$ALLOW"
    says "add --reason"
    custody allow -C "$SERVER" "$ALLOW" --reason "moved to S3"
    accepted
    says "moved to S3"
}

@test "a grant takes short names, and one that can match nothing is warned of" {
    bootstrap clusters/away
    kustomization core ./core | write clusters/away/core.yaml
    accepted
    run -0 custody allow -C "$SERVER" stateful-delete:pvc/db/dtaa stateful-delete:pvc/db/data@clusters/hoem
    says "pvc/db/dtaa matches no error of a recent push, and nothing that is deployed"
    says "check its spelling and its cluster"
    run -0 custody allow -C "$SERVER" stateful-delete:pvc/db/data
    says "matches in several clusters (clusters/away, clusters/home)"
    run -0 custody allow -C "$SERVER" 'stateful-delete:pvc/db/data@*' 'build:core/data.yaml@*'
    lacks warning
    git rm -q core/data.yaml
    accepted
}

@test "a squash that edits or drops a part of the branch adds no authority either" {
    git checkout -q -b topic
    config_map default note >apps/note.yaml
    git rm -q core/data.yaml
    commit "Drop it"$'\n\n'"Custody-Allow: $ALLOW"
    GL_USER=bot run -0 git push -q origin topic
    merge squash
    git rm -q apps/note.yaml
    git commit -q --amend --no-edit
    GL_USER=ada refused
    says "was first pushed by bot"
}

@test "a grant that served a branch lets its merge pass only while it is open" {
    custody allow -C "$SERVER" stateful-delete
    git checkout -q -b other
    git rm -q core/logs.yaml
    accepted
    topic bot "Drop it"
    merge squash
    accepted
    git merge -q --no-edit other
    refused
    says "error[stateful-delete] PersistentVolumeClaim/db/logs"
}
