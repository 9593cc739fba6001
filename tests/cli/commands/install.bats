#!/usr/bin/env bats
# install, uninstall and doctor, on the kinds of host that they know.

load ../support/helpers

setup() {
    new_work_tree
    SERVER=$T/fleet.git
    git init -q --bare -b main "$SERVER"
    git remote add origin "$SERVER"
    layered_fleet
}

script() {
    write "$1"
    chmod +x "$1"
}

is_guarded() {
    accepted
    echo "broken: [" >core/broken.yaml
    refused
    says "error[yaml]"
}

hooks_state() {
    (cd "$SERVER" && find hooks* -printf '%p %y %m %l\n' -type f -exec cksum {} \; | sort && cat config)
}

@test "an admin's own hooks keep running, and find their neighbours and their input" {
    script "$SERVER/hooks/pre-receive" <<'EOF'
#!/bin/sh
exec "$0.d/policy"
EOF
    script "$SERVER/hooks/pre-receive.d/policy" <<<$'#!/bin/sh\n! grep -q frozen || { echo "it is frozen"; exit 1; }'
    printf '#!/bin/sh\ncat >>"%s"\n' "$T/landed" | script "$T/notify"
    ln -s ../../notify "$SERVER/hooks/post-receive"
    run -0 custody install -C "$SERVER"
    says "Your own pre-receive and post-receive still run first"
    is_guarded
    same "$(cut -d' ' -f3 "$T/landed")" refs/heads/main
    git checkout -q -b frozen HEAD~
    refused
    says "it is frozen"
}

@test "installing twice and uninstalling restores hooks and settings, and keeps the ledger" {
    script "$SERVER/hooks/pre-receive" <<<$'#!/bin/sh\ncat >/dev/null'
    git -C "$SERVER" config receive.advertisePushOptions false
    before=$(hooks_state)
    custody install -C "$SERVER"
    once=$(hooks_state)
    custody install -C "$SERVER"
    same "$(hooks_state)" "$once"
    is_guarded
    echo "policy: [" | configure
    custody uninstall -C "$SERVER"
    same "$(hooks_state)" "$before"
    accepted
    configure </dev/null
    same "$(custody pushes -C "$SERVER" --format json | jq length)" 2
}

@test "a path with a colon, a space and a quote works" {
    mv "$SERVER" "$T/it's a:fleet.git"
    SERVER="$T/it's a:fleet.git"
    git remote set-url origin "$SERVER"
    custody install -C "$SERVER"
    is_guarded
}

@test "a shared core.hooksPath guards only the repositories that were installed" {
    git config --global core.hooksPath "$T/hooks"
    script "$T/hooks/pre-receive" <<<$'#!/bin/sh\necho "shared hook"'
    git init -q --bare -b main "$T/second.git"
    git init -q --bare -b main "$T/plain.git"
    custody install -C "$SERVER"
    custody install -C "$T/second.git"
    custody uninstall -C "$T/second.git"
    is_guarded
    says "shared hook"
    for other in second plain; do
        run -0 git push "$T/$other.git" main
        says "shared hook"
    done
    custody uninstall -C "$SERVER"
    same "$(cd "$T" && find hooks*)" $'hooks\nhooks/pre-receive'
}

@test "Gitea and GitLab get a file in their hook directories, and --all skips wikis" {
    git init -q --bare "$T/forge/gitea/acme/fleet.git"
    git init -q --bare "$T/forge/gitea/acme/fleet.wiki.git"
    git init -q --bare "$T/forge/@hashed/6b/86/6b86.git"
    script "$T/forge/gitea/acme/fleet.git/hooks/pre-receive.d/gitea" <<<'#!/bin/sh'
    run -0 custody install --all -C "$T/forge"
    says "(Gitea or Forgejo)"
    says "(GitLab)"
    same "$(cd "$T/forge" && find . -name custody -type f | LC_ALL=C sort | xargs)" "$(xargs <<<"
        ./@hashed/6b/86/6b86.git/custom_hooks/post-receive.d/custody
        ./@hashed/6b/86/6b86.git/custom_hooks/pre-receive.d/custody
        ./gitea/acme/fleet.git/hooks/post-receive.d/custody ./gitea/acme/fleet.git/hooks/pre-receive.d/custody")"
    custody uninstall --all -C "$T/forge"
    prints_nothing find "$T/forge" -name custody -type f
}

