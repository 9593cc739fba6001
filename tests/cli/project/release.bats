#!/usr/bin/env bats
# That what a release ships beside the programs covers all of them.

load ../support/helpers

@test "the man pages cover every program, command and unit" {
    bin=$(dirname "$(command -v custody)")
    python3 "$PROJECT/contrib/packaging/manpages.py" "$bin" "$PROJECT/docs" "$BATS_TEST_TMPDIR" 1
    cd "$BATS_TEST_TMPDIR"
    for program in "$bin"/custody*; do
        ls man?/"${program##*/}".?
        same "$("$program" --version)" "${program##*/} $(sed -n 's/^VERSION := //p' "$PROJECT/Makefile")"
    done
    for command in "$PROJECT"/cli/commands/*.c; do
        grep -qx ".SS $(basename "$command" .c)" man1/custody.1 || flunk "custody.1 lacks $command"
    done
    for unit in "$PROJECT"/contrib/systemd/*.service; do
        ls "$(sed -En 's/^Documentation=man:(.*)\((.)\)/man\2\/\1.\2/p' "$unit")"
    done
}
