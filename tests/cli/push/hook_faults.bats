# A sample of the faults that tests/conformance/hook-faults plays at every step.

load ../support/helpers

survives() {
    run -0 "$PROJECT/tests/conformance/hook-faults" --sample 4 "$1"
    says "0 wrong"
}

@test "a failed allocation accepts nothing harmful, and loses no row" {
    survives memory
}

@test "a full disk accepts nothing harmful, and loses no row" {
    survives disk
}

@test "a killed hook accepts nothing harmful, and doubles no row" {
    survives kill
}
