# The fuzzers' seeds and past findings, replayed without libFuzzer.

load ../support/helpers

@test "every seed is valid input, and no past finding breaks a promise" {
    for dir in "$PROJECT"/tests/fuzz/seeds/*; do
        run -0 fuzz-replay "${dir##*/}" "$dir"/*
        says "valid $dir/"
        same "$(grep -v /found- <<<"$output" | grep -v '^valid ')" ""
    done
}
