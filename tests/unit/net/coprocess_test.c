#include "net/coprocess.h"
#include "tests/support/unit.h"

static Coprocess *start(const char *script, Millis silence) {
    Strings command = str_split(arena, "sh -c", ' '), variables = str_split(arena, "HOME=/given", ' ');
    vec_push(arena, &command, script);
    Coprocess *process = coprocess_start(arena, &command, &variables, silence, &err);
    assert_ok(process);
    return process;
}

static Bytes megabytes(void) {
    return (Bytes){arena_alloc(arena, 4 << 20), 4 << 20};
}

TEST(a_flood_of_complaints_blocks_nothing_and_the_last_are_kept) {
    Coprocess *process = start("seq 50000 >&2; echo $HOME; exit 3", MINUTES(1));
    char output[16] = "";
    assert_int_equal(coprocess_read(process, output, sizeof output), 7);
    assert_string_equal(output, "/given\n");
    assert_int_equal(coprocess_finish(process, MINUTES(1)), 3);
    assert_true(str_ends(coprocess_stderr(process), "49999\n50000\n"));
}

TEST(writing_to_a_program_that_has_gone_raises_no_signal) {
    Coprocess *process = start("true", MINUTES(1));
    assert_true(coprocess_write(process, megabytes()));
    assert_int_equal(coprocess_read(process, (char[1]){0}, 1), 0);
}

TEST(a_silent_program_is_given_up_on_and_ended) {
    Coprocess *process = start("exec sleep 600", 20);
    assert_int_equal(coprocess_read(process, (char[1]){0}, 1), -1);
    assert_false(coprocess_write(process, megabytes()));
    assert_int_equal(coprocess_finish(process, 0), -1);
}

TEST(a_program_that_only_answers_does_not_wait_for_input) {
    Buf output = buf_new(arena);
    assert_int_equal(coprocess_collect(start("cat; echo done; exit 4", MINUTES(1)), &output), 4);
    assert_string_equal(output.data, "done\n");
}

TEST(a_missing_program_is_named) {
    Strings command = str_split(arena, "custody-no-such-program", ' ');
    assert_null(coprocess_start(arena, &command, &(Strings){0}, SECONDS(1), &err));
    assert_contains(err.message, "cannot run custody-no-such-program");
}

RUN_TESTS(UNIT_TEST(a_flood_of_complaints_blocks_nothing_and_the_last_are_kept),
          UNIT_TEST(writing_to_a_program_that_has_gone_raises_no_signal),
          UNIT_TEST(a_silent_program_is_given_up_on_and_ended),
          UNIT_TEST(a_program_that_only_answers_does_not_wait_for_input),
          UNIT_TEST(a_missing_program_is_named))