@test "the ledger has the name that the forge or web server gives, and GitLab's page gets the refusal" {
    custody install -C "$SERVER"
    for variable in GITEA_PUSHER_NAME GL_USERNAME GL_USER REMOTE_USER CUSTODY_PUSHER; do
        commit
        env "$variable=$variable's user" git push -q origin main
    done
    same "$(custody pushes -C "$SERVER" --format json | jq '[.[].pusher | select(endswith(" user"))] | unique | length')" 5
    echo "broken: [" >core/broken.yaml
    GL_PROTOCOL=web refused
    says "GL-HOOK-ERR: error[yaml]"
}

@test "a shared repository's state is writable by its group under any umask" {
    git -C "$SERVER" config core.sharedRepository group
    (umask 077 && custody install -C "$SERVER")
    [[ $(stat -c %A "$SERVER/custody") == drwxrws* && $(stat -c %A "$SERVER/custody/ledger.db") == -rw-rw* ]]
    chmod g-w "$SERVER/custody/ledger.db"
    run -1 custody doctor -C "$SERVER"
    says "group cannot write $SERVER/custody/ledger.db"
    eval "$(sed -n 's/^ *fix: \(chgrp.*\)/\1/p' <<<"$output")"
    run -0 custody doctor -C "$SERVER"
}

@test "root's install belongs to the repository's owner" {
    ((EUID == 0)) || skip "needs root"
    chmod o+x "$BATS_RUN_TMPDIR"
    chown -R nobody: "$SERVER"
    custody install -C "$SERVER"
    prints_nothing find "$SERVER" ! -user nobody
    chown root "$SERVER/custody/ledger.db"
    run -1 custody doctor -C "$SERVER"
    says "fix: chown -R nobody"
}

@test "doctor finds a lost hook, and install repairs it" {
    custody install -C "$SERVER"
    accepted
    run -0 custody doctor -C "$SERVER"
    says "clusters/home"
    chmod -x "$SERVER/hooks/pre-receive"
    run -1 custody doctor -C "$SERVER"
    says "is not executable, so git skips it"
    script "$SERVER/hooks/pre-receive" <<<'#!/bin/sh'
    run -1 custody doctor -C "$SERVER" --format json
    same "$(jq -r '.[] | select(.health == "broken") | .fix' <<<"$output")" "custody install -C $SERVER"
    custody install -C "$SERVER"
    is_guarded
}

@test "a hook whose program is gone refuses pushes" {
    mkdir "$T/bin"
    cp "$(command -v custody)" "$(command -v custody-hook)" "$T/bin"
    "$T/bin/custody" install -C "$SERVER"
    rm "$T/bin/custody-hook"
    refused
    run -1 custody doctor -C "$SERVER"
    says "$T/bin/custody-hook, which is missing"
}

@test "a format that libgit2 cannot read is named, with the way out" {
    git init -q --bare --object-format=sha256 "$T/sha256.git"
    run -2 custody install -C "$T/sha256.git"
    says "--object-format=sha1"
    git init -q --object-format=sha256 "$T/sha256"
    run -2 custody check -C "$T/sha256"
    says "--object-format=sha1"
    git config -f "$SERVER/config" extensions.refStorage reftable
    run -1 custody doctor -C "$SERVER"
    says "git refs migrate"
    run -2 custody install -C "$HOME"
    says "is no git repository"
}

@test "root's doctor is refused a key that the daemon would be refused" {
    ((EUID == 0)) || skip "needs root"
    chmod o+x "$BATS_RUN_TMPDIR"
    custody install -C "$SERVER"
    (umask 077 && echo secret >"$T/token")
    echo "mirrors: [{name: forge, url: 'https://127.0.0.1:1/fleet.git', credentials: {token_file: '$T/token'}}]" | configure
    chown -R nobody: "$SERVER"
    run -1 custody doctor -C "$SERVER"
    says "checking as nobody"
    says "$T/token: Permission denied"
}

@test "install says so if git's user cannot run the hook" {
    ((EUID == 0)) || skip "needs root"
    chmod o+x "$BATS_RUN_TMPDIR"
    mkdir -m 700 "$T/bin"
    cp "$(command -v custody)" "$(command -v custody-hook)" "$T/bin"
    chown -R nobody: "$SERVER"
    run -0 "$T/bin/custody" install -C "$SERVER"
    says "as $T/bin is closed to that user"
    run -1 custody doctor -C "$SERVER"
    says "as $T/bin is closed to that user"
}
