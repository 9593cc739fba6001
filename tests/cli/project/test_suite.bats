#!/usr/bin/env bats
# That the tests and their helpers can fail.

load ../support/helpers

# Prints the lines that join statements with &&, whose left side errexit does not watch.
joined_statements() {
    perl -ne 'my $line = $_;
        1 while s/"[^"]*"|\x27[^\x27]*\x27|\[\[.*?\]\]|\([^()]*\)|\{[^{}]*\}//;
        print "$ARGV: $line" if / && / && !/&& (continue|return|break)|^\s*(if|elif|while|until|#|\{)|\|\||[()]|\\$/' "$@"
}

@test "no test joins statements with &&" {
    echo '    says "a" && says "b"' >"$BATS_TEST_TMPDIR/joined"
    run -0 joined_statements "$BATS_TEST_TMPDIR/joined"
    says 'says "b"'
    prints_nothing joined_statements "$PROJECT"/tests/cli/*/*.bats
}

@test "no assertion passes on a crash" {
    run -1 prints_nothing false
    run bash -c 'echo words; kill -TERM $$'
    if says words; then false; fi
    if lacks other; then false; fi
}

@test "a run of scripts fails if all were skipped" {
    cd "$BATS_TEST_TMPDIR"
    printf '#!/bin/sh\nexit 77\n' >skips
    printf '#!/bin/sh\n' >passes
    chmod +x skips passes
    run -1 "$PROJECT/tools/run-each" ./skips
    run -0 "$PROJECT/tools/run-each" ./skips ./passes
}
