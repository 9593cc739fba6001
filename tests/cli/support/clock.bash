# Moving the clocks of every program that a test starts from then on. Load it after helpers.
# shellcheck disable=SC2154 # variables are shared with bats and with the tests

move_clocks() {
    export CLOCK_FILE=$T/clock LD_PRELOAD=${CUSTODY_BIN:-$PROJECT/build/bin}/clock-shim.so
    export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0
    [[ -f $LD_PRELOAD ]] || flunk "$LD_PRELOAD is not built" || return
    echo "${CLOCK_PASSED:-0} ${CLOCK_SET:-0}" >"$CLOCK_FILE.new"
    mv "$CLOCK_FILE.new" "$CLOCK_FILE"
}

# time_passes SECONDS
time_passes() {
    CLOCK_PASSED=$((${CLOCK_PASSED:-0} + $1))
    move_clocks
}

an_hour_passes() {
    time_passes 3600
}

# set_clock SECONDS: the wall clock is that far ahead from now on, and no time passes.
set_clock() {
    CLOCK_SET=$1
    move_clocks
}
