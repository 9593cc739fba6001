#include "base/attempt.h"
#include "base/clock.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/regex.h"
#include "base/text.h"
#include "tests/support/unit.h"

TEST(paths_are_cleaned) {
    static const char *const cases[][2] = {
        {"", ""},
        {".", ""},
        {"./a//b/", "a/b"},
        {"a/../..", ".."},
        {"../a/../../b", "../../b"},
        {"/../a", "/a"},
        {"/a/..", "/"},
        {"a/b/../c/./d", "a/c/d"},
        {"..a/...", "..a/..."},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(path_clean(arena, cases[i][0]), cases[i][1]);
    assert_string_equal(path_join(arena, "", "/a"), "a");
    assert_string_equal(path_confine(arena, "../../a/"), "a");
    assert_string_equal(path_relative(arena, "a/b/c", "a/bc"), "../../bc");
    assert_null(path_within("app", "app2/x"));
}

TEST(text_cannot_forge_a_line_or_steer_a_terminal) {
    assert_string_equal(text_line(arena, "a\nb\033[2J\xc2\x9b\xe2\x80\xae\xff é"),
                        "a\\nb\\x1b[2J\\u009b\\u202e\\xff é");
    assert_string_equal(text_shell_word(arena, "it's $(x)"), "'it'\\''s $(x)'");
    assert_false(utf8_valid(bytes_of("\xc0\xaf")));
    assert_false(utf8_valid(bytes_of("\xed\xa0\x80")));
}

TEST(a_pointer_map_tells_equal_texts_apart_by_address) {
    static const char texts[200][2];
    PointerMap map = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_true(pointer_map_add(arena, &map, texts[i], texts[i] + 1));
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(pointer_map_add(arena, &map, texts[i], NULL));
        assert_ptr_equal(pointer_map_get(&map, texts[i]), texts[i] + 1);
    }
    assert_null(pointer_map_get(&map, NULL));
    pointer_map_put(arena, &map, NULL, texts);
    assert_ptr_equal(pointer_map_get(&map, NULL), texts);
}

TEST(base64_goes_both_ways) {
    static const char *const encoded[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg=="};
    Bytes decoded;
    for (size_t len = 0; len < COUNT_OF(encoded); len++) {
        assert_string_equal(base64_encode(arena, (Bytes){"foob", len}), encoded[len]);
        assert_true(base64_decode(arena, encoded[len], &decoded));
        assert_string_equal(decoded.data, str_copy_n(arena, "foob", len));
    }
    assert_true(base64_decode(arena, "Zm\r\n9vYh=\n=\n", &decoded));
    assert_string_equal(decoded.data, "foob");
    assert_int_equal(decoded.len, 4);
    for (const char *const *wrong = WORDS("Zg=", "Z===", "Zg==Zg==", "Z g="); *wrong; wrong++)
        assert_false(base64_decode(arena, *wrong, &decoded));
    assert_string_equal(digest_hex(arena, digest_of_blob(bytes_of(""))),
                        "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391");
}

TEST(durations_are_read_and_written) {
    Millis span;
    assert_true(duration_parse("1h30m", &span) && span == MINUTES(90));
    assert_true(duration_parse("1.5s", &span) && span == 1500);
    assert_true(duration_parse("0", &span) && span == 0);
    for (const char *const *wrong = WORDS("", "10", "m", "1x", "-1s", "1.2.3s", "1e9h"); *wrong; wrong++)
        assert_false(duration_parse(*wrong, &span));
    assert_string_equal(duration_format(arena, SECONDS(598) + 7), "9m58s");
}

TEST(a_map_finds_every_key_and_keeps_their_order) {
    Map map = {0};
    for (int i = 0; i < 3000; i++) {
        const char *key = str_format(arena, "key %d", i);
        assert_true(map_add(arena, &map, key, key));
    }
    for (int i = 0; i < 3000; i++)
        assert_ptr_equal(map_get(&map, str_format(arena, "key %d", i)), map.items[i].key);
    assert_false(map_add(arena, &map, "key 7", NULL));
    assert_false(map_has(&map, "key 3000"));
}

static void allocate_for_ever(void *context) {
    attempt_progress("big.yaml");
    for (;;)
        arena_alloc(context, 100000);
}

TEST(passing_the_memory_limit_abandons_the_work_and_names_the_file) {
    limits.memory = 4 << 20;
    assert_false(attempt(allocate_for_ever, arena_new(arena, "render"), &err));
    assert_int_equal(err.kind, ERROR_LIMIT);
    assert_string_equal(error_format(&err),
                        "big.yaml: the render needs more than 4 MB of memory (limits.memory)");
}

static void match_slowly(void *regex) {
    regex_matches(regex, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab");
}

TEST(a_pattern_that_explodes_is_stopped) {
    limits.regex_steps = 10000;
    assert_false(attempt(match_slowly, regex_compile(arena, "^(a|aa)+$", NOWHERE, &err), &err));
    assert_contains(err.message, "limits.regex_steps");
}

RUN_TESTS(UNIT_TEST(paths_are_cleaned), UNIT_TEST(text_cannot_forge_a_line_or_steer_a_terminal),
          UNIT_TEST(a_pointer_map_tells_equal_texts_apart_by_address), UNIT_TEST(base64_goes_both_ways),
          UNIT_TEST(durations_are_read_and_written), UNIT_TEST(a_map_finds_every_key_and_keeps_their_order),
          UNIT_TEST(passing_the_memory_limit_abandons_the_work_and_names_the_file),
          UNIT_TEST(a_pattern_that_explodes_is_stopped))
